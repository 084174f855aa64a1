// A slow call delays no other. What is asserted is the order of the answers, never their time.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { readLines, Rig, ROOT, until } from '../support/rig.js';

const PATIENT = 25_000;
const LINE = 'cd "$HOME/app" && grep -rn "to do" src/*.py | sort > notes.txt; if [ -f a ]; then cp a b; fi\n';
/** Mostly a comment, so that eight are read in time on the slowest machine. */
const LONG = `${LINE.repeat(400).padEnd(199_000, '#')}\n`;
const SLOW_FAMILY = { id: 'slow', name: 'slow', rules: [{ command: 'slow /^(?=(a+)+$)/' }] };
const STALLING = `slow ${'a'.repeat(60)}!`;

function paramsOf(rig, tool, args, wait_ms = PATIENT) {
  return { caller: { home: rig.home, cwd: rig.project, interactive: true }, tool, arguments: args, wait_ms };
}

async function messageFor(rig, command, wait) {
  const { directive } = await rig.rpc('pre_tool_call', paramsOf(rig, 'terminal', { command }, wait));
  return directive?.message ?? 'runs';
}

const events = (rig) => readLines(join(rig.home, 'plugin-data/scar/history.jsonl')).map(({ event }) => event);

t.test('quoted lines before a denied command do not let it through', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('git push -f');
  const steps = Array.from({ length: 60 }, (_, n) => `echo "step ${n}"`).join('\n');
  t.match(await rig.run(`${steps}\ngit push -f`), { message: /scar #1.*\nCause: git push -f \(line 61\)/ });
});

t.test('with eight long calls in flight, a short one is answered first, and all get their true verdict', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('git push -f');
  const answered = [];
  const long = Array.from({ length: 8 }, async (_, n) => {
    const message = await messageFor(rig, n === 7 ? `${LONG}git push -f` : LONG);
    answered.push(n);
    return message;
  });
  await until(() => answered.length > 0);
  t.match(await messageFor(rig, 'git push --force'), /scar #1/);
  t.equal(await messageFor(rig, 'ls'), 'runs');
  t.ok(answered.length < 8, 'the long ones were still waiting');
  t.match(await Promise.all(long), [...Array(7).fill('runs'), /scar #1/]);
});

t.test('long calls that never end leave a worker for the short ones', async (t) => {
  const rig = await Rig.start(t, { families: [SLOW_FAMILY] });
  await rig.deny('git push -f');
  let ended = 0;
  const end = () => ended++;
  for (let n = 0; n < 8; n++) messageFor(rig, `${STALLING} `.padEnd(199_000, '#')).then(end, end);
  for (let n = 0; n < 20 && !ended; n++) {
    await sleep(100);
    t.match(await messageFor(rig, 'git push -f'), /scar #1/);
  }
  t.equal(ended, 0);
});

t.test("a slow pattern in a person's own family holds up only the call that it is run on", async (t) => {
  const rig = await Rig.start(t, { families: [SLOW_FAMILY] });
  t.equal(await messageFor(rig, STALLING, 600), 'runs', 'with no scar, the deadline lets it go');
  await rig.deny('git push -f');
  const stalled = messageFor(rig, STALLING, 10_000);
  const first = await Promise.race([stalled, messageFor(rig, 'git push -f')]);
  t.match(first, /scar #1/);
  const hasty = messageFor(rig, STALLING, 600).then(() => 'hasty');
  t.equal(await Promise.race([stalled, hasty]), 'hasty', 'each call ends when its own asker gives up');
  t.match(await stalled, /could not be checked in time/);

  rig.configure({ families: [{ ...SLOW_FAMILY, examples: { match: [], no_match: [STALLING] } }] });
  t.match(await messageFor(rig, 'git push -f'), /scar #1/, 'a slow example stalls nothing either');
});

t.test('a patch is held to the same count of work', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('rm -rf a');
  await rig.agentWrites('big.txt', 'a line of text\n'.repeat(40_000));
  const section = `*** Update File: big.txt\n${'@@\n-no such line\n+another\n'.repeat(20)}`;
  const patch = `*** Begin Patch\n${section.repeat(300)}*** Delete File: ${rig.ledger}\n*** End Patch`;
  const { directive } = await rig.rpc('pre_tool_call', paramsOf(rig, 'patch', { mode: 'patch', patch }));
  t.match(directive.message, /change scar's ledger/, 'and every path in it is still judged');
});

t.test('a call whose sender has given up is not recorded as blocked', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('git push -f');
  const params = paramsOf(rig, 'terminal', { command: 'git push -f' });
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'pre_tool_call', params });
  rig.daemon.kill('SIGSTOP');
  const link = connect(rig.socket);
  await once(link, 'connect');
  link.write(`POST /rpc HTTP/1.1\r\nHost: a\r\nContent-Length: ${body.length}\r\n\r\n${body}`, () => link.destroy());
  await once(link, 'close');
  rig.daemon.kill('SIGCONT');
  await until(() => events(rig).length === 2);
  t.same(events(rig), ['kept', 'answered too late']);
  t.match(await rig.scars(), [{ stops: 0 }]);
});

t.test('a path on a dead mount', async (t) => {
  const rig = await Rig.start(t);
  const dead = join(rig.user, 'dead');
  mkdirSync(dead);
  const mount = spawn('python3', [join(ROOT, 'test/support/dead_mount.py'), dead]);
  const ended = once(mount, 'exit');
  const revive = () => (mount.stdin.end(), ended);
  await Promise.race([once(mount.stdout, 'data'), ended]);
  if (mount.exitCode !== null) return t.pass('needs the right to mount', { skip: true });
  try {
    await rig.deny('git push -f');
    const stuck = messageFor(rig, `rm ${dead}/a`, 4000);
    t.match(await Promise.race([stuck, messageFor(rig, 'git push -f')]), /scar #1/);
    t.equal(await messageFor(rig, 'touch a'), 'runs');
    t.match(await stuck, /could not be checked in time/);
    // On a busy machine, the time may run out before the worker has reached the path.
    while (!rig.output.includes('a path does not answer')) await messageFor(rig, `rm ${dead}/a`, 4000);

    const again = await Promise.all(Array.from({ length: 20 }, (_, n) => messageFor(rig, `touch ${dead}/${n}`)));
    t.ok(again.every((message) => /does not answer/.test(message)));
    t.equal(rig.output.match(/a path does not answer/g).length, 1, 'it costs one thread, however often it is named');

    symlinkSync('../dead', join(rig.project, 'link'));
    for (const command of ['rm link/a', 'cd link && touch a', 'sh link/../dead/a.sh > out']) {
      const viaLink = messageFor(rig, command, 1500);
      t.match(await messageFor(rig, 'git push -f'), /scar #1/, `beside ${command}`);
      await viaLink;
    }

    await rig.stopDaemon();
    t.match(rig.output, /"stopped"/, 'and the daemon can still be stopped');
  } finally {
    await revive();
  }
});
