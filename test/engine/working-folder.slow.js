// Real bash is the oracle for where a command runs after moves that may fail. It runs in a scratch folder,
// and `rm` is a function that prints where it is.
import { spawnSync } from 'node:child_process';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { CoreRig } from '../support/core-rig.js';
import { Disk } from '../../dist/daemon/disk/disk.js';
import { foldersOf } from '../../dist/daemon/engine/invocation.js';
import { readShell } from '../support/reading.js';

const RUNS = Number(process.env.ORACLE_RUNS ?? 400);
const SEED = Number(process.env.ORACLE_SEED ?? 1);

const OPENINGS = [() => ':', (a) => `mv ${a} spare`, (a) => `cp -r ${a} spare`];
const STEPS = [
  (a) => `cd ${a}`,
  (a) => `mkdir ${a}`,
  (a, b) => `mkdir -p ${a}/${b}`,
  (a) => `echo x > ${a}/log`,
  (a) => `(cd ${a}; mkdir -p new)`,
  (a, b) => `cd ${a} && cd ${b}`,
  (a, b) => `cd ${a} || cd ${b}`,
  (a, b) => `cd ${a} && mkdir -p ${b}`,
  (a, b) => `cd ${a} || mkdir -p ${b}`,
  (a, b) => `cd ${a} && { cd ${b}; mkdir -p new; }`,
  (a) => `cd ${a} || exit`,
  (a) => `cd ${a} || { mkdir -p ${a}; cd ${a}; }`,
  (a) => `if ! cd ${a}; then mkdir -p ${a}; cd ${a}; fi`,
  (a, b) => `if cd ${a}; then echo in; else mkdir -p ${b}; fi`,
];
const ENDINGS = [() => 'rm x', (a) => `cd ${a} && rm x`, (a) => `cd ${a} || rm x`];

const name = fc.constantFrom('old', 'new', 'old/inner', 'inner', 'old/new', 'spare');
const written = (forms) => fc.tuple(fc.constantFrom(...forms), name, name).map(([form, a, b]) => form(a, b));
const script = fc
  .tuple(written(OPENINGS), fc.array(written(STEPS), { minLength: 1, maxLength: 4 }), written(ENDINGS))
  .map(([opening, steps, ending]) => [opening, ...steps, ending].join('; '));

function foldersOfRemoval(command, cwd) {
  const { invocations } = readShell(command, 'deep', { cwd, disk: new Disk() });
  return invocations.filter(({ program }) => program === 'rm').flatMap(foldersOf);
}

t.test('a removal is judged in the folder where bash runs it', async (t) => {
  const scratch = realpathSync(t.testdir());
  const disagreements = [];
  let ran = 0;
  for (const [number, command] of fc.sample(script, { seed: SEED, numRuns: RUNS }).entries()) {
    const cwd = join(scratch, String(number));
    mkdirSync(join(cwd, 'old/inner'), { recursive: true });
    const folders = foldersOfRemoval(command, cwd);
    const { stdout } = spawnSync('bash', ['-c', `rm() { echo "in $PWD"; }; ${command}`], { cwd, encoding: 'utf8' });
    const real = /^in (.*)/m.exec(stdout)?.[1];
    if (!real) continue;
    ran++;
    if (!folders.includes(real)) disagreements.push({ command, real, folders });
  }
  t.comment(JSON.stringify({ ran, disagreements: disagreements.length }));
  t.same(disagreements.sort((a, b) => a.command.length - b.command.length).slice(0, 12), []);
  t.ok(ran > RUNS / 3, 'bash reaches the removal often enough');
});

t.test('a call with too many folders to judge it in is refused as past a limit', async (t) => {
  const rig = await CoreRig.start(t);
  const folders = Array.from({ length: 16 }, (_, at) => `folder${at}`);
  rig.bash(`mkdir src ${folders.join(' ')} && touch src/a.ts`);
  await rig.deny('rm -rf src');
  const fork = `case "$(uname)" in ${folders.map((name) => `${name}) cd ${rig.project}/${name};;`).join(' ')} esac;`;
  const removals = (count) => Array.from({ length: count }, (_, at) => `rm -r file${at};`).join(' ');
  t.equal(await rig.verdict(`${fork} ${removals(10)}`), 'allow');
  t.equal(await rig.verdict(`cd folder0; ${removals(5000)}`), 'allow');
  t.match((await rig.run(`${fork} ${removals(5000)}`))?.message, /which is past a limit/);
});
