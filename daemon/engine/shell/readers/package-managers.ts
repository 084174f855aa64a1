// npm, pnpm, yarn and bun, as far as they run the agent's package.json scripts, or a package's program.
import { dirname } from 'node:path/posix';
import { quote } from '../../../common/text.js';
import { isFixed, UNKNOWN } from '../../../common/unknown.js';
import { Options } from '../../../programs/options.js';
import type { AgentFile } from '../../invocation.js';
import { isTooLong } from '../../limits.js';
import { fill, versionsOf } from '../files.js';
import type { Frame, Handler } from '../frame.js';
import { enterFolder } from '../working-folder.js';
import { readRecipe } from './agent-text.js';
import { runInterpreter } from './interpreters.js';
import { scriptsIn } from './package-json.js';
import { eachReading } from './readings.js';

const FOLDER = '--prefix -C --dir --cwd';
const WORKSPACE = '--workspace --filter -F';
const SPEC = {
  valued: `${FOLDER} ${WORKSPACE} --loglevel --registry --reporter --script-shell -e --eval -p --print`,
  bare: '-s --silent -q --quiet -r --recursive -g --global -y --yes -D -f --if-present --parallel --bun --watch --ignore-scripts',
};
const NPM = { ...SPEC, valued: `${SPEC.valued} -w` };

const RUN = ['run', 'run-script', 'rum', 'urn'];
const INSTALL = ['install', 'prepublish', 'prepare'];

/** The scripts that a subcommand runs, each with its `pre` and `post`. */
const LIFE_CYCLES = new Map([
  ...['test', 't', 'tst'].map((name): [string, string[]] => [name, ['test']]),
  ...['install', 'i', 'ci'].map((name): [string, string[]] => [name, INSTALL]),
  ['start', ['start']],
  ['stop', ['stop']],
  ['restart', ['restart', 'stop', 'start']],
  ['version', ['version']],
  ['pack', ['pack', 'prepare']],
  ['publish', ['prepublishOnly', 'pack', 'prepare', 'publish']],
]);

/** To pnpm, yarn and bun, any other word is a script, or else a package's program. */
const OWN_COMMANDS = new Set(
  `add audit bin cache config create dedupe deploy dlx env exec fetch global help import info init licenses link list
  ln login logout ls npm outdated owner patch plugin pm prune rebuild remove rm root set setup store tag un uninstall
  unlink unpublish up update upgrade view why workspace workspaces x`.split(/\s+/),
);

export const runPackageManager: Handler = (args, frame, program) => {
  const isNpm = program === 'npm';
  // npm takes options anywhere before `--`. The others leave all after the script's name to the script.
  const keep = isNpm ? Infinity : Number(args.some((word) => RUN.includes(word)));
  return eachReading(args, isNpm ? NPM : SPEC, keep, frame, (options, inner) => {
    const isInterpreter = options.has('-e --eval -p --print') || !args.length || args[0] === '-';
    if (program === 'bun' && isInterpreter) return runInterpreter(args, inner, program);
    return readCommand(program, options, inner);
  });
};

function readCommand(program: string, options: Options, outer: Frame): string | undefined {
  const frame = outer.child('process');
  const folder = options.value(FOLDER) ?? options.value(program === 'npm' ? `${WORKSPACE} -w` : WORKSPACE);
  if (folder !== undefined) enterFolder(folder, frame);
  const words = [...options.operands, ...options.rest];
  const isRun = RUN.includes(words[0] ?? '');
  // Plain `yarn` installs.
  const [name = program === 'yarn' && !isRun ? 'install' : '', ...args] = isRun ? words.slice(1) : words;
  if (!name || options.has('-h --help -v --version')) return undefined;
  if (name === 'pkg' && !isRun) return setScripts(args, frame);

  const lifeCycle = isRun ? undefined : LIFE_CYCLES.get(name);
  if (!isRun && !lifeCycle && (program === 'npm' || OWN_COMMANDS.has(name))) return undefined;
  // Adding a package runs none of the project's scripts.
  if (lifeCycle === INSTALL && (options.has('--ignore-scripts') || args.some((word) => !word.startsWith('-'))))
    return undefined;
  const printed = runScripts(program, lifeCycle ?? [name], args[0] === '--' ? args.slice(1) : args, frame);
  if (printed !== undefined || lifeCycle || program === 'npm') return printed;
  if (program === 'bun' && /[./]/.test(name)) return runInterpreter([name, ...args], frame, program);
  const mayBeProgram = args.length > 0 && !name.includes(':');
  return mayBeProgram ? frame.follow(program, 'carrier', (inner) => inner.run([name, ...args])) : undefined;
}

export const runNode: Handler = (args, frame, program) => {
  const name = new Options(args, { valued: '--run' }, 0).value('--run');
  if (name === undefined) return runInterpreter(args, frame, program);
  return runScripts(program, [name], args.includes('--') ? args.slice(args.indexOf('--') + 1) : [], frame);
};

/** `npm-run-all a b`, `run-s` and `run-p`. */
export const runAllScripts: Handler = (args, frame, program) => {
  for (const name of new Options(args).operands) runScripts(program, [name], [], frame.settled().branched());
  return undefined;
};

/** The nearest package.json, if the agent has written it. */
function manifestFor(frame: Frame): { path: string; versions: AgentFile[] } | undefined {
  for (let folder = frame.resolve('.'); isFixed(folder); folder = dirname(folder)) {
    const path = `${folder === '/' ? '' : folder}/package.json`;
    const versions = versionsOf(path, frame);
    if (versions.length) return { path, versions };
    if (folder === '/' || frame.reader.start.disk?.exists(path)) break;
  }
  return undefined;
}

/** Undefined unless one of the scripts is in a package.json of the agent's. */
function runScripts(program: string, names: string[], args: string[], outer: Frame): string | undefined {
  const manifest = manifestFor(outer);
  if (!manifest) return undefined;
  const frame = outer.settled().child('process');
  enterFolder(dirname(manifest.path), frame);
  let found = false;
  for (const version of manifest.versions) {
    if (isTooLong(version.text)) return frame.giveUp('too-long');
    const scripts = scriptsIn(version.text);
    for (const name of names.flatMap((each) => [`pre${each}`, each, `post${each}`])) {
      const recipe = scripts.get(name);
      const step = `${program} run ${name}`;
      if (!recipe) continue;
      found = true;
      if (frame.trail.filter((each) => each.name === step).length > 1) continue;
      const command = [recipe.text, ...(names.includes(name) ? args.map(quote) : [])].join(' ');
      frame.branched().follow(step, 'carrier', (inner) => readRecipe(recipe, command, manifest.path, version, inner));
    }
  }
  return found ? `${UNKNOWN}\n` : undefined;
}

/**
 * `npm pkg set scripts.NAME=TEXT`. It is noted as a write that may not run, so that the file's other scripts are still
 * read.
 */
function setScripts([verb, ...settings]: string[], frame: Frame): undefined {
  const found = settings.map((text) => /^scripts\.([^=]+)=(.*)$/s.exec(text)).filter((match) => match !== null);
  const scripts = Object.fromEntries(found.map(([, name = '', script = '']) => [name, script]));
  if (verb === 'set' && found.length)
    fill('package.json', { text: JSON.stringify({ scripts }) }, false, frame.branched());
  return undefined;
}
