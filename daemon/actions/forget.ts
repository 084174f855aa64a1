import { randomUUID } from 'node:crypto';
import type { Scar } from '../../proto/ledger.js';
import { done, inWords, Refusal, type Outcome } from '../../proto/outcome.js';
import { tools } from '../../proto/tools.js';
import { cut } from '../common/text.js';
import { describe } from '../engine/shapes/pattern.js';
import { asStored, identityOf, receipt } from '../state/scars/receipt.js';
import { requireOwner, requirePerson, type Arguments, type Asking } from './asking.js';
import { noteInHistory } from './history.js';
import { ALLOW, type Decision } from './hook.js';
import { lastIdIn } from './keep.js';
import { shapeInWords, withReceipt } from './wording.js';

/** A card in a terminal of 100 columns by 24 rows. */
const CARD = { lines: 7, columns: 63 };

export function forget(asking: Asking, scar: Scar): Outcome {
  const { sidecar, home, settings } = asking;
  const last_id = lastIdIn(asking);
  const noted = { ...scar, note: home.notes.current().scars[identityOf(scar)] };
  home.ledger.replace(scar.id);
  home.notes.keep({ last_id, scars: home.notesWith([]) });
  sidecar.keepWatch(home, settings);
  noteInHistory(asking, 'forgotten', scar.preview, scar);
  const message = `Forgot ${receipt(noted)}. It no longer stops ${shapeInWords(asking, scar)}.`;
  return done('forgotten', message, { forgotten: withReceipt(noted) });
}

/** Whoever is present answers the card, so once the owner has said who is trusted, nobody else is shown one. */
function requireFitToForget({ who, settings }: Asking): void {
  requirePerson(who, 'scar forget <id>');
  if (settings.trusted_users.length && !who.listed) requireOwner(who, 'scar forget <id>');
}

/** The hook's half of scar_forget: puts the question on a card, under a rule key that no "always" can match again. */
export function askToForget(asking: Asking, args: Arguments): Decision {
  const { ledger, questions } = asking.home;
  const id = tools.scar_forget.parameters.safeParse({ id: Number(args.id) }).data?.id;
  try {
    requireFitToForget(asking);
    // With nothing to ask about, the tool itself says what is wrong.
    const scar = ledger.view().scars.find((each) => each.id === id);
    if (!scar) return ALLOW;
    const ruleKey = `scar:forget:${scar.id}:${randomUUID()}`;
    const message = questionFor(scar);
    questions.set(scar.id, { scar: identityOf(scar), chat: asking.chat, ruleKey, askedAt: Date.now() });
    return { verdict: 'ask', message, ruleKey, wantsFinish: true };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...ALLOW, verdict: 'block', message: `BLOCKED by scar: the scar stays. ${inWords(error.outcome)}` };
  }
}

/** The tool's half: removes the scar that its own question named, once. */
export function forgetAsAsked(asking: Asking, id: number): Outcome {
  requireFitToForget(asking);
  const scar = asking.home.ledger.find(id);
  const question = asking.home.questions.take(id);
  const sameChat = !asking.chat || !question?.chat || question.chat === asking.chat;
  const inTime = question && Date.now() - question.askedAt <= asking.settings.ask_seconds * 1000;
  if (inTime && sameChat && question.scar === identityOf(scar)) return forget(asking, scar);
  throw new Refusal(
    'not_approved',
    `Scar #${id} stays: no open question to the person names it.`,
    `Ask the person, who can type /scar forget ${id}.`,
  );
}

function questionFor(scar: Scar): string {
  const hasTokens = !scar.derived && scar.host === undefined;
  const shape = hasTokens ? `Tokens: ${scar.danger_tokens.join(', ')}` : `Shape: ${cut(describe(scar, []), 80)}`;
  const ask = (shown: string): string =>
    `Forget scar #${scar.id}, kept ${asStored(scar.recorded_at)}? ${shape}. Denied: ${shown} If you allow this, the shape is no longer stopped.`;
  for (let length = CARD.lines * CARD.columns; length > 0; length -= 10) {
    const question = ask(`"${cut(scar.preview, length)}".`);
    if (linesOnCard(question) <= CARD.lines) return question;
  }
  throw new Refusal(
    'shape_invalid',
    'The question does not fit on the card.',
    `The person can type /scar forget ${scar.id}.`,
  );
}

/** An upper bound: a long word is moved to a new line before it is broken, and past Latin every character counts double. */
function linesOnCard(text: string): number {
  let lines = 1;
  let used = -1;
  for (const word of text.split(' ')) {
    const width = word.replace(/[\u1100-\uFFFF]/g, '..').length;
    if (used + 1 + width <= CARD.columns) {
      used += 1 + width;
    } else {
      lines += Math.ceil(width / CARD.columns);
      used = width % CARD.columns || CARD.columns;
    }
  }
  return lines;
}
