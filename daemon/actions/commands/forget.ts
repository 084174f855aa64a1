import { randomUUID } from 'node:crypto';
import { done, inWords, Refusal, type Outcome, type Success } from '../../../proto/outcome.js';
import { distinctBy } from '../../common/lists.js';
import { cut } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { describe } from '../../engine/shapes/match.js';
import { asStored, identityOf } from '../../state/scars/receipt.js';
import type { StoredScar } from '../../state/scars/scar.js';
import { ALLOW, type Reply } from '../flow/events.js';
import { noteInHistory } from '../history.js';
import { lastIdIn } from '../keep.js';
import { forgetInFile } from '../rules-files/commands.js';
import { requireOwner, requirePerson, type Services } from '../services.js';
import { withReceipt } from '../wording.js';
import { scarNamed } from './amend.js';
import { repliesAt } from './reach.js';

/** A card in a terminal of 100 columns by 24 rows. */
const CARD = { lines: 7, columns: 63 };

export function forget(services: Services, caller: Caller, scar: StoredScar): Outcome {
  const { sidecar, home, settings } = services;
  home.scars.remove(scar, lastIdIn(services));
  for (const each of [home, ...home.otherProfiles()]) sidecar.keepWatch(each, settings);
  noteInHistory(services, caller, 'forgotten', scar.preview, scar);
  const message = repliesAt(settings).forgotten(settings, caller, scar);
  return done('forgotten', message, { forgotten: withReceipt(scar) });
}

/** Takes several ids, or `last`. If one is wrong, none is forgotten. */
export async function forgetNamed(services: Services, caller: Caller, text: string): Promise<Outcome> {
  const words = text.split(/[\s,]+/).filter(Boolean);
  let scars: StoredScar[];
  try {
    scars = distinctBy(
      words.map((word) => scarNamed(services.home, word)),
      identityOf,
    );
  } catch (error) {
    const namesNoScar = error instanceof Refusal && error.outcome.error_type !== 'ledger_unreadable';
    const inFile = namesNoScar ? await forgetInFile(services, caller, text) : undefined;
    if (inFile) return inFile;
    throw error;
  }
  const outcomes = scars.map((scar) => forget(services, caller, scar));
  return { ...done('forgotten', ''), ...outcomes[0], message: outcomes.map(inWords).join('\n') } as Success;
}

/** Whoever is present answers the card, so only the owner's own chat is shown one. */
function requireFitToForget({ settings }: Services, caller: Caller, id: number): void {
  requirePerson(caller, `scar forget ${id}`);
  if (settings.reach === 'classic') {
    if (settings.trusted_users.length && !caller.listed) requireOwner(caller, `scar forget ${id}`);
    return;
  }
  const command = `${caller.scarCommand} forget ${id}`;
  if (!caller.owner) {
    throw new Refusal('not_owner', 'Only the owner may forget a scar.', `In their own chat they can type: ${command}`);
  }
  if (!caller.seesCards) {
    throw new Refusal('not_approved', 'No card would be shown in this chat.', `To forget it, type: ${command}`);
  }
}

/** The tool is not told the id of its call, so that is named by its scar. */
export const forgetCallId = (id: number): string => `forget ${id}`;

/** The hook's half of scar_forget: puts the question on a card, under a key that no "always" can match again. */
export function askToForget(services: Services, call: Call, id: number): Reply {
  const { scars, openCalls } = services.home;
  try {
    requireFitToForget(services, call.caller, id);
    // With nothing to ask about, the tool itself says what is wrong.
    const scar = scars.view().scars.find((each) => each.id === id);
    if (!scar) return ALLOW;
    const message = questionFor(scar);
    const question = {
      key: `scar:forget:${id}:${randomUUID()}`,
      healings: [],
      forgets: identityOf(scar),
    };
    openCalls.add({ id: forgetCallId(id), call, agent: '', question, letThroughAt: Date.now() });
    return { verdict: 'ask', message, cardKey: question.key, wantsFinish: true };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const why = inWords(error.outcome);
    const notice = services.settings.reach === 'deep' ? `scar #${id} stays. ${why}` : undefined;
    return { verdict: 'block', message: `BLOCKED by scar: the scar stays. ${why}`, notice };
  }
}

/** The tool's half: removes the scar that its own question named, once. */
export function forgetAsAsked(services: Services, caller: Caller, id: number): Outcome {
  requireFitToForget(services, caller, id);
  const scar = services.home.scars.find(id);
  const asked = services.home.openCalls.take(forgetCallId(id));
  const askedIn = asked?.call.caller.chat;
  const sameChat = !caller.chat || !askedIn || askedIn === caller.chat;
  const inTime = asked && Date.now() - asked.letThroughAt <= services.settings.ask_seconds * 1000;
  if (inTime && sameChat && asked.question?.forgets === identityOf(scar)) return forget(services, caller, scar);
  throw new Refusal(
    'not_approved',
    `Scar #${id} stays: no open question to the person names it.`,
    `Ask the person, who can type /scar forget ${id}.`,
  );
}

function questionFor(scar: StoredScar): string {
  const { match } = scar;
  const hasTokens = match.kind === 'shape' && !match.derived && match.host === undefined;
  const shape = hasTokens ? `Tokens: ${match.tokens.join(', ')}` : `Shape: ${cut(describe(match, []), 80)}`;
  const ask = (shown: string): string =>
    `Forget scar #${scar.id}, kept ${asStored(scar.recordedAt)}? ${shape}. Denied: ${shown} If you allow this, the shape is no longer stopped.`;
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
