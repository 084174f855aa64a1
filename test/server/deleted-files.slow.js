import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import t from 'tap';
import { createLog } from '../../dist/daemon/server/log.js';
import { PROGRAM, readLines, Rig, until } from '../support/rig.js';

const answers = (rig) => rig.rpc('ping').catch(() => false);

t.test('a deleted socket comes back, with its folder', async (t) => {
  const rig = await Rig.start(t);
  for (const path of [rig.socket, dirname(rig.socket), rig.socket]) {
    rmSync(path, { recursive: true });
    await until(() => answers(rig));
    t.equal(statSync(rig.socket).mode & 0o777, 0o600);
  }
  t.equal(await rig.stopDaemon(), 0);
  t.notOk(existsSync(rig.socket));
});

const noSystemd = spawnSync('systemd-socket-activate', ['--version']).status !== 0;

t.test('so does one that systemd handed over', { skip: noSystemd }, async (t) => {
  const rig = new Rig();
  t.teardown(() => rig.dispose());
  mkdirSync(dirname(rig.socket));
  const variables = Object.keys(rig.env).flatMap((name) => ['-E', name]);
  const words = ['-l', rig.socket, ...variables, process.execPath, PROGRAM, 'serve'];
  rig.daemon = spawn('systemd-socket-activate', words, { env: rig.env, stdio: 'ignore' });
  await until(() => answers(rig));
  rmSync(rig.socket);
  await until(() => answers(rig));
  t.equal(await rig.stopDaemon(), 0);
});

t.test('a deleted log comes back, with its folder', async (t) => {
  const rig = new Rig();
  t.teardown(() => rig.dispose());
  const file = `${rig.scratch}/logs/scar.log`;
  const log = createLog(file);
  rmSync(file);
  log.info('after');
  t.match(readLines(file), [{ msg: 'after' }]);
  rmSync(dirname(file), { recursive: true });
  await until(() => existsSync(file));
  t.equal(statSync(file).mode & 0o777, 0o600, 'also while nothing is logged');
});
