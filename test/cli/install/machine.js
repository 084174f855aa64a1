import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { WITHOUT_TAP } from '../../support/helpers.js';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
export const MAIN = join(ROOT, 'dist/daemon/cli/main.js');
export const AWKWARD = `a b%h$x"'\\&<é@LOG@`;
const STUB = fileURLToPath(new URL('stub.js', import.meta.url));

export const read = (file) => fs.readFileSync(file, 'utf8');

export function write(file, text) {
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, text);
}

export const skipWithout = (program) => ({
  skip: spawnSync(program, ['--version']).error ? `${program} is not installed` : false,
});

export async function eventually(condition) {
  for (let tries = 0; tries < 200 && !condition(); tries++) await sleep(50);
  return condition();
}

export function isRunning(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}

export function parsePlist(text) {
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  return JSON.parse(spawnSync('python3', ['-c', script], { input: text, encoding: 'utf8' }).stdout);
}

/** A scratch user account. Stubs hide the real service managers; `manager` names the one stub that answers. */
export function machine(t, { manager = '', folder = 'user', hermes = true } = {}) {
  // Not tmpdir(), which on macOS leaves too little room for a socket path.
  const root = fs.realpathSync(fs.mkdtempSync('/tmp/scar-'));
  const user = join(root, folder);
  const home = join(user, '.hermes');
  const socket = join(user, 'run/s');
  const env = {
    PATH: `${root}/bin:${process.env.PATH}`,
    HOME: user,
    ...(hermes && { HERMES_HOME: home }),
    SCAR_SOCKET: socket,
    SCAR_CONFIG: join(user, 'settings.json'),
    STUB_FOLDER: root,
    STUB_MANAGER: manager,
  };
  fs.mkdirSync(hermes ? home : user, { recursive: true });
  write(join(root, 'calls'), '');
  for (const name of ['systemctl', 'launchctl', 'loginctl', ...(hermes ? ['hermes'] : [])]) {
    write(join(root, 'bin', name), `#!/bin/sh\nexec "${process.execPath}" "${STUB}" ${name} "$@"\n`);
    fs.chmodSync(join(root, 'bin', name), 0o755);
  }
  const run = (program, words, extra) =>
    spawnSync('/usr/bin/env', [...WITHOUT_TAP, program, ...words], {
      env: { ...env, ...extra },
      cwd: root,
      encoding: 'utf8',
      timeout: 90_000,
    });
  const scar = (words, extra) => run(process.execPath, [MAIN, ...words], extra);
  const children = [];
  t.teardown(() => {
    for (const child of children) child.kill('SIGKILL');
    if (fs.existsSync(socket)) scar(['stop']);
    fs.rmSync(root, { recursive: true, force: true });
  });
  return {
    root,
    user,
    home,
    socket,
    env,
    run,
    scar,
    log: join(user, process.platform === 'darwin' ? 'Library/Logs' : '.local/state', 'scar/scar.log'),
    calls: () => read(join(root, 'calls')).split('\n').filter(Boolean),
    pid: () => Number(/daemon: pid (\d+)/.exec(scar(['doctor']).stdout)?.[1]) || undefined,
    spawn(program, words) {
      children.push(spawn('env', [...WITHOUT_TAP, program, ...words], { env, stdio: ['ignore', 'pipe', 'ignore'] }));
      return children.at(-1);
    },
    /** A daemon that answers every call with `result`. */
    async impostor(result) {
      fs.mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
      const script = `process.umask(0o077);
        const reply = JSON.stringify({ result: { pid: process.pid, ...${JSON.stringify(result)} } });
        require('http').createServer((_, response) => response.end(reply)).listen(process.env.SCAR_SOCKET, () => console.log())`;
      const child = this.spawn(process.execPath, ['-e', script]);
      await once(child.stdout, 'data');
      return child;
    },
  };
}
