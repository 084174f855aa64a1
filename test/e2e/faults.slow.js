import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs, { closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import t from 'tap';
import { writeDurably } from '../../dist/daemon/common/files.js';
import { readJson, readText, Rig, until, write } from '../support/rig.js';

t.setTimeout(900_000);

/** A family in which every command is a shape of its own. */
const BITS = [...'abcdefghijklmnop'];
const counter = {
  id: 'count',
  name: 'counting',
  rules: [{ command: 'count' }],
  tokens: Object.fromEntries(BITS.map((bit) => [bit, bit])),
};
const wordsFor = (n) => BITS.filter((_, bit) => n & (1 << bit));

/** So that a busy machine does not bring the deadline into a test of something else. */
const wait_ms = 25_000;

function denial(home, command) {
  return {
    caller: { home, interactive: true },
    event_id: randomUUID(),
    choice: 'deny',
    wait_ms,
    call: { command, by_id: true },
  };
}

// A stopped process leaves on disk just what a killed one would, and needs no restart. Every 25th is really killed.
t.test('a stop or a kill -9 at 200 random moments during writes', async (t) => {
  const rig = await Rig.start(t, { families: [counter], max_scars: 2000, approval_log: false });
  const delays = fc.sample(fc.noBias(fc.nat(20)), { seed: 1, numRuns: 200 });
  const acknowledged = [];
  let next = 1;
  const deny = async () => {
    const command = ['count', ...wordsFor(next++)].join(' ');
    if ((await rig.rpc('approval_response', denial(rig.home, command))).settled) acknowledged.push(command);
  };
  const lost = () => {
    const stored = new Set(readJson(rig.ledger).scars.map(({ preview }) => preview));
    return acknowledged.filter((command) => !stored.has(command));
  };

  await deny();
  const first = { text: readText(rig.ledger), file: openSync(rig.ledger) };
  for (const [moment, delay] of delays.entries()) {
    const writes = Promise.allSettled([deny(), deny()]);
    await sleep(delay);
    const kills = moment % 25 === 24;
    if (kills) await rig.stopDaemon('SIGKILL');
    else rig.daemon.kill('SIGSTOP');
    if (lost().length) return t.same(lost(), [], 'an acknowledged deny was lost');
    if (!kills) rig.daemon.kill('SIGCONT');
    await writes;
    if (kills) await rig.startDaemon();
  }
  t.same(lost(), []);
  t.ok((await rig.scars()).length >= acknowledged.length && acknowledged.length >= delays.length, 'all were kept');
  t.ok(readText(first.file) === first.text, 'no ledger is changed in place, however briefly');
  closeSync(first.file);
  const drafts = readdirSync(dirname(rig.ledger)).filter((name) => name.startsWith('ledger.json.'));
  t.ok(drafts.length <= 1, 'drafts do not pile up');
});

t.test('the bytes are on disk before the new name, and the name before the answer', async (t) => {
  const path = `${t.testdir()}/ledger.json`;
  const steps = [];
  const { fsyncSync, renameSync } = fs;
  fs.fsyncSync = (file) => steps.push(fs.fstatSync(file).isDirectory() ? 'sync the folder' : 'sync the file');
  fs.renameSync = () => steps.push('rename');
  syncBuiltinESMExports();
  try {
    writeDurably(path, 'a');
  } finally {
    Object.assign(fs, { fsyncSync, renameSync });
    syncBuiltinESMExports();
  }
  t.same(steps, ['sync the file', 'rename', 'sync the folder']);
});

async function survivesUnwritable(t, rig, cause, mend) {
  const before = readText(rig.ledger);
  await rig.deny('git reset --hard');
  t.equal(readText(rig.ledger), before, 'the old ledger is intact');
  t.equal(await rig.verdict('git reset --hard'), 'block', 'the new deny is enforced from memory');
  t.match(await rig.slash('list'), cause);
  t.match(rig.cli('status'), { status: 1, stdout: cause });
  t.match(await rig.slash('forget 1'), /Nothing changed/);
  mend();
  await until(() => readJson(rig.ledger).scars.length === 2);
  t.notMatch(await rig.slash('list'), /Warning/, 'and is written once it can be');
}

t.test('a write that fails', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('rm -rf a');
  mkdirSync(`${rig.ledger}.tmp`);
  await survivesUnwritable(t, rig, /could not be written: .*EISDIR/, () =>
    rmSync(`${rig.ledger}.tmp`, { recursive: true }),
  );
});

const mount = (...args) => spawnSync('mount', args).status === 0;

for (const fault of ['a full disk', 'a read-only folder']) {
  t.test(fault, async (t) => {
    const rig = new Rig();
    const folder = dirname(rig.ledger);
    mkdirSync(folder, { recursive: true });
    const mounted = mount('-t', 'tmpfs', '-o', 'size=64k', 'tmpfs', folder);
    t.teardown(() => (mounted && spawnSync('umount', ['-l', folder]), rig.dispose()));
    if (!mounted) return t.pass('needs the right to mount a tmpfs', { skip: true });
    await rig.startDaemon();
    await rig.deny('rm -rf a');
    if (fault === 'a read-only folder') {
      mount('-o', 'remount,ro', folder);
      return survivesUnwritable(t, rig, /EROFS/, () => mount('-o', 'remount,rw', folder));
    }
    t.throws(() => write(`${folder}/filler`, Buffer.alloc(100_000)), /ENOSPC/);
    await survivesUnwritable(t, rig, /ENOSPC/, () => rmSync(`${folder}/filler`));
  });
}

t.test('a write that stops short never replaces the ledger', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny(`rm -rf ${'x'.repeat(400)}`);
  await rig.stopDaemon();
  await rig.startDaemon(['bash', '-c', 'ulimit -f 1; exec "$@"', 'bash']);
  await rig.deny(`git reset --hard ${'x'.repeat(400)}`);
  t.equal(readJson(rig.ledger).scars.length, 1);
  t.match(await rig.slash('list'), /EFBIG/);
  await rig.stopDaemon('SIGKILL');
  await rig.startDaemon();
  t.equal(await rig.verdict('git reset --hard'), 'block', 'the shim held the deny until it was on disk');
  t.match(await rig.slash('all', 'approval-log'), /recursive delete +2 /, 'and it is logged once');
});

t.test('64 parallel callers across several homes', async (t) => {
  const rig = await Rig.start(t);
  const commands = ['rm -rf a', 'git push -f', 'shred a', 'kubectl delete pod a'];
  const homes = commands.map((_, n) => `${rig.scratch}/home-${n}`);
  await Promise.all(homes.map((home, n) => rig.rpc('approval_response', denial(home, commands[n]))));
  const wrong = [];
  const caller = async (_, n) => {
    for (let turn = 0; turn < 20; turn++) {
      const call = { caller: { home: homes[n % 4] }, tool: 'terminal', arguments: { command: commands[turn % 4] } };
      const { directive } = await rig.rpc('pre_tool_call', { ...call, wait_ms });
      if (Boolean(directive) !== (n % 4 === turn % 4) || directive === undefined) wrong.push(call);
    }
  };
  await Promise.all(Array.from({ length: 64 }, caller));
  t.same(wrong, []);
});

t.test('a restart under load lets no rm through', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('rm -rf a');
  const events = Array.from({ length: 640 }, (_, n) => ({
    tool_name: 'terminal',
    args: { command: n % 2 ? 'ls' : 'rm -fr b' },
  }));
  const seen = new Set();
  const load = async () => {
    for (const [n, directive] of (await rig.shim('parallel', events)).entries()) {
      // The deadline may stop any call on a busy machine.
      if (/checked in time/.test(directive?.message)) continue;
      seen.add(`${n % 2 ? 'ls' : 'rm'} ${directive ? /scar #1|not answering/.exec(directive.message) : 'runs'}`);
    }
  };
  for (const signal of ['SIGKILL', 'SIGTERM']) {
    const from = rig.output.length;
    const loading = load();
    await until(() => rig.output.includes('decision', from));
    await rig.stopDaemon(signal);
    await loading;
    await load();
    await Promise.all([rig.startDaemon(), load()]);
  }
  t.same([...seen].sort(), ['ls runs', 'rm not answering', 'rm scar #1']);
});

t.test('idle, slow and half-closed clients starve nobody', async (t) => {
  const rig = await Rig.start(t);
  const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
  const request = `POST /rpc HTTP/1.1\r\nHost: a\r\nContent-Length: ${ping.length}\r\n\r\n${ping}`;
  const open = async (start) => {
    const link = connect(rig.socket).on('error', () => {});
    await once(link, 'connect');
    link.write(start);
    return link;
  };
  const stalled = await Promise.all(
    Array.from({ length: 300 }, (_, n) => open(request.slice(0, [0, 20, request.length - 5][n % 3]))),
  );
  t.equal(await rig.verdict('rm a'), 'allow');
  t.match(await text((await open(request)).end()), /"protocol":1/, 'a half-closed client is answered');

  const slow = await open(request.slice(0, -5));
  await rig.rpc('ping');
  const exit = rig.stopDaemon();
  await until(() => !existsSync(rig.socket));
  // Sent at once, the rest could be answered even by a daemon that gives no grace.
  await sleep(300);
  slow.write(request.slice(-5));
  t.match(await text(slow), /"protocol":1/, 'SIGTERM lets an open call finish');
  t.equal(await exit, 0, 'and does not wait for ever on the rest');
  for (const link of stalled) link.destroy();
});
