import { dirname, relative } from 'node:path/posix';
import type { NotKept, RefChange, Step, Version } from '../../../proto/journal.js';
import { cut, inList, oneLine } from '../../common/text.js';
import { inZone } from '../../common/time.js';
import { isWithin, upFrom } from '../../disk/paths.js';
import type { Caller } from '../../engine/caller.js';
import { pathFrom } from '../wording.js';

// Phrases about steps, files and refs that the lines, the list and the reports share.

const MAX_NAME = 120;

/** `5,201 files` */
export function amountOf(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? noun : plural}`;
}

export function nameIn(folder: string, path: string): string {
  return cut(oneLine(pathFrom(folder, path)), MAX_NAME);
}

/** `a, b, c and 9 more` */
export function someOf(names: string[], most: number, total = names.length): string {
  const shown = names.slice(0, most);
  const more = total - shown.length;
  return inList(more > 0 ? [...shown, `${more.toLocaleString('en-US')} more`] : shown);
}

/** `a.txt`, `2 files (a.txt and b.txt)` or `12 files in src/ (a.js, b.js, c.js and 9 more)` */
export function filesInWords(folder: string, paths: string[], most = 3): string {
  const [first = ''] = paths;
  if (paths.length === 1) return nameIn(folder, first);
  const common = upFrom(dirname(first)).find((each) => paths.every((path) => isWithin(path, each))) ?? '/';
  const isNamed = paths.length > most && !isWithin(folder, common);
  // The shallowest are the ones that a person knows by name.
  const depthOf = (path: string): number => path.split('/').length + (path.includes('/.git/') ? 100 : 0);
  const sample = paths
    .map((path) => ({ path, depth: depthOf(path) }))
    .sort((a, b) => a.depth - b.depth || (a.path < b.path ? -1 : 1));
  const names = sample.slice(0, most).map(({ path }) => nameIn(folder, isNamed ? relative(common, path) : path));
  const place = isNamed ? ` in ${nameIn(folder, common)}/` : '';
  return `${amountOf(paths.length, 'file')}${place} (${someOf(names, most, paths.length)})`;
}

export function sizeInWords(bytes: number): string {
  const units = Object.entries({ GB: 1e9, MB: 1e6, kB: 1e3 });
  const [unit, size] = units.find(([, each]) => bytes >= each) ?? [];
  return size ? `${Number((bytes / size).toPrecision(3))} ${unit}` : amountOf(bytes, 'byte');
}

const NOT_KEPT: Record<Exclude<NotKept['reason'], 'unreadable' | 'too-large'>, string> = {
  'too-many': 'too many files',
  'no-room': 'the disk or the store was too full',
  'still-changing': 'still being written',
  'not-yet': 'not yet seen',
  'not-followed': 'not followed',
  placeholder: 'only in iCloud',
  setting: 'the setting undo was not all',
  shredded: 'shredded',
  evicted: 'dropped to make room',
};

export interface Unkept {
  path: string;
  version: Version;
  why: NotKept;
}

export function whyNotKept({ version, why }: Omit<Unkept, 'path'>): string {
  if (why.reason === 'unreadable') return `unreadable: ${why.code}`;
  return why.reason === 'too-large' ? `${sizeInWords(version.size)}, too large` : NOT_KEPT[why.reason];
}

/** `video.mp4 (2 GB, too large) and 3 more` */
export function unkeptInWords(folder: string, all: Unkept[], most = 3): string {
  const names = all.slice(0, most).map((each) => {
    return `${nameIn(folder, each.path)}${each.version.kind === 'folder' ? '/' : ''} (${whyNotKept(each)})`;
  });
  return someOf(names, most, all.length);
}

export const shortId = (id = ''): string => id.slice(0, 10);

/** `the branch spike` */
export function refInWords(folder: string, change: RefChange): string {
  const place = isWithin(folder, change.repository) ? '' : ` in ${nameIn(folder, change.repository)}`;
  switch (change.kind) {
    case 'history':
      return `the git history${place}`;
    case 'head':
      return `HEAD${place}`;
    case 'stash':
      return `the stash ${shortId(change.before ?? change.after)}${place}`;
    case 'worktree':
      return `the worktree ${nameIn(folder, change.path)}`;
    default:
      return `the ${change.kind} ${cut(oneLine(change.name), MAX_NAME)}${place}`;
  }
}

export function labelOf({ kind, label }: Pick<Step, 'kind' | 'label'>): string {
  return kind === 'between' ? 'a change between calls' : cut(oneLine(label), 80) || 'a call';
}

/** `14:02`, with the date unless it is today's. */
export function timeInWords({ utcOffset }: Caller, seconds: number): string {
  const time = inZone(utcOffset, seconds * 1000);
  return time.toFormat(time.hasSame(inZone(utcOffset), 'day') ? 'HH:mm' : 'yyyy-MM-dd HH:mm');
}
