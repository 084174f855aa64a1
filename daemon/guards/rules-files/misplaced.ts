import { child, isWithin, upFrom } from '../../disk/paths.js';
import { PROJECT_RULES } from '../../engine/rules-file/read.js';
import { Repository } from '../../programs/git/repository.js';
import type { GuardInput } from '../input.js';
import { canHoldRules, OWN_RULES } from './find.js';

/** A file that looks like a rules file, but has a name or a place that scar does not read. */
export interface MisplacedRules {
  path: string;
  /** Where its rules would hold. */
  rightPath: string;
  /** There is a file at the right path already. */
  isTaken: boolean;
}

const asYml = (path: string): string => path.replace(/\.yaml$/, '.yml');

/** Looks beside the settings, in the chat's folder and in those above it. */
export function misplacedRules(input: GuardInput): MisplacedRules[] {
  const { call, disk } = input;
  const own = { path: asYml(OWN_RULES.path), rightPath: OWN_RULES.path };
  const inProject = call.remote ? [] : upFrom(disk.real(call.workspace)).flatMap((folder) => foundIn(folder, input));
  return [...inProject, ...(disk.exists(own.path) ? [own] : [])]
    .filter(({ path, rightPath }) => disk.real(path) !== disk.real(rightPath))
    .map((file) => ({ ...file, isTaken: disk.exists(file.rightPath) }));
}

function foundIn(folder: string, input: GuardInput): Omit<MisplacedRules, 'isTaken'>[] {
  const { call, disk } = input;
  if (isWithin(call.userHome, folder)) return [];
  const wellNamed = child(folder, PROJECT_RULES);
  return [wellNamed, asYml(wellNamed)]
    .filter((path) => disk.exists(path))
    .flatMap((path) => {
      const top = Repository.around(folder, disk)?.top ?? folder;
      return canHoldRules(top, input) ? { path, rightPath: child(top, PROJECT_RULES) } : [];
    });
}
