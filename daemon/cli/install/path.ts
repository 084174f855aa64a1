import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  type Stats,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { locations } from '../../common/locations.js';
import { quoteIfNeeded } from '../../common/text.js';
import { check, warn, type Check, type Diagnosis } from '../../hosts/checks.js';
import type { SetupStep } from '../../hosts/steps.js';

// Every message says to type `scar`, so it must be on PATH.

const { link, program } = locations;

const isSomeScar = (path: string): boolean => path.endsWith('/dist/daemon/cli/main.js');

const linkStats = (): Stats | undefined => lstatSync(link, { throwIfNoEntry: false });
const hasLink = (): boolean => linkStats()?.isSymbolicLink() === true && isSomeScar(readlinkSync(link));

/** npm adds its own folders to PATH, only while it runs a script. */
function scarOnPath(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.endsWith('/node_modules/.bin'));
  return folders.map((folder) => join(folder, 'scar')).find((path) => path.startsWith('/') && existsSync(path));
}

export function linkProgram(): SetupStep[] {
  const isDue = hasLink() ? readlinkSync(link) !== program : !scarOnPath() && !linkStats();
  const run = (): void => {
    // The package may be another user's, as after `sudo npm install`.
    if (!(statSync(program).mode & 0o100)) chmodSync(program, 0o755);
    mkdirSync(dirname(link), { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(program, link);
  };
  return isDue ? [{ says: `link ${link} to ${program}`, run }] : [];
}

export function unlinkProgram(): SetupStep[] {
  return hasLink() ? [{ says: `remove ${link}`, run: () => rmSync(link) }] : [];
}

function programOnPath(): Diagnosis {
  const found = scarOnPath();
  if (found) {
    const isAnother = isSomeScar(realpathSync(found)) && realpathSync(found) !== realpathSync(program);
    return isAnother
      ? warn(`${found} is another copy of scar.`, 'Remove that one, and set this one up again.')
      : undefined;
  }
  if (!hasLink())
    return warn('`scar` is not on PATH.', `Link ${quoteIfNeeded(program)} into a folder on PATH, as \`scar\`.`);
  const fix = `Type this, and add it to your shell's start-up file:\nexport PATH="$HOME/.local/bin:$PATH"`;
  return warn('`scar` is not on PATH yet.', fix);
}

export const programCheck = (): Check[] => check('program', programOnPath);
