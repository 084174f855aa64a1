import { dirname, resolve } from 'node:path/posix';
import { withUserHome } from '../../common/text.js';
import { UNKNOWN } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';

// The few of git's settings that change which files a command takes.

const MAX_FILES = 32;

function* settingsIn(text: string): Generator<[key: string, value: string]> {
  let section = '';
  for (const line of text.split('\n').map((each) => each.trim())) {
    if (line.startsWith('[')) section = /^\[(\w*)/.exec(line)?.[1] ?? '';
    const setting = line.startsWith('[') ? line.slice(line.indexOf(']') + 1) : line;
    const [name = '', ...value] = (setting.split(/[#;]/, 1)[0] ?? '').split('=');
    yield [
      `${section}.${name.trim()}`.toLowerCase(),
      value.length ? value.join('=').trim().replaceAll('"', '') : 'true',
    ];
  }
}

/** The folder of the person's own `config` and `ignore`. */
export function userGitFolder(userHome: string): string {
  return `${process.env.XDG_CONFIG_HOME || `${userHome}/.config`}/git`;
}

/** By `section.name` in lower case. A value from a file that is included under a condition is UNKNOWN. */
export function readConfig(commonFolder: string, userHome: string, disk: Disk): Map<string, string> {
  const settings = new Map<string, string>();
  let filesLeft = MAX_FILES;
  function read(file: string, isSure: boolean): void {
    for (const [key, value] of settingsIn((filesLeft-- > 0 && disk.text(file)) || '')) {
      const isInclude = key === 'include.path' || key === 'includeif.path';
      if (isInclude) read(resolve(dirname(file), withUserHome(value, userHome)), isSure && key === 'include.path');
      else settings.set(key, isSure ? value : UNKNOWN);
    }
  }
  for (const file of [`${userGitFolder(userHome)}/config`, `${userHome}/.gitconfig`, `${commonFolder}/config`])
    read(file, true);
  return settings;
}
