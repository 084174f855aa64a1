import { basename } from 'node:path';
import { DateTime } from 'luxon';
import { Recent } from '../../common/recent.js';
import { keyOf } from '../../engine/shapes/match.js';
import type { Scar } from './scar.js';

/** A ledger can be replaced by one with the same ids, so whatever belongs to a scar names it by more than its id. */
export function identityOf({ id, source, recordedAt, match }: Scar): string {
  if (source.kind === 'file') return `file ${source.file} ${keyOf(match)}`;
  return `${source.kind === 'profile' ? `profile ${source.home} ${source.id}` : id} ${recordedAt} ${keyOf(match)}`;
}

/** `.scar.yaml:4`. A rule that still holds after it has left its file has no line. */
export function placeInFile({ file, line }: { file: string; line: number }): string {
  return line ? `${basename(file)}:${line}` : `${basename(file)} (earlier version)`;
}

/** `scar #3`, or where a scar is kept that has no number here. */
export function nameOf({ id, source }: Scar): string {
  if (source.kind === 'file') return `scar's rule at ${placeInFile(source)}`;
  return source.kind === 'profile' ? `scar #${source.id} of ${source.home}` : `scar #${id}`;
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
  profile: 'you added it in that profile',
};

export function receipt(scar: Scar): string {
  const { source, recordedAt } = scar;
  if (source.kind === 'file') return nameOf(scar);
  const card = source.kind === 'card' ? source : undefined;
  const origin = card?.byGuest ? 'somebody pressed deny' : ORIGINS[source.kind];
  const where = card?.host ? ` in ${card.host}` : '';
  const turn = card?.turnOf ? `, in the turn of ${card.turnOf}` : '';
  return `${nameOf(scar)}, ${asStored(recordedAt)}, ${origin}${where}${turn}`;
}
