// Stands in for systemctl, launchctl, loginctl and hermes: records each call, and runs a real daemon when told to.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, isRunning, MAIN, parsePlist, read, write } from './machine.js';

const [program, ...words] = process.argv.slice(2);
const [verb, target, file] = words.filter((word) => word !== '--user');
const { STUB_FOLDER, STUB_MANAGER, STUB_FAILS, STUB_LINGER = 'no' } = process.env;
const pidFile = join(STUB_FOLDER, 'pid');

function start([command, ...rest], env) {
  const daemon = spawn(command, rest, { env, detached: true, stdio: 'ignore' });
  daemon.unref();
  write(pidFile, String(daemon.pid));
}

async function stop() {
  if (!existsSync(pidFile)) return;
  const pid = Number(read(pidFile));
  if (isRunning(pid)) process.kill(pid);
  await eventually(() => !isRunning(pid));
  rmSync(pidFile);
}

appendFileSync(join(STUB_FOLDER, 'calls'), `${program} ${words.join(' ')}\n`);
if (program === 'loginctl') console.log(`Linger=${STUB_LINGER}`);
else if (program !== STUB_MANAGER || verb === STUB_FAILS) {
  console.error('Refused by the stub');
  process.exitCode = 1;
} else if (verb === 'start') start([process.execPath, MAIN, 'serve'], process.env);
else if (verb === 'bootstrap') {
  const job = parsePlist(read(file));
  if (existsSync(pidFile)) process.exitCode = 5;
  else start(job.ProgramArguments, { HOME: process.env.HOME, ...job.EnvironmentVariables });
} else if (verb === 'stop' || verb === 'bootout') await stop();
else if (verb === 'print' && target.endsWith('scar.sidecar') && !existsSync(pidFile)) process.exitCode = 113;
