// Fails if any regular expression in the product can take more than linear time, as judged by recheck.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import { check } from 'recheck';
import ts from 'typescript';

/** Modules that run when they are imported. */
const PROGRAMS = /(?:cli\/main|server\/worker)\.ts$/;

/** A sample of what is built anew for each call, by the expression that builds it. */
const BUILT_PER_CALL = {
  '${port}': [String.raw`(?<![\w.])8080(?![\w.])`],
  '${separators': ['[:,]+'],
  // A family's own patterns. The built-in ones are checked below, and a person's run under the deadline.
  'term.slice': [],
  'rule.sql': [],
  'RegExp(pattern)': [],
};

const PYTHON_PATTERNS = `
import ast, json, sys
found = []
for path in sys.argv[1:]:
    for node in ast.walk(ast.parse(open(path).read())):
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("re.") and node.func.attr != "escape":
            source = getattr(node.args[0], "value", None)
            rest = " ".join(ast.unparse(each) for each in [*node.args[1:], *node.keywords])
            flags = "".join(flag.lower() for flag in "IMS" if f"re.{flag}" in rest)
            source = source.decode() if isinstance(source, bytes) else source
            anchored = "y" if node.func.attr in ("match", "fullmatch") else ""
            found.append([f"{path}:{node.lineno}", source if isinstance(source, str) else None, flags + anchored])
print(json.dumps(found))`;

const patterns = new Map();
const faults = [];
const add = (place, source, flags = '') => patterns.set(`/${source}/${flags}`, { place, source, flags });

function filesIn(folder, ending) {
  const names = readdirSync(folder, { recursive: true });
  return names.filter((name) => name.endsWith(ending) && !name.endsWith('.d.ts')).map((name) => join(folder, name));
}

/** Imports every module, and returns the files that built a pattern from a string meanwhile. */
async function addBuiltAtLoad(files) {
  const builders = new Set();
  const original = RegExp;
  globalThis.RegExp = new Proxy(original, {
    construct(_, words) {
      const pattern = new original(...words);
      const file = /\/dist\/((?:daemon|proto)\/.*)\.js:/.exec(new Error().stack.split('\n')[2])?.[1];
      if (file) {
        builders.add(`${file}.ts`);
        add(`${file}.ts`, pattern.source, pattern.flags);
      }
      return pattern;
    },
  });
  for (const file of files) if (!PROGRAMS.test(file)) await import(resolve('dist', file.replace(/\.ts$/, '.js')));
  globalThis.RegExp = original;
  return builders;
}

function addWritten(file, buildsAtLoad) {
  const tree = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const visit = (node) => {
    const place = () => `${file}:${tree.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
    if (ts.isRegularExpressionLiteral(node)) {
      const end = node.text.lastIndexOf('/');
      add(place(), node.text.slice(1, end), node.text.slice(end + 1));
    } else if (ts.isNewExpression(node) && node.expression.getText() === 'RegExp') {
      const samples = Object.entries(BUILT_PER_CALL).find(([text]) => node.getText().includes(text))?.[1];
      for (const sample of samples ?? []) add(place(), sample);
      if (!samples && !buildsAtLoad) faults.push(`${place()}: give this pattern a sample in BUILT_PER_CALL`);
    }
    ts.forEachChild(node, visit);
  };
  visit(tree);
}

/** The /pattern/ terms and `sql` patterns, wherever they lie in a family. */
function addOfFamily(place, value, key) {
  if (typeof value === 'object' && key !== 'examples') {
    for (const [name, inner] of Object.entries(value ?? {})) addOfFamily(place, inner, name);
  } else if (key === 'sql') {
    add(place, value);
  } else if (typeof value === 'string') {
    for (const term of value.split(' ')) if (/^\/.+\/$/.test(term)) add(place, term.slice(1, -1));
  }
}

function addOfShim() {
  const found = JSON.parse(execFileSync('python3', ['-c', PYTHON_PATTERNS, ...filesIn('shim', '.py')]));
  for (const [place, source, flags] of found) {
    if (source === null) faults.push(`${place}: a pattern that is built at run time cannot be checked`);
    else add(place, source.replaceAll('\\A', '^').replaceAll('\\Z', '$').replaceAll('(?P<', '(?<'), flags);
  }
}

/** recheck proves what it can with an automaton, and searches for a slow input where that is too large or cannot apply. */
async function judge(source, flags) {
  const settings = { randomSeed: 1, maxIteration: 3, maxGenerationSize: 30, maxInitialGenerationSize: 100 };
  const result = await check(source, flags, { ...settings, timeout: 5000 });
  return result.status === 'unknown'
    ? check(source, flags, { ...settings, checker: 'fuzz', timeout: 120_000 })
    : result;
}

const SLOW_CPU_MS = 100;

/** On a busy machine the search also reports inputs that are not slow, so each is tried, in processor time. */
function isSlow(pattern, input) {
  const before = process.cpuUsage();
  try {
    runInNewContext('pattern.exec(input)', { pattern, input }, { timeout: 10_000 });
  } catch {
    return true;
  }
  return process.cpuUsage(before).user / 1000 > SLOW_CPU_MS;
}

const files = [...filesIn('daemon', '.ts'), ...filesIn('proto', '.ts')];
const builders = await addBuiltAtLoad(files);
for (const file of files) addWritten(file, builders.has(file));
const { FAMILIES } = await import('../../dist/daemon/engine/shapes/families.js');
for (const family of FAMILIES) addOfFamily(`family ${family.id}`, family);
addOfShim();

// Arguments narrow the check to the places that hold one of them.
const wanted = ({ place }) => process.argv.length === 2 || process.argv.slice(2).some((text) => place.includes(text));
const chosen = [...patterns.values()].filter(wanted);
for (const { place, source, flags } of chosen) {
  const { status, checker, complexity, attack, error } = await judge(source, flags.replace('d', ''));
  if (status === 'safe') continue;
  if (status === 'vulnerable' && checker === 'fuzz' && !isSlow(new RegExp(source, flags), attack.string)) continue;
  const why = status === 'vulnerable' ? `${complexity.summary} on ${attack.pattern}` : `not judged (${error.kind})`;
  console.error(`${place}: /${source}/${flags}\n  ${why}`);
  process.exitCode = 1;
}
for (const fault of faults) console.error(fault);
if (faults.length) process.exitCode = 1;
console.log(`${chosen.length} regular expressions checked.`);
