import { DateTime } from 'luxon';
import type { Scar } from '../../../proto/ledger.js';
import type { ScarNote } from '../../../proto/notes.js';
import { Recent } from '../../common/recent.js';
import { keyOf } from '../../engine/shapes/pattern.js';

/** A ledger can be replaced by one with the same ids, so whatever belongs to a scar names it by more than its id. */
export function identityOf(scar: Scar): string {
  return `${scar.id} ${scar.recorded_at} ${keyOf(scar)}`;
}

const formatted = new Recent<string, string>(200);

/** A stored time in its own offset: `Friday 2026-11-06 17:04 +09:00`. */
export function asStored(time: string): string {
  const parsed = (): DateTime => DateTime.fromISO(time, { setZone: true, locale: 'en-US' });
  return formatted.get(time) ?? formatted.set(time, parsed().toFormat('cccc yyyy-MM-dd HH:mm ZZ'));
}

const ORIGINS = {
  card: 'you pressed deny',
  typed: 'you added it by command',
  agent: 'the agent kept it at your word',
  imported: 'you imported it',
};

export function receipt(scar: Scar & { note?: ScarNote }): string {
  const { denied_in, turn_of, by_guest } = scar.note ?? {};
  const where = denied_in ? ` in ${denied_in}` : '';
  const origin = by_guest ? 'somebody pressed deny' : ORIGINS[scar.source ?? 'card'];
  const turn = turn_of ? `, in the turn of ${turn_of}` : '';
  return `scar #${scar.id}, ${asStored(scar.recorded_at)}, ${origin}${where}${turn}`;
}
