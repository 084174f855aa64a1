import { dirname } from 'node:path/posix';
import { isWithin } from '../disk/paths.js';
import { isOnFiles, type FileMatch } from '../engine/shapes/match.js';
import type { Scar } from '../state/scars/scar.js';
import { meetsConditions } from './conditions.js';
import { isInException } from './exceptions.js';
import { matcherOf, sitesOf } from './file-matches.js';
import type { GuardInput } from './input.js';
import { exceptionsOf } from './scars.js';

// Which of the files that a call has changed are protected. protection.ts judges the call's text beforehand.

export interface ChangedFile {
  path: string;
  /** When the chat last wrote it, in Unix milliseconds, if it was the chat's own. */
  scratchSince?: number;
  /** Programs make and remove such files as they run, so only a rule that spells out its name or ending covers it. */
  isPassing?: boolean;
}

/** A rule names the file itself, or covers it through a folder or a pattern. */
export type Protection = 'by its name' | 'with others';

type Test = (file: ChangedFile) => Protection | undefined;

function testsOf(scar: Scar, match: FileMatch, near: string[], input: GuardInput): Test[] {
  const { disk } = input;
  const sites = sitesOf(match, near, input);
  return sites.map((site): Test => {
    const real = disk.real(site.path);
    if (match.kind === 'pattern') {
      const matches = matcherOf(match, real);
      // A worktree that lies inside this one is matched from its own top.
      const inner = sites.filter(({ path }) => path !== site.path && isWithin(path, site.path));
      return ({ path, isPassing }) => {
        if (isPassing && match.patterns.every((each) => each.endsWith('*'))) return undefined;
        return matches(path) && !inner.some((other) => isWithin(path, other.path)) ? 'with others' : undefined;
      };
    }
    const names = [real, disk.real(site.path, false)];
    return ({ path, isPassing, scratchSince = -Infinity }) => {
      if (names.some((name) => isWithin(name, path) && isWithin(path, name))) return 'by its name';
      if (isPassing) return undefined;
      // The agent may go on working at a file that it has added since the person protected the folder.
      return isWithin(path, real) && scratchSince < Date.parse(scar.recordedAt) ? 'with others' : undefined;
    };
  });
}

/** In the order of the files. */
export function protectionsOf(files: ChangedFile[], input: GuardInput): (Protection | undefined)[] {
  const { invocations } = input.analysis.deep;
  const near = [...new Set(files.map(({ path }) => dirname(path)))];
  const found: (Protection | undefined)[] = files.map(() => undefined);
  for (const scar of input.active.scars) {
    const { match } = scar;
    if (!isOnFiles(match) || match.stops !== 'changing') continue;
    const tests = testsOf(scar, match, near, input);
    // Any of the call's commands may have made the change, so the rule does not apply if it exempts even one of them.
    const holdsAt = (path: string): boolean =>
      !isInException({ real: path, rest: [] }, exceptionsOf(scar, input), input) &&
      invocations.every((invocation) => meetsConditions(scar, invocation, input, path));
    for (const [at, file] of files.entries()) {
      const protection = tests.map((test) => test(file)).find(Boolean);
      if (protection && found[at] !== 'by its name' && holdsAt(file.path)) found[at] = protection;
    }
  }
  return found;
}
