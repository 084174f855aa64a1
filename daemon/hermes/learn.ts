import type { Scar } from '../../proto/ledger.js';
import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { oneLine } from '../common/text.js';
import { inZone, secondsIn, stamp } from '../common/time.js';
import { terminalScar } from '../scars/ledger-format.js';
import type { Added, NewScar } from '../scars/ledger.js';
import { asStored, receipt } from '../scars/match.js';
import type { Call } from './call.js';
import { noteInHistory } from './history.js';
import type { Asking } from './sidecar.js';

export const isBareRm = (tokens: string[]): boolean => tokens.join() === 'rm';

/** The token sets that denying a call would keep. A bare rm stops every rm, so it counts only when it stands alone. */
export function denialOf({ settings, shaper }: Asking, call: Call): string[][] {
  const { invocations } = call.read(settings.reach);
  const all = invocations.flatMap((invocation) => shaper.shapesOf(invocation)).map(({ tokens }) => tokens);
  const distinct = [...new Map(all.map((tokens) => [tokens.join(), tokens])).values()];
  return distinct.length > 1 ? distinct.filter((tokens) => !isBareRm(tokens)) : distinct;
}

export function keep(asking: Asking, denial: string[][], command: string, source?: Scar['source']): Added {
  const { lifetime } = asking.settings;
  const now = inZone(asking.caller.utc_offset);
  const expires_at = lifetime ? stamp(now.plus({ seconds: secondsIn(lifetime) })) : undefined;
  return store(
    asking,
    denial.map((tokens) => ({ ...terminalScar(tokens, command, stamp(now)), source, expires_at })),
  );
}

export function store(asking: Asking, drafts: NewScar[]): Added {
  const { home, settings, sidecar } = asking;
  const added = home.ledger.add(drafts, settings.max_scars);
  sidecar.noteServed(home);
  for (const scar of added.kept) noteInHistory(asking, 'kept', scar.preview, scar);
  if (added.refused) noteInHistory(asking, 'not kept', `the ledger is full: ${drafts.at(-1)?.preview ?? ''}`);
  return added;
}

export function ledgerFull({ settings, home }: Asking, details: object = {}): Refusal {
  const error = `The ledger ${home.ledger.path} is full (max_scars is ${settings.max_scars}), so a scar was not kept.`;
  return new Refusal('ledger_full', error, 'Forget a scar, or raise max_scars.', details);
}

export function unsavedWarning({ home: { ledger } }: Asking): string {
  if (!ledger.unsavedCount) return '';
  return `${ledger.writeProblem} A deny is not stored yet: it is enforced from memory, and will be written when that is possible.`;
}

/** Throws unless all that was added is on disk. */
export function requireStored(asking: Asking, { refused, kept }: Added): void {
  const warning = unsavedWarning(asking);
  if (warning) throw new Refusal('ledger_unwritable', warning, 'Free some space or mend the folder.');
  if (refused) throw ledgerFull(asking, { kept: kept.map(withReceipt) });
}

/** What keeps a scar from being absolute, to follow a sentence about it. */
export function caveatsOf({ exceptions, expires_at }: Scar): string {
  const places = exceptions ? `, except in ${exceptions.map(oneLine).join(', ')}` : '';
  return places + (expires_at ? `, until ${asStored(expires_at)}` : '');
}

export function withReceipt(scar: Scar): Scar & { receipt: string } {
  return { ...scar, receipt: receipt(scar) };
}

/** A deny given in words: `/scar deny`, `scar deny` or the scar_deny tool. */
export function denyInWords(asking: Asking, call: Call, shown: string, source: Scar['source']): Outcome {
  asking.home.ledger.readable();
  const denial = denialOf(asking, call);
  if (!denial.length) {
    throw new Refusal(
      'shape_invalid',
      'That command has no danger tokens, so there is no shape to keep.',
      'Give an example of the destructive command.',
    );
  }
  if (denial.every(isBareRm)) {
    throw new Refusal(
      'shape_invalid',
      'A bare rm is not a shape: it would stop every rm.',
      'Give the flags that matter, as in rm -rf.',
    );
  }
  const added = keep(asking, denial, shown, source);
  requireStored(asking, added);
  const line = (verb: string) => (scar: Scar) =>
    `${verb} ${receipt(scar)}: ${asking.shaper.describe(scar.danger_tokens)}${caveatsOf(scar)}: ${scar.preview}`;
  const message = [...added.kept.map(line('Kept')), ...added.existing.map(line('Already kept as'))].join('\n');
  const scars = [...added.kept, ...added.existing].map(withReceipt);
  return done(added.kept.length ? 'kept' : 'exists', message, { scar: scars[0], scars });
}
