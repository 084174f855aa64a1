// Two chats delete and discard at random while the person works, in a scratch folder. Then each call is undone.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { CoreRig, write } from '../support/core-rig.js';
import { HookedChat } from '../support/chats.js';

const SEEDS = Number(process.env.SCAR_SEEDS ?? 6);
const STEPS = 12;
const FOLDERS = ['a', 'a/deep', 'b', 'c d'];
const NAMES = ['one.txt', 'two.log', 'three'];

/** Each is given two files and a folder. */
const COMMANDS = [
  (file) => `rm -f '${file}'`,
  (_, __, folder) => `rm -rf '${folder}'`,
  (_, __, folder) => `find '${folder}' -name '*.log' -delete`,
  (_, __, folder) => `rm -f '${folder}'/*`,
  (file) => `python3 -c 'import os; os.remove("${file}")'`,
  (file, other) => `cp '${other}' '${file}'`,
  (file) => `echo new > '${file}'`,
  (file) => `git restore '${file}'`,
  () => 'git reset -q --hard',
  () => 'git clean -qfd',
  () => 'git add -A && git reset -q --hard',
];

function chooser(seed) {
  let state = seed * 7919;
  return (choices) => {
    state = (state * 48271) % 2147483647;
    return choices[state % choices.length];
  };
}

/** Every file and link outside .git, with all that an undo promises about it. */
function filesUnder(project) {
  const names = fs.readdirSync(project, { recursive: true }).filter((name) => !name.startsWith('.git'));
  const rows = names.flatMap((name) => {
    const path = join(project, name);
    const stats = fs.lstatSync(path);
    if (stats.isDirectory()) return [];
    const content = stats.isSymbolicLink() ? fs.readlinkSync(path) : fs.readFileSync(path, 'hex');
    return [[name, { content, mode: stats.mode }]];
  });
  return Object.fromEntries(rows);
}

function personWorks(project, choose) {
  const path = join(project, choose(FOLDERS), choose(NAMES));
  fs.rmSync(path, { force: true });
  write(path, randomBytes(choose([1, 100, 70_000])));
  fs.chmodSync(path, choose([0o600, 0o644, 0o755]));
  return path;
}

t.test('everything comes back as it was when scar let the call through', async (t) => {
  const rig = await CoreRig.start(t);
  let undone = 0;
  const seen = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    await rig.startAfresh({ undo: 'all' });
    const { project } = rig;
    const choose = chooser(seed);
    const anyFile = () => join(choose(FOLDERS), choose(NAMES));
    const chats = [new HookedChat(rig, project, 'claude'), new HookedChat(rig, project, 'claude')];
    for (let count = 0; count < 6; count++) personWorks(project, choose);
    rig.bash('git init -q && git add -A && git commit -qm first');

    for (let step = 0; step < STEPS; step++) {
      for (let count = 0; count < 3; count++) personWorks(project, choose);
      const [chat, other] = choose([chats, chats.toReversed()]);
      const command = choose(COMMANDS)(anyFile(), anyFile(), choose(FOLDERS));
      const [call, overlapping] = [chat.shellCall(command), other.shellCall('./build')];
      await other.start(overlapping);
      await chat.start(call);
      const before = filesUnder(project);
      await chat.finish(call, rig.bash(command));
      write(join(project, `built-${step}`), 'by the other chat');
      await other.finish(overlapping);

      const { copies } = await rig.rpc('command', { caller: callerOf(rig), name: 'scar', text: 'undo' });
      // A change that neither call names goes to the first that ends.
      const isCalls = ({ id, kind, preview }) => kind === 'call' && !seen.has(id) && !preview.includes('build');
      for (const { id } of copies.filter(isCalls)) {
        await rig.slash(`undo ${id}`);
        seen.add(id);
        undone++;
      }
      t.hasStrict(filesUnder(project), before, `seed ${seed}, step ${step}: ${command}`);
      t.ok(fs.existsSync(join(project, `built-${step}`)));
    }
  }
  t.ok(undone > (SEEDS * STEPS) / 2, `most calls took something: ${undone}`);
});

function callerOf({ home }) {
  return { surface: 'scar-cli', home };
}
