import type { Settings } from '../../../proto/settings.js';
import { count } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { Services } from '../services.js';

/** What is kept, as a sentence. */
export function keepingInWords({ reach, undo, undo_limits: { days } }: Settings): string {
  if (reach === 'classic' || undo === 'off') return 'No copies of deleted files are kept.';
  if (undo === 'all') return `What agents change or delete is kept for ${count(days, 'day')}.`;
  return `Your deleted files are not kept. An agent's own are, for ${count(days, 'day')}, when a scar lets it delete them.`;
}

/** Lines to add to a reply that has nothing to offer. */
export function keepingHint({ settings }: Services, { scarCommand }: Caller): string {
  if (settings.reach === 'classic') return `\n${keepingInWords(settings)}`;
  if (settings.undo === 'all') return '';
  return `\n${keepingInWords(settings)}\nTo keep all that agents change or delete: ${scarCommand} set undo all`;
}
