import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { LAUNCHD_LABEL, locations, socketProblem } from '../../common/locations.js';
import { quote } from '../../common/text.js';
import { save } from '../../hosts/steps.js';
import { CliError, EXIT } from '../exit.js';
import { answers, START_MS, startProcess, stopProcess, waitUntil } from './process.js';
import * as units from './units.js';

const COMMAND_MS = 30_000;

export interface Manager {
  /** Completes "the daemon runs as". */
  name: string;
  /** Where to learn why the daemon did not start. */
  diagnosis: string;
  isReachable(): boolean;
  isInstalled(): boolean;
  /** Whether the installed service is the one for this shell's socket. */
  servesSocket(): boolean;
  /** Whether the installed service runs this copy of scar. */
  runsThisProgram(): boolean;
  files(): Record<string, string>;
  enable(): void;
  start(): void | Promise<void>;
  stop(): void | Promise<void>;
  remove(): void;
  /** When the daemon will not be running, if there is such a time. */
  caveat(): string | undefined;
}

const uid = String(process.getuid?.());

/** systemctl finds the user's manager through this folder. `sudo -u` and cron leave it unset, and `su` keeps another user's. */
function runtimeFolder(): string {
  const given = process.env.XDG_RUNTIME_DIR;
  return given && existsSync(given) && String(statSync(given).uid) === uid ? given : `/run/user/${uid}`;
}

const attempt = (program: string, ...words: string[]): SpawnSyncReturns<string> =>
  spawnSync(program, words, {
    encoding: 'utf8',
    timeout: COMMAND_MS,
    env: { ...process.env, XDG_RUNTIME_DIR: runtimeFolder() },
  });

function run(program: string, ...words: string[]): void {
  const { status, stderr, error } = attempt(program, ...words);
  if (status === 0) return;
  throw new CliError(`\`${program} ${words.join(' ')}\` failed: ${error?.message ?? stderr.trim().split('\n')[0]}`);
}

const holds = (file: string, ...texts: string[]): boolean =>
  existsSync(file) && texts.every((text) => readFileSync(file, 'utf8').includes(text));

const launchesThisProgram = (): boolean => holds(locations.launcher, quote(locations.program));
const UNITS = ['scar.socket', 'scar.service'];

/** A setup that failed can leave units which the manager never found, and these verbs fail on those. */
function onKnownUnits(verb: 'stop' | 'disable'): void {
  if (attempt('systemctl', '--user', 'cat', ...UNITS).status === 0) run('systemctl', '--user', verb, ...UNITS);
}

const systemd: Manager = {
  name: 'a systemd user service',
  diagnosis: '`scar logs` and `journalctl --user -u scar.service`',
  isReachable: () => attempt('systemctl', '--user', 'show-environment').status === 0,
  isInstalled: () => existsSync(locations.serviceUnit),
  servesSocket: () => holds(locations.serviceUnit, units.unitVariable('SCAR_SOCKET', locations.socket)),
  runsThisProgram: () => holds(locations.serviceUnit, units.unitArgument(locations.launcher)) && launchesThisProgram(),
  files: units.systemdFiles,
  enable() {
    run('systemctl', '--user', 'daemon-reload');
    run('systemctl', '--user', 'enable', ...UNITS);
  },
  start: () => run('systemctl', '--user', 'start', ...UNITS),
  stop: () => onKnownUnits('stop'),
  remove() {
    onKnownUnits('disable');
    for (const file of [locations.serviceUnit, locations.socketUnit, locations.launcher]) rmSync(file, { force: true });
    run('systemctl', '--user', 'daemon-reload');
  },
  caveat: () =>
    attempt('loginctl', 'show-user', uid, '--property=Linger').stdout?.trim() === 'Linger=yes'
      ? undefined
      : 'scar stops when you log out. On a server, keep it running with `loginctl enable-linger`.',
};

const domain = `gui/${uid}`;
const job = `${domain}/${LAUNCHD_LABEL}`;
const jobIsLoaded = (): boolean => attempt('launchctl', 'print', job).status === 0;

const launchd: Manager = {
  name: 'a LaunchAgent',
  diagnosis: `\`scar logs\` and \`launchctl print ${job}\``,
  isReachable: () => attempt('launchctl', 'print', domain).status === 0,
  isInstalled: () => existsSync(locations.launchAgent),
  servesSocket: () => holds(locations.launchAgent, units.plistVariable('SCAR_SOCKET', locations.socket)),
  runsThisProgram: () => holds(locations.launchAgent, units.plistString(locations.launcher)) && launchesThisProgram(),
  files: units.launchdFiles,
  enable: () => run('launchctl', 'enable', job),
  start: () => run('launchctl', 'bootstrap', domain, locations.launchAgent),
  async stop() {
    // bootout can return, even with an error, while the job is still ending; bootstrap fails until it has gone.
    attempt('launchctl', 'bootout', job);
    if (!(await waitUntil(() => !jobIsLoaded(), COMMAND_MS))) throw new CliError(`launchd did not unload ${job}.`);
  },
  remove() {
    for (const file of [locations.launchAgent, locations.launcher]) rmSync(file, { force: true });
  },
  caveat: () => 'scar runs as a LaunchAgent, so only while you are logged in.',
};

export const background: Manager = {
  name: 'a background process',
  diagnosis: '`scar logs`',
  isReachable: () => true,
  isInstalled: () => false,
  servesSocket: () => true,
  runsThisProgram: () => true,
  files: () => ({}),
  enable() {},
  async start() {
    await startProcess();
    save(locations.starter, units.starter());
  },
  stop() {},
  remove() {},
  caveat: () =>
    'Neither systemd nor launchd answers here, so scar runs as a background process. After a reboot, the first chat starts it.',
};

export const services = [systemd, launchd];

export const availableManager = (): Manager => services.find((service) => service.isReachable()) ?? background;

export const installedManager = (): Manager =>
  services.find((service) => service.servesSocket() && service.isReachable()) ?? background;

export function refuseLongSocket(): void {
  const problem = socketProblem();
  if (problem) throw new CliError(`${problem} Set SCAR_SOCKET to a shorter one.`);
}

export async function startDaemon(manager: Manager): Promise<void> {
  // launchd does not create the folder for a job's stderr.
  mkdirSync(dirname(locations.log), { recursive: true, mode: 0o700 });
  await manager.start();
  if (await waitUntil(answers, START_MS)) return;
  throw new CliError(`The daemon does not answer on ${locations.socket}. See ${manager.diagnosis}.`, EXIT.unreachable);
}

/** Also ends a daemon that was started by hand, which would keep the socket from the service. */
export async function stopDaemon(manager: Manager): Promise<boolean> {
  if (holds(locations.starter, units.starterGuard())) rmSync(locations.starter);
  await manager.stop();
  return stopProcess();
}
