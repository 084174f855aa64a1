import type { Caller } from '../../engine/caller.js';
import { chatOf } from '../../state/chats.js';
import type { OpenCall } from '../../state/open-calls.js';
import { storedDraftOf } from '../../state/scars/stored.js';
import { policyFor } from '../decision.js';
import { heal } from '../heal.js';
import { noteInHistory } from '../history.js';
import { notePrinted } from '../keeping.js';
import { checkRulesAfter } from '../rules-files/notices.js';
import { quietly, type Services } from '../services.js';
import { draftInWords } from '../wording.js';
import type { Finish } from './events.js';
import { partsOf } from './parts.js';

/** A person needs at least this long to read a card and answer it. */
export const REFLEX_MS = 300;

export const NOT_RUN: Finish = { ran: false, exitCode: null, output: '' };

export function releaseDenied({ sidecar, home }: Services, caller: Caller, keys: string[]): void {
  sidecar.changeChat(home, chatOf(caller), { denied: Object.fromEntries(keys.map((work) => [work, null])) });
}

/**
 * A call's card has been answered with a Yes, so the call starts only now. Only the owner's Yes can end a fresh scar.
 */
export function approve(services: Services, open: OpenCall, at: number, isPersons = true): void {
  const {
    call: { caller },
    question,
    denials = [],
  } = open;
  if (isPersons && caller.present) {
    releaseDenied(services, caller, denials);
    if (!caller.outsider) heal(services, caller, question?.healings ?? []);
  }
  Object.assign(open, { card: undefined, cardClosedAt: at });
}

export async function afterCall(services: Services, open: OpenCall, finish: Finish): Promise<void> {
  const { home, sidecar, workers, deadline } = services;
  const { id, call, card, before, ranEntry, destroys } = open;
  const { ran, exitCode, output } = finish;
  const chat = chatOf(call.caller);
  home.openCalls.take(id);
  home.passes.endCode(chat, id);
  if (ran) await quietly(services, notePrinted(services, open, output));
  const followed = partsOf(services).finishCall?.(services, id, finish, { ...open });
  // A call that ran was approved, whether or not the host said so.
  if (ran && card) approve(services, open, Date.now());
  if (!ran && ranEntry) sidecar.quietly('mend the history', () => home.history.mend(ranEntry));
  if (ran && destroys) {
    const shown = destroys.drafts.map((draft) => draftInWords(services.settings, draft)).join('; ');
    noteInHistory(services, call.caller, 'ran', shown, undefined, {
      ...destroys,
      drafts: destroys.drafts.map(storedDraftOf),
    });
  }
  if (ran) await checkRulesAfter(services, open);
  await followed;
  if (!before) return;

  const input = { before, ending: { ran, exitCode } };
  const policy = policyFor(services, call.caller);
  const changes = await workers.run({ task: 'finish', input, policy, characters: 0, deadline });
  if (changes) sidecar.changeChat(home, chat, changes);
}
