import type { Settings } from '../../proto/settings.js';
import { preview } from '../common/redact.js';
import type { Caller } from '../engine/caller.js';
import { inPlainWords, isOnFiles } from '../engine/shapes/match.js';
import type { Cause, Liftable } from '../guards/finding.js';
import { receipt } from '../state/scars/receipt.js';
import { guardsOnlyPlaces, type Scar } from '../state/scars/scar.js';
import { rowOf } from '../state/scars/stored.js';

// Outside the owner's own chat a scar shows its shape and its receipt, but not its preview, places or reason.

/** What a scar does, such as `blocks rm -rf`. */
export function stopsForOutsider({ families }: Settings, scar: Scar): string {
  const { match } = scar;
  const verb = scar.action === 'ask' ? 'asks before' : 'blocks';
  if (isOnFiles(match))
    return `${verb} ${match.stops === 'reading' ? 'reading a hidden' : 'changes to a protected'} file or folder`;
  if (guardsOnlyPlaces(scar)) return `${verb} harm to some places`;
  // The further words of a typed rule name its targets.
  const namesTargets =
    match.kind === 'words' && (match.operands.length > 0 || match.options.some((option) => option.includes('=')));
  if (!namesTargets) return `${verb} ${preview(inPlainWords(match, families))}`;
  return `${verb} some uses of ${preview([match.program, ...match.subcommands].join(' '))}`;
}

/** A scar as the result of a command or tool carries it. */
export function rowForOutsider(scar: Scar): object {
  const { decision, recorded_at, tool, arg_keys, danger_tokens } = rowOf(scar);
  return { id: scar.id, decision, recorded_at, tool, arg_keys, danger_tokens, receipt: receipt(scar) };
}

/** A wildcard or a folder can reach a place that the call does not name, so an outsider is not told the target. */
export function causeFor({ outsider }: Caller, { cause }: Liftable): Cause {
  return outsider ? { ...cause, target: undefined } : cause;
}

/** For the chat and the model, after a Deny. */
export function keptForOutsider(settings: Settings, { scarCommand }: Caller, scar: Scar): string {
  return `scar #${scar.id} kept from this Deny: it ${stopsForOutsider(settings, scar)}.\nThe owner can undo that in their own chat: ${scarCommand} forget ${scar.id}`;
}
