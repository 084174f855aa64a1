import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { PROTOCOL, type Result } from '../../../proto/methods.js';
import { locations, socketProblem, VERSION } from '../../common/locations.js';
import { quoteIfNeeded } from '../../common/text.js';
import { ago } from '../../common/time.js';
import { check, fail, ok, warn, type Check, type Diagnosis } from '../../hosts/checks.js';
import { HERMES_HOST } from '../../hosts/hermes/host.js';
import { defaultHome } from '../../hosts/homes.js';
import type { Host } from '../../hosts/host.js';
import { firstLine } from '../../hosts/steps.js';
import { call, SandboxError } from '../client.js';
import { hostsNamed, hostsNotSetUp, installedHosts, targetOf, type SetupOptions } from './choice.js';
import { installedManager } from './managers.js';
import { programCheck } from './path.js';
import { rulesChecks } from './rules.js';
import { sharedHomeCheck } from './shared-home.js';

// The checks of the daemon and its service, whatever the host.

const STATUS_MS = 5000;
const RUN_SETUP = 'Run `scar setup`.';

type Status = Result<'status'>;

function socket(): Diagnosis {
  if (process.env.SCAR_PORT) return undefined;
  const tooLong = socketProblem();
  if (tooLong) return fail(tooLong, 'Set SCAR_SOCKET to a shorter path, and run `scar setup`.');
  if (!existsSync(locations.socket)) return fail(`${locations.socket} does not exist.`, 'Run `scar start`.');
  const [file, folder] = [locations.socket, dirname(locations.socket)];
  if (!statSync(file).isSocket()) return fail(`${file} is not a socket.`, 'Move it away, and run `scar start`.');
  if (statSync(file).mode & 0o077)
    return fail(`${file} is open to other users.`, `Run \`chmod 600 ${quoteIfNeeded(file)}\`.`);
  if (!(statSync(folder).mode & 0o077)) return ok(file);
  const fix = `Run \`chmod 700 ${quoteIfNeeded(folder)}\`, or set SCAR_SOCKET to a path in a private folder.`;
  // Whoever can replace the socket can answer for the daemon. The sticky bit of /tmp prevents that.
  const replaceable = statSync(folder).mode & 0o022 && !(statSync(folder).mode & 0o1000);
  return (replaceable ? fail : warn)(`${folder} is open to other users.`, fix);
}

function service(): Diagnosis {
  const manager = installedManager();
  if (manager.runsThisProgram()) return ok(manager.name);
  return warn('The service runs another copy of scar, or depends on one version of Node.', RUN_SETUP);
}

function version(status: Status): Diagnosis {
  if (status.version === VERSION && status.protocol === PROTOCOL) return ok(VERSION);
  return fail(`The daemon is version ${status.version}, and this program is ${VERSION}.`, RUN_SETUP);
}

function settings({ settings: { file, problem } }: Status): Diagnosis {
  return problem ? fail(problem, `Correct ${file}. Until then the last good settings apply.`) : ok(file);
}

function tcp({ tcp: { port, problem }, settings }: Status): Diagnosis {
  if (problem) return fail(problem, `Free the port, or change tcp_port in ${settings.file}.`);
  return port === null ? undefined : ok(`127.0.0.1:${port}`);
}

function ledger({ ledger: { file, state, scars, full, unsaved, problem }, settings }: Status): Diagnosis {
  if (state === 'unreadable') return fail(problem ?? `${file} is unreadable.`, `Repair ${file}, or move it away.`);
  if (unsaved) {
    const detail = `${unsaved} of the scars are only in memory. ${problem ?? ''}`.trim();
    return fail(detail, `Free some space or make ${dirname(file)} writable, before the daemon restarts.`);
  }
  if (full) return fail(`${file} is full.`, `Run \`scar forget\`, or raise max_scars in ${settings.file}.`);
  return ok(`${scars} in ${file}`);
}

function unreadableProject(folder: string): Diagnosis {
  const fix =
    process.platform === 'darwin'
      ? `Give ${process.execPath} access to it in System Settings, under Privacy & Security, and run \`scar stop\` and \`scar start\`.`
      : 'Let your user read that folder.';
  return warn(`The daemon may not open ${folder}, so nothing there can be undone.`, fix);
}

/** Only a call from the host itself proves that it runs the hook. */
function lastCall({ name }: Host, at?: number): Diagnosis {
  if (at !== undefined) return ok(`the last tool call came ${ago(at)}`);
  return warn(`${name} has sent no tool call yet.`, `Start ${name}, let it run a command, and look again.`);
}

function daemonChecks(status: Status): Check[] {
  const { pauses = [], problems = [], unreadable = [] } = status;
  return [
    ...check('daemon', () => ok(`pid ${status.pid}`)),
    ...check('version', () => version(status)),
    ...check('settings', () => settings(status)),
    ...check('tcp', () => tcp(status)),
    ...check('ledger', () => ledger(status)),
    ...problems.flatMap((problem) => check('records', () => fail(problem, 'Repair that file, or move it away.'))),
    ...unreadable.flatMap((folder) => check('undo', () => unreadableProject(folder))),
    ...pauses.flatMap((pause) => check('pause', () => warn(pause, 'Run `scar resume`.'))),
  ];
}

function daemonDown(error: unknown): Check[] {
  const detail = firstLine(error).replace(' Run `scar start`.', '');
  const fix =
    error instanceof SandboxError
      ? 'Run `scar doctor` in a terminal of your own.'
      : 'Run `scar start`. If that fails, see `scar logs`.';
  const unchecked = warn('Not checked, because the daemon reads it.', 'Run `scar doctor` again once it answers.');
  return [
    ...check('daemon', () => fail(detail, fix)),
    ...['settings', 'ledger'].flatMap((name) => check(name, () => unchecked)),
  ];
}

async function serviceChecks(home: string): Promise<Check[]> {
  const fromDaemon = await call('status', { home }, STATUS_MS).then(daemonChecks, daemonDown);
  return [...fromDaemon, ...check('socket', socket), ...check('service', service)];
}

/** Asks the daemon about a home, unless `serviceChecks` found that it does not answer. */
function statusAsker(checks: Check[]): (home: string) => Promise<Status | undefined> {
  const isDown = checks.some(({ name, state }) => name === 'daemon' && state === 'fail');
  return async (home) => (isDown ? undefined : call('status', { home }, STATUS_MS));
}

export const report = (checks: Check[]): string =>
  checks
    .map(({ name, state, detail, fix }) => `${state.padEnd(4)}  ${name}: ${detail}${fix ? `\n      ${fix}` : ''}`)
    .join('\n');

/** What doctor finds, about scar itself and about each host. */
export interface Examination {
  own: Check[];
  hosts: Map<Host, Check[]>;
  /** The hosts that are installed, and have no scar. */
  notSetUp: Host[];
  status?: Status;
}

export async function examineInstallation(options: SetupOptions): Promise<Examination> {
  const target = targetOf(options);
  const installed = installedHosts(target);
  const named = hostsNamed(
    options.host ?? ['all'],
    installed.length || !HERMES_HOST.installer.isFound() ? installed : [HERMES_HOST],
  );
  const [home = defaultHome()] = named.includes(HERMES_HOST)
    ? [target.home]
    : named.flatMap(({ installer }) => installer.homes(target));
  const own = [...(await serviceChecks(home)), ...programCheck(), ...sharedHomeCheck()];
  const statusOf = statusAsker(own);
  const status = await statusOf(home);
  if (status?.reach === 'deep') own.push(...(await rulesChecks(home)));
  const hosts = new Map<Host, Check[]>();
  for (const host of named) hosts.set(host, await host.installer.diagnose(target, statusOf));
  const notSetUp = (options.host ? [] : hostsNotSetUp(target)).filter((host) => !hosts.has(host));
  return { own, hosts, notSetUp, status };
}

export function checksIn({ own, hosts, notSetUp, status }: Examination): Check[] {
  const lastCalls = status?.last_calls;
  return [
    ...own,
    ...[...hosts].flatMap(([host, checks]) => [
      ...checks,
      ...check(`${host.id} calls`, () => lastCalls && lastCall(host, lastCalls[host.name])),
    ]),
    ...notSetUp.flatMap(({ id, name }) =>
      check(id, () => warn(`${name} is installed, but scar is not set up in it.`, `Run \`scar setup --host ${id}\`.`)),
    ),
  ];
}
