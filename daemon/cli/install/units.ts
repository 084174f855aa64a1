import { readFileSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { LAUNCHD_LABEL, locations } from '../../common/locations.js';
import { hermesHome, isHomeNamed } from '../../hosts/hermes/layout.js';
import { quote } from '../../common/text.js';
import { CliError } from '../exit.js';

const FOLDER_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME'];

export const serveArguments = ['serve', '--log-file', locations.log];
const command = ['/bin/sh', locations.launcher, ...serveArguments];

/** A service inherits nothing from this shell, yet has to find the same files, and python3. */
export function serviceEnvironment(): Record<string, string> {
  const folders = Object.entries(process.env).filter(([name, value]) => value && FOLDER_VARIABLES.includes(name));
  return {
    SCAR_SOCKET: locations.socket,
    SCAR_CONFIG: locations.settings,
    ...(isHomeNamed() ? { HERMES_HOME: hermesHome() } : {}),
    PATH: (process.env.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter),
    ...(Object.fromEntries(folders) as Record<string, string>),
  };
}

function printable(text: string): string {
  if (!/\p{Cc}/u.test(text)) return text;
  throw new CliError(
    `A service file cannot hold ${JSON.stringify(text)}: it has a newline or other control character.`,
  );
}

const unitText = (text: string): string => printable(text).replaceAll('%', '%%');
const unitWord = (text: string): string => `"${unitText(text).replace(/["\\]/g, '\\$&')}"`;
export const unitArgument = (text: string): string => unitWord(text).replaceAll('$', () => '$$');
export const unitVariable = (name: string, value: string): string => unitWord(`${name}=${value}`);

const xmlText = (text: string): string => printable(text).replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
export const plistString = (text: string): string => `<string>${xmlText(text)}</string>`;
export const plistVariable = (name: string, value: string): string => `<key>${name}</key>${plistString(value)}`;

/** One pass, so that a path which looks like a placeholder stays as it is. */
function fill(template: string, values: Record<string, string>): string {
  const text = readFileSync(join(locations.root, template), 'utf8');
  return text.replace(/@([A-Z]+)@/g, (placeholder, name: string) => values[name] ?? placeholder);
}

/** A path, and then a glob for the same path under any other version: `.nvm/versions/node/v20.1.0/bin/node`. */
function withOtherVersions(path: string): string {
  const names = path.split('/');
  const at = names.findLastIndex((name) => /^v?\d+\.\d+\.\d/.test(name));
  if (at < 0) return quote(path);
  return `${quote(path)} ${quote(names.slice(0, at).join('/'))}/*/${quote(names.slice(at + 1).join('/'))}`;
}

function launcher(): string {
  return fill('daemon/cli/install/launch.sh', {
    NODES: withOtherVersions(process.execPath),
    PROGRAMS: withOtherVersions(locations.program),
  });
}

/** How the starter knows that it is asked for its own daemon. */
export const starterGuard = (): string => `[ "$1" = ${quote(locations.socket)} ] || exit 1`;

/** The script by which a hook runs `scar start`, with this shell's settings. */
export function starter(): string {
  const exports = Object.entries(serviceEnvironment()).map(([name, value]) => `export ${name}=${quote(value)}`);
  return launcher().replace(/\n\n/, () => ['\n', starterGuard(), ...exports, 'set -- start', '\n'].join('\n'));
}

/** The text of each unit, by the path where it belongs. */
export function systemdFiles(): Record<string, string> {
  // ListenStream= has no quoting: systemd would trim the space, or join the next line on.
  if (/[ \\]$/.test(locations.socket)) {
    throw new CliError(`systemd cannot listen on "${locations.socket}": it ends in a space or a backslash.`);
  }
  const variables = Object.entries(serviceEnvironment()).map((entry) => unitVariable(...entry));
  return {
    [locations.launcher]: launcher(),
    [locations.socketUnit]: fill('systemd/scar.socket', { SOCKET: unitText(locations.socket) }),
    [locations.serviceUnit]: fill('systemd/scar.service', {
      COMMAND: command.map(unitArgument).join(' '),
      ENVIRONMENT: variables.join('\nEnvironment='),
    }),
  };
}

export function launchdFiles(): Record<string, string> {
  const variables = Object.entries(serviceEnvironment()).map((entry) => plistVariable(...entry));
  return {
    [locations.launcher]: launcher(),
    [locations.launchAgent]: fill(`launchd/${LAUNCHD_LABEL}.plist`, {
      COMMAND: command.map(plistString).join('\n    '),
      ENVIRONMENT: variables.join('\n    '),
      LOG: xmlText(locations.log),
    }),
  };
}
