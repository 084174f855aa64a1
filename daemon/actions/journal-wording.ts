import type { Settings } from '../../proto/settings.js';
import { count, cut, inList, oneLine } from '../common/text.js';
import type { Caller } from '../engine/caller.js';
import type { FirstFinding, LeftOut } from '../guards/finding.js';
import type { News } from '../journal/upkeep.js';
import type { OutOfReach } from '../journal/plan.js';
import { MAX_NAMES } from '../journal/survey.js';
import { pathFor } from './wording.js';

const SIZE = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function leftOutInWords({ path, size, isFolder, notKept }: LeftOut, { undo }: Settings, caller: Caller): string {
  const name = cut(oneLine(pathFor(caller, path)), 80);
  switch (notKept.reason) {
    case 'too-large':
      return `${name} (${size < 1e9 ? `${SIZE.format(size / 1e6)} MB` : `${SIZE.format(size / 1e9)} GB`}) is too large to keep`;
    case 'too-many':
      return isFolder
        ? `${name} holds too many files to keep, or cannot be opened`
        : `${name} is past what one call may keep`;
    case 'no-room':
      return `the disk has no room to keep ${name}`;
    case 'unreadable':
      return `${name} cannot be read (${notKept.code})`;
    case 'still-changing':
      return `${name} is still being written`;
    case 'placeholder':
      return `${name} is only in the cloud`;
    case 'shredded':
      return `no copy is kept of ${name}, since it is shredded`;
    case 'setting':
      return `no copy is kept of ${name}, since undo is set to ${undo}`;
    default:
      return `${name} could not be copied in time`;
  }
}

/** For a card. It has no full stop at its end. */
export function notKeptInWords(
  { first, count: all, kept }: NonNullable<FirstFinding['notKept']>,
  settings: Settings,
  caller: Caller,
): string {
  // One file is named for each reason, but every file that is too large is named, with its size.
  const isNews = ({ notKept: { reason } }: LeftOut, at: number): boolean =>
    reason === 'too-large' || first.findIndex(({ notKept }) => notKept.reason === reason) === at;
  const named = first.filter(isNews).map((file) => leftOutInWords(file, settings, caller));
  const more = all - named.length;
  const others = kept === 1 ? 'The other file' : `The other ${count(kept, 'file')}`;
  return [
    inList(named),
    ...(more ? [`${count(more, 'more file')} ${more === 1 ? 'has' : 'have'} no copy either`] : []),
    ...(kept ? [`${others} can be undone`] : []),
  ].join('. ');
}

/** `command` is how the person starts a scar command. */
export function newsInWords(news: News, { undo_limits: { total_mb, free_mb } }: Settings, command: string): string {
  const more = `To keep more: ${command} set undo_limits.total_mb ${Math.ceil(2 * total_mb)}`;
  if (news.kind === 'evicted') {
    const { label, id } = news.step;
    return `scar's store is full, so some of what ${cut(label, 80)} took (${id}) can no longer be put back. ${more}`;
  }
  const root = oneLine(news.root);
  if (news.reason === 'too-many') {
    return `${root} has more than ${count(MAX_NAMES, 'file')} and folders. scar follows those nearest its top, and cannot undo a change to the others.`;
  }
  if (news.reason === 'disk-full') {
    return `The disk has less than ${free_mb} MB free, so scar is keeping no new versions of the files in ${root}.`;
  }
  return `scar cannot keep all the files in ${root}: they are more than half of its ${total_mb} MB. It keeps first what git cannot give back. ${more}`;
}

export function outOfReachInWords({ where, label }: OutOfReach): string {
  return where === 'remote'
    ? `scar kept no copy of what ${cut(label, 80)} removed, because it was on another machine.`
    : `scar could not tell which folder ${cut(label, 80)} deletes. If it was outside the project, there is no copy.`;
}
