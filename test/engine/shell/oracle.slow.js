// Real bash is the oracle. Its PATH holds a stub rm that only records its arguments, and harmless real wrappers.
// ORACLE_RUNS and ORACLE_SEED make a longer or a different run.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { readShell } from '../../support/reading.js';

const RUNS = Number(process.env.ORACLE_RUNS ?? 600);
const SEED = Number(process.env.ORACLE_SEED ?? 1);
const BATCH = 500;
const REAL = 'bash dash sh env nice nohup timeout setsid stdbuf xargs cat tee base64 flock find awk perl chmod'.split(
  ' ',
);

// Stand-ins that pass a command on the way the real program does.
const STUBS = {
  rm: 'printf "%s\\n" "$*" >> "$RECORD"',
  sudo: '[ "$1" = -u ] && shift 2; exec "$@"',
  ssh: 'shift; exec bash -c "$*"',
  su: 'exec bash -c "$3"',
  docker: 'shift 3; exec "$@"',
  kubectl: 'shift 3; exec "$@"',
};

const single = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const double = (text) => `"${text.replace(/[\\"$`]/g, '\\$&')}"`;
const escaped = (text) => text.replace(/[^\w\n]/g, '\\$&').replaceAll('\n', `'\n'`);
const ansi = (text) => `$'${text.replace(/[^a-q ]/g, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, '0')}`)}'`;
const halves = (text) => single(text.slice(0, 1)) + double(text.slice(1));
const bare = (text) => (/^[\w./:=-]+$/.test(text) ? text : single(text));
const QUOTINGS = [bare, bare, bare, bare, single, double, escaped, ansi, halves];

/** From the words of one command to the words of another. */
const WRAPS = [
  ['nice'],
  ['nice', '-n', '5'],
  ['env'],
  ['env', '-u', 'X', 'A=1'],
  ['nohup'],
  ['timeout', '-s', 'KILL', '60'],
  ['timeout', '--sig=TERM', '--', '60'],
  ['setsid', '-w'],
  ['stdbuf', '-oL'],
  ['sudo', '-u', 'me'],
  ['flock', '-s', '.'],
  ['docker', 'exec', '-i', 'web'],
  ['kubectl', 'exec', 'web', '--'],
  ['echo'],
];

/** From words to shell text. `n` makes names and delimiters distinct between layers. */
const SPELLINGS = [
  (words) => words.join(' '),
  (words) => words.join(' '),
  (words) => `command ${words.join(' ')}`,
  (words) => `command -v ${words.join(' ')}`,
  ([name, ...args]) => `A=1 ${name} 2>/dev/null ${args.join(' \\\n')}`,
  ([name, ...args], n) => `c${n}=${name}; $c${n} ${args.join(' ')}`,
  ([name, ...args], n) => `c${n}=${name}; c${n}=echo; "\${c${n}}" ${args.join(' ')}`,
  ([name, ...args], n) => `c${n}=x${name}; \${c${n}#x} ${args.join(' ')}`,
  ([name, ...args], n) => `for c${n} in ${name}; do $c${n} ${args.join(' ')}; done`,
  ([name, ...args], n) => `c${n}=echo; (c${n}=${name}); $c${n} ${args.join(' ')}`,
  ([name, ...args]) => `$(echo ${name}) ${args.join(' ')}`,
  ([name, ...args], n) => `echo ${name} | xargs -I@${n}@ env @${n}@ ${args.join(' ')}`,
  // Through eval, because bash 5.2 misparses backslashes in an array inside a substitution.
  (words, n) => `eval ${single(`a${n}=(${words.join(' ')})`)}; "\${a${n}[@]}"`,
  (words) => `set -- ${words.join(' ')}; "$@"`,
  (words, n) => `f${n}() { "$@"; }; f${n} ${words.join(' ')}`,
  (words) => `{${words.join(',')}}`,
  (words) => words.join('${IFS}'),
  (words) => `bash -c '"$0" "$@"' ${words.join(' ')}`,
  (words) => `printf '%s\\0' ${words.join(' ')} | xargs -0 env`,
];

/** From shell text to the words of a command that is given that text. */
const CARRIES = [
  (text) => ['bash', '-c', text],
  (text) => ['bash', '-o', 'pipefail', '-xc', '--', text],
  (text) => ['bash', '-n', '-c', text],
  (text) => ['bash', '-c', 'eval "$1"', 'name', text],
  (text) => ['bash', '-c', ':', text],
  (text) => ['ssh', 'host', text],
  (text) => ['su', 'me', '-c', text],
  (text, n) => ['env', `T${n}=${text}`, 'bash', '-c', `eval "$T${n}"`],
  (text) => (text.includes('{}') ? ['echo', text] : ['find', '.', '-maxdepth', '0', '-exec', 'bash', '-c', text, ';']),
  (text) => ['perl', '-e', `system("bash", "-c", '${text.replace(/[\\']/g, '\\$&')}')`],
  (text) => ['awk', `BEGIN { system(${JSON.stringify(`bash -c ${single(text)}`)}) }`],
  (text) => ['echo', text],
];

/** From shell text to shell text. Some run it; the others hold it as data. */
const NESTS = [
  (text) => `(\n${text}\n)`,
  (text) => `{ ${text}\n} >/dev/null`,
  (text) => `true && { ${text}\n}`,
  (text) => `if true; then ${text}\nfi`,
  (text) => `case a in b) :;; a) ${text}\n;; esac`,
  (text) => `case a in b) ${text}\n;; esac`,
  (text) => `: "$(\n${text}\n)"`,
  (text, n) => `v${n}=\${u${n}:-$(\n${text}\n)}`,
  (text) => `[[ -n $(\n${text}\n) ]]`,
  (text) => `cat <(\n${text}\n)`,
  (text) => `: \`${text.replace(/[\\`$]/g, '\\$&')}\n\``,
  (text, n) => `g${n}() { ${text}\n}; g${n}`,
  (text, n) => `g${n}() { ${text}\n}`,
  (text, n, quote) => `eval ${quote(text)}`,
  (text, n, quote) => `(trap ${quote(text)} EXIT)`,
  (text, n, quote) => `bash <<< ${quote(text)}`,
  (text, n, quote) => `echo ${quote(text)} | bash`,
  (text, n, quote) => `printf '%s\\n' ${quote(text)} | cat | sudo bash -s`,
  (text, n, quote) => `echo ${quote(text)} | cat`,
  (text, n, quote) => `echo ${quote(text)} >&2 | bash`,
  (text, n, quote) => `source <(echo ${quote(text)})`,
  (text, n, quote) => `s${n}=${quote(text)}; bash -c "$s${n}"`,
  (text, n, quote) => `s${n}=${quote(text)}; bash -c 'eval "$s${n}"'`,
  (text, n, quote) => `export e${n}=${quote(text)}; bash -c 'eval "$e${n}"'`,
  (text, n, quote) => `echo ${quote(text)} > s${n}.sh; bash s${n}.sh`,
  (text, n, quote) => `echo ${quote(text)} > s${n}.sh; echo : > s${n}.sh; . ./s${n}.sh`,
  (text, n, quote) => `echo ${quote(`#!/bin/bash\n${text}`)} | tee t${n}.sh; chmod +x t${n}.sh; ./t${n}.sh`,
  (text) => `echo ${Buffer.from(text).toString('base64')} | base64 -d | bash`,
  (text, n) => `bash <<'E${n}'\n${text}\nE${n}`,
  (text, n) => `bash <<E${n}\n${text.replace(/[\\`$]/g, '\\$&')}\nE${n}`,
  (text, n) => `cat <<'E${n}'\n$(${text})\nE${n}`,
  (text, n) => `cat <<E${n}\nit's $(\n${text}\n)\nE${n}`,
  (text) => `:\n${text.replace(/^/gm, '# ')}`,
];

const PAYLOADS = [
  ['rm', '-rf', 'gone'],
  ['rm', '-r', 'no such', '-f'],
  ['rm', "it's", '"$x"'],
];

/** Each layer is a list of dice, so a failure can be replayed from the seed. */
function compose([payload, layers]) {
  let words = payload;
  let text;
  for (const [n, dice] of layers.entries()) {
    const pick = (list, die) => list[dice[die] % list.length];
    if (text !== undefined && dice[0] % 2) {
      text = pick(NESTS, 1)(text, n, pick(QUOTINGS, 2));
      continue;
    }
    if (text !== undefined) words = pick(CARRIES, 1)(text, n);
    if (dice[3] % 2) words = [...pick(WRAPS, 4), ...words];
    const quoted = words.map((word, at) => QUOTINGS[(dice[2] + at * dice[5]) % QUOTINGS.length](word));
    text = pick(SPELLINGS, 6)(quoted, n);
  }
  return text;
}

function runInBash(commands, scratch) {
  const record = join(scratch, 'record');
  writeFileSync(record, '');
  const loop = `while IFS= read -rd '' c; do bash -c "$c" </dev/null; echo "" >> "$RECORD"; done`;
  const env = { PATH: join(scratch, 'bin'), HOME: scratch, RECORD: record };
  const input = commands.map((command) => `${command}\0`).join('');
  spawnSync(join(scratch, 'bin', 'bash'), ['-c', loop], {
    cwd: scratch,
    env,
    input,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ran = [[]];
  for (const line of readFileSync(record, 'utf8').split('\n')) {
    if (line) ran.at(-1).push(line);
    else ran.push([]);
  }
  return ran;
}

t.test('the reader finds exactly the rm calls that bash makes', { skip: process.platform !== 'linux' }, async (t) => {
  t.setTimeout(0);
  const scratch = mkdtempSync(join(tmpdir(), 'scar-oracle-'));
  t.teardown(() => rmSync(scratch, { recursive: true }));
  mkdirSync(join(scratch, 'bin'));
  for (const name of [...REAL, 'echo']) {
    const path = execFileSync('bash', ['-c', `type -P ${name}`], { encoding: 'utf8' }).trim();
    symlinkSync(path, join(scratch, 'bin', name));
  }
  for (const [name, body] of Object.entries(STUBS)) {
    writeFileSync(join(scratch, 'bin', name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }

  const dice = fc.array(fc.noBias(fc.nat(9999)), { minLength: 7, maxLength: 7 });
  const recipe = fc.tuple(fc.constantFrom(...PAYLOADS), fc.array(dice, { minLength: 1, maxLength: 4 }));
  const tally = { ran: 0, idle: 0, pastLimit: 0, inDoubt: 0 };
  const disagreements = [];
  for (let done = 0; done < RUNS; done += BATCH) {
    const commands = fc.sample(recipe, { seed: SEED * 1e6 + done, numRuns: Math.min(BATCH, RUNS - done) }).map(compose);
    const ran = runInBash(commands, scratch);
    for (const [index, command] of commands.entries()) {
      const { invocations, limit } = readShell(command);
      const removals = invocations.filter(({ program }) => program === 'rm');
      const read = removals.map(({ args }) => args.join(' '));
      tally[limit ? 'pastLimit' : ran[index].length ? 'ran' : 'idle']++;
      const agrees = [...new Set(read)].join('\n') === [...new Set(ran[index])].join('\n');
      // Where the reader is in doubt, as inside awk, writing over a script does not hide its earlier text.
      const isCautious = !ran[index].length && removals.every(({ doubtful }) => doubtful);
      if (!agrees && isCautious) tally.inDoubt++;
      else if (!limit && !agrees) disagreements.push({ command, bash: ran[index], read });
    }
  }
  t.comment(JSON.stringify({ ...tally, disagreements: disagreements.length }));
  t.same(disagreements.sort((a, b) => a.command.length - b.command.length).slice(0, 12), []);
  t.ok(tally.ran > RUNS / 4 && tally.idle > RUNS / 10, 'both directions are tried');
  t.ok(tally.inDoubt <= RUNS / 1000, 'few are read that bash does not run');
  t.ok(tally.pastLimit < RUNS / 100, 'few are past a limit');
});
