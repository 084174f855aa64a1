import { basename } from 'node:path/posix';
import { setOf } from '../common/lists.js';
import { Disk } from '../disk/disk.js';
import { child } from '../disk/paths.js';
import { isBuildOutput } from './build-output.js';

// The folders whose inside the journal does not follow, since a program can make it again or keeps its history itself.

const NAMES = setOf(`
  .git .hg .jj .svn .nox .pnpm-store .terraform .tox __pycache__ bower_components node_modules site-packages`);
/** All that a Python environment has at its top. Some people keep their code there too. */
const ENVIRONMENT = setOf('.gitignore .lock CACHEDIR.TAG bin etc include lib lib64 man pyvenv.cfg share');
export const TAG = 'CACHEDIR.TAG';
const SIGNATURE = 'Signature: 8a477f597d28d172789f06886806bc55';
const MAX_TAG_BYTES = 65_536;

export function hasUnfollowedName(folder: string): boolean {
  return NAMES.has(basename(folder));
}

/** Whether a folder has the standard file by which a program marks its cache. */
export function hasCacheTag(folder: string, disk: Disk): boolean {
  return disk.text(child(folder, TAG), MAX_TAG_BYTES)?.startsWith(SIGNATURE) === true;
}

/** Whether a program can make a folder's content again. `names` are those in the folder. */
export function isRebuilt(folder: string, names: string[]): boolean {
  const disk = new Disk();
  if (names.includes('pyvenv.cfg')) return names.every((name) => ENVIRONMENT.has(name));
  if (names.includes(TAG) && hasCacheTag(folder, disk)) return true;
  return !names.includes('.git') && isBuildOutput(folder, disk);
}
