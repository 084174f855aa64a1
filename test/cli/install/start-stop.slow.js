import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import t from 'tap';
import { AWKWARD, eventually, isRunning, machine, MAIN, write } from './machine.js';

t.test('start and stop can each be run twice', async (t) => {
  const m = machine(t);
  t.match(m.scar(['start']), { status: 0, stdout: /background process/ });
  const pid = m.pid();
  t.match(m.scar(['start']), { status: 0, stdout: /already running/ });
  t.equal(m.pid(), pid);
  t.match(m.scar(['stop']), { status: 0, stdout: /stopped/ });
  t.notOk(isRunning(pid));
  t.match(m.scar(['stop']), { status: 0, stdout: /No daemon/ });
});

t.test('a frozen daemon is stopped, and one on another socket is left alone', async (t) => {
  const [m, neighbour] = [machine(t, { folder: AWKWARD }), machine(t)];
  neighbour.scar(['start']);
  const frozen = m.spawn(process.execPath, [MAIN, 'serve']);
  await eventually(() => existsSync(m.socket));
  frozen.kill('SIGSTOP');
  t.match(m.scar(['stop']), { status: 0, stdout: /stopped/ });
  t.notOk(isRunning(frozen.pid));
  t.ok(neighbour.pid());
});

t.test('start replaces a daemon that is too stuck for SIGTERM', async (t) => {
  const m = machine(t);
  mkdirSync(dirname(m.socket), { mode: 0o700 });
  const script = `process.title = 'scar serve';
    process.on('SIGTERM', () => {});
    require('net').createServer().listen(process.env.SCAR_SOCKET, () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0))`;
  const stuck = m.spawn(process.execPath, ['-e', script]);
  await eventually(() => existsSync(m.socket));
  t.equal(m.scar(['start']).status, 0);
  t.notOk(isRunning(stuck.pid));
  t.ok(m.pid());
});

t.test('after a crash there is nothing to stop, and start works', async (t) => {
  const m = machine(t);
  m.scar(['start']);
  process.kill(m.pid(), 'SIGKILL');
  t.match(m.scar(['stop']), { status: 0, stdout: /No daemon/ });
  t.equal(m.scar(['start']).status, 0);
});

t.test('a pid that is not a daemon gets no signal', async (t) => {
  const m = machine(t);
  const bystander = await m.impostor({});
  t.match(m.scar(['stop']), { status: 2, stderr: /still answers/ });
  t.ok(isRunning(bystander.pid));
});

t.test('start says why the daemon could not', async (t) => {
  const m = machine(t);
  t.match(m.scar(['start'], { SCAR_SOCKET: `${m.socket}${'x'.repeat(100)}` }), { status: 2, stderr: /too long/ });
  write(dirname(m.socket), 'a file where the folder should be');
  t.match(m.scar(['start']), { status: 2, stderr: /ended at once: .*run/ });
});
