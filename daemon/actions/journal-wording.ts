import type { Settings } from '../../proto/settings.js';
import { count, cut, oneLine } from '../common/text.js';
import type { News } from '../journal/journal.js';
import { MAX_NAMES } from '../journal/survey.js';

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
