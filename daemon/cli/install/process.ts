import { spawn, spawnSync } from 'node:child_process';
import { openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { locations, PROCESS_TITLE } from '../../common/locations.js';
import { commandOfProcess } from '../../common/processes.js';
import { call, SandboxError } from '../client.js';
import { CliError } from '../exit.js';
import { serveArguments, serviceEnvironment } from './units.js';

const PING_MS = 2000;
const STOP_MS = 5000;
export const START_MS = 20_000;

export async function waitUntil(done: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await done())) {
    if (performance.now() > deadline) return false;
    await sleep(50);
  }
  return true;
}

async function answeringPid(): Promise<number | undefined> {
  // The daemon to start or stop is the one on this machine's socket, not one behind a port.
  delete process.env.SCAR_PORT;
  try {
    return (await call('ping', {}, PING_MS)).pid;
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    return undefined;
  }
}

export const answers = async (): Promise<boolean> => (await answeringPid()) !== undefined;

const outputOf = (program: string, ...words: string[]): string =>
  spawnSync(program, words, { encoding: 'utf8' }).stdout ?? '';

/** A process can end between any two looks at it. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

const isDaemon = (pid: number): boolean => commandOfProcess(pid).startsWith(PROCESS_TITLE);

/** Finds a daemon that does not answer. Unlike a pid file, the kernel's record of who holds a socket is never stale. */
function daemonsHoldingSocket(): number[] {
  if (process.platform !== 'linux') {
    return outputOf('lsof', '-t', locations.socket).split('\n').filter(Boolean).map(Number).filter(isDaemon);
  }
  const links = readFileSync('/proc/net/unix', 'utf8')
    .split('\n')
    .map((row) => /^(?:[0-9a-f:]+ +){6}(\d+) (.*)$/i.exec(row))
    .flatMap((row) => (row?.[2] === locations.socket ? [`socket:[${row[1]}]`] : []));
  const holdsSocket = (pid: number): boolean | undefined =>
    unlessGone(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) =>
      links.includes(unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? ''),
    );
  return readdirSync('/proc').map(Number).filter(isDaemon).filter(holdsSocket);
}

/** Ends the daemon on the socket, however it was started. Says whether there was one. */
export async function stopProcess(): Promise<boolean> {
  const answered = await answeringPid();
  const pids = answered === undefined ? daemonsHoldingSocket() : [answered].filter(isDaemon);
  for (const pid of pids) {
    const ended = (): boolean => !isDaemon(pid);
    unlessGone(() => process.kill(pid, 'SIGTERM'));
    // A suspended process acts on SIGTERM only once it runs again.
    unlessGone(() => process.kill(pid, 'SIGCONT'));
    if (await waitUntil(ended, STOP_MS)) continue;
    unlessGone(() => process.kill(pid, 'SIGKILL'));
    if (!(await waitUntil(ended, STOP_MS))) throw new CliError(`Cannot stop the daemon (pid ${pid}).`);
  }
  if (await answers()) {
    throw new CliError(`A daemon still answers on ${locations.socket}. Stop it where it was started.`);
  }
  return pids.length > 0;
}

export async function startProcess(): Promise<void> {
  const logBefore = unlessGone(() => readFileSync(locations.log).length) ?? 0;
  const daemon = spawn(process.execPath, [locations.program, ...serveArguments], {
    cwd: '/',
    env: { ...process.env, ...serviceEnvironment() },
    detached: true,
    stdio: ['ignore', 'ignore', openSync(locations.log, 'a', 0o600)],
  });
  daemon.unref();
  const exited = (): boolean => (daemon.exitCode ?? daemon.signalCode) !== null;
  await waitUntil(async () => exited() || (await answers()), START_MS);
  if (!exited() || (await answers())) return;
  const logged = readFileSync(locations.log).subarray(logBefore).toString();
  // What is not a JSON log line came from stderr.
  const said = logged.replace(/^\{.*\n/gm, '').trim();
  throw new CliError(`The daemon ended at once: ${said || 'see `scar logs`.'}`);
}
