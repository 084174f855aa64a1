import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROTOCOL, type Result } from '../../../proto/methods.js';
import { isEnabled, pluginsIn, type Plugins } from '../../hosts/hermes/config.js';
import { locations, VERSION, socketProblem } from '../../common/locations.js';
import { inHome } from '../../hosts/hermes/layout.js';
import { call } from '../client.js';
import { installedManager } from './managers.js';
import { addressIn, hasShim, manifestField, originalPlugins } from './shim.js';
import { firstLine, textOf } from './steps.js';

const STATUS_MS = 5000;

export interface Check {
  name: string;
  state: 'ok' | 'warn' | 'fail';
  detail: string;
  fix: string | null;
}

type Status = Result<'status'>;
type Finding = Omit<Check, 'name'> | undefined;

const ok = (detail: string): Finding => ({ state: 'ok', detail, fix: null });
const warn = (detail: string, fix: string): Finding => ({ state: 'warn', detail, fix });
const fail = (detail: string, fix: string): Finding => ({ state: 'fail', detail, fix });

const quoted = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);
export const runSetup = (home: string): string => `Run \`scar setup --home ${quoted(home)}\`.`;
const pluginsOf = (home: string): Plugins => pluginsIn(textOf(inHome(home).config));

function socket(): Finding {
  if (process.env.SCAR_PORT) return undefined;
  const tooLong = socketProblem();
  if (tooLong) return fail(tooLong, 'Set SCAR_SOCKET to a shorter path, and run `scar setup`.');
  if (!existsSync(locations.socket)) return fail(`${locations.socket} does not exist.`, 'Run `scar start`.');
  const [file, folder] = [locations.socket, dirname(locations.socket)];
  if (!statSync(file).isSocket()) return fail(`${file} is not a socket.`, 'Move it away, and run `scar start`.');
  if (statSync(file).mode & 0o077) return fail(`${file} is open to other users.`, `Run \`chmod 600 ${quoted(file)}\`.`);
  if (!(statSync(folder).mode & 0o077)) return ok(file);
  const fix = `Run \`chmod 700 ${quoted(folder)}\`, or set SCAR_SOCKET to a path in a private folder.`;
  // Whoever can replace the socket can answer for the daemon. The sticky bit of /tmp prevents that.
  const replaceable = statSync(folder).mode & 0o022 && !(statSync(folder).mode & 0o1000);
  return (replaceable ? fail : warn)(`${folder} is open to other users.`, fix);
}

function service(home: string): Finding {
  const manager = installedManager();
  if (manager.runsThisProgram()) return ok(manager.name);
  return warn('The service runs another copy of scar, or another Node.', runSetup(home));
}

function version(status: Status, home: string): Finding {
  if (status.version === VERSION && status.protocol === PROTOCOL) return ok(VERSION);
  return fail(`The daemon is version ${status.version}, and this program is ${VERSION}.`, runSetup(home));
}

function shim(home: string): Finding {
  const folder = inHome(home).shim;
  const [original] = originalPlugins(home);
  if (original) return fail(`${original} is another plugin named scar.`, runSetup(home));
  if (!hasShim(home)) return fail(`The shim is not installed in ${folder}.`, runSetup(home));
  const installed = String(manifestField(folder, 'version'));
  if (installed === VERSION) return ok(folder);
  return fail(`The shim is version ${installed}, and this program is ${VERSION}.`, runSetup(home));
}

function enabled(home: string): Finding {
  const { config } = inHome(home);
  return isEnabled(pluginsOf(home), 'scar') ? ok(config) : fail(`scar is not enabled in ${config}.`, runSetup(home));
}

function address(home: string): Finding {
  const { port, socket = locations.socket } = addressIn(home);
  if (port !== undefined) return ok(`port ${port}, set by hand`);
  if (socket !== locations.socket) return fail(`The shim calls ${socket}, not ${locations.socket}.`, runSetup(home));
  if (existsSync(inHome(home).address) || !process.env.SCAR_SOCKET) return ok(socket);
  return warn('The shim finds the daemon only if Hermes has SCAR_SOCKET set too.', runSetup(home));
}

function activeProfile(home: string): Finding {
  const name = textOf(join(home, 'active_profile')).trim();
  const profile = join(home, 'profiles', name);
  if (!name || name === 'default' || hasShim(profile)) return undefined;
  return warn(`Hermes starts in the profile ${name}, which has no shim.`, runSetup(profile));
}

function settings({ settings: { file, problem } }: Status): Finding {
  return problem ? fail(problem, `Correct ${file}. Until then the last good settings apply.`) : ok(file);
}

function tcp({ tcp: { port, problem }, settings }: Status): Finding {
  if (problem) return fail(problem, `Free the port, or change tcp_port in ${settings.file}.`);
  return port === null ? undefined : ok(`127.0.0.1:${port}`);
}

function ledger({ ledger: { file, state, scars, full, unsaved, problem }, settings }: Status): Finding {
  if (state === 'unreadable') return fail(problem ?? `${file} is unreadable.`, `Repair ${file}, or move it away.`);
  if (unsaved) {
    const detail = `${unsaved} of the scars are only in memory. ${problem ?? ''}`.trim();
    return fail(detail, `Free some space or make ${dirname(file)} writable, before the daemon restarts.`);
  }
  if (full) return fail(`${file} is full.`, `Run \`scar forget\`, or raise max_scars in ${settings.file}.`);
  return ok(`${scars} in ${file}`);
}

function predecessor(name: string, replaced: boolean, home: string): Finding {
  if (!replaced || !isEnabled(pluginsOf(home), name)) return undefined;
  return warn(`The ${name} plugin is enabled, and scar does the same job.`, `Run \`hermes plugins disable ${name}\`.`);
}

function check(name: string, look: () => Finding, file?: string): Check[] {
  try {
    const finding = look();
    return finding ? [{ name, ...finding }] : [];
  } catch (error) {
    return [{ name, state: 'fail', detail: firstLine(error), fix: `Repair ${file ?? 'that file'}.` }];
  }
}

export const shimChecks = (home: string): Check[] => [
  ...check('shim', () => shim(home)),
  ...check('enabled', () => enabled(home), inHome(home).config),
  ...check('address', () => address(home), inHome(home).address),
];

function daemonChecks(status: Status, home: string): Check[] {
  const overlaps = [
    ...check('approval log', () => predecessor('approval-ledger', status.approval_log, home)),
    ...check('memory shield', () => predecessor('memory-shield', status.memory_shield, home)),
  ];
  return [
    ...check('daemon', () => ok(`pid ${status.pid}`)),
    ...check('version', () => version(status, home)),
    ...check('settings', () => settings(status)),
    ...check('tcp', () => tcp(status)),
    ...check('ledger', () => ledger(status)),
    // These fail only on a broken config.yaml, which `enabled` reports.
    ...overlaps.filter(({ state }) => state === 'warn'),
  ];
}

function daemonDown(error: unknown): Check[] {
  const detail = firstLine(error).replace(' Run `scar start`.', '');
  const unchecked = warn('Not checked, because the daemon reads it.', 'Run `scar doctor` again once it answers.');
  return [
    ...check('daemon', () => fail(detail, 'Run `scar start`. If that fails, see `scar logs`.')),
    ...['settings', 'ledger'].flatMap((name) => check(name, () => unchecked)),
  ];
}

export async function runChecks(home: string): Promise<Check[]> {
  const fromDaemon = await call('status', { home }, STATUS_MS).then((status) => daemonChecks(status, home), daemonDown);
  return [
    ...fromDaemon,
    ...check('socket', socket),
    ...check('service', () => service(home)),
    ...shimChecks(home),
    ...check('profile', () => activeProfile(home)),
  ];
}

export const passed = (checks: Check[]): boolean => checks.every(({ state }) => state !== 'fail');

export const report = (checks: Check[]): string =>
  checks
    .map(({ name, state, detail, fix }) => `${state.padEnd(4)}  ${name}: ${detail}${fix ? `\n      ${fix}` : ''}`)
    .join('\n');
