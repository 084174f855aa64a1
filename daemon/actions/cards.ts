import { randomUUID } from 'node:crypto';
import type { Request } from '../engine/request.js';
import { isLiftable, isScarFinding, type Finding } from '../guards/finding.js';
import type { ApprovalOutcome } from '../state/approval-log.js';
import type { Taught } from '../state/home.js';
import { chatOf, type Asking } from './asking.js';
import { noteInAudit, noteInHistory } from './history.js';
import { learnFromDeny, NOTHING_TAUGHT } from './learn.js';
import { cardMessage } from './messages.js';
import type { Ruling } from './ruling.js';

// The cards that scar itself asks a host to show.

/** Each has a fresh rule key, so that "always" on it covers no later call. The memory shield's keeps its own. */
export function openCard(
  asking: Asking,
  request: Request,
  { findings, preview }: Ruling,
  verdict: Finding,
): { message: string; ruleKey: string } {
  if (!isLiftable(verdict)) return { message: verdict.message, ruleKey: verdict.ruleKey ?? '' };
  const ruleKey = `scar:${verdict.guard}:${randomUUID()}`;
  const works = findings.flatMap((finding) => (finding.guard === 'denied' ? finding.works : []));
  const guard = findings.some((finding) => finding.guard === 'first') ? 'first' : verdict.guard;
  asking.home.cards.set(ruleKey, { guard, chat: chatOf(asking), request, works });
  if (verdict.guard !== 'first')
    noteInHistory(asking, 'asked', preview, isScarFinding(verdict) ? verdict.scar : undefined);
  return { message: cardMessage(asking, verdict, preview), ruleKey };
}

/** Takes the answer to a card. Undefined unless one of the guards on commands asked for it. */
export async function closeCard(
  asking: Asking,
  ruleKey: string,
  outcome: ApprovalOutcome,
  deniedByPerson: boolean,
): Promise<Taught | undefined> {
  noteShieldAnswer(asking, ruleKey, outcome);
  if (outcome !== 'approved') withdrawQuestion(asking, ruleKey);
  if (!/^scar:(scar|place|denied|first):/.test(ruleKey)) return undefined;
  const card = asking.home.cards.take(ruleKey);
  if (card && outcome === 'approved') releaseDenied(asking, card.chat, card.works);
  // The other cards only repeat what the person has already taught.
  if (card?.guard !== 'first' || !deniedByPerson) return NOTHING_TAUGHT;
  return learnFromDeny({ ...asking, chat: card.chat }, card.request, { bareRm: 'shape' });
}

export function releaseDenied({ sidecar, home }: Asking, chat: string, works: string[]): void {
  sidecar.changeChat(home, chat, { denied: Object.fromEntries(works.map((work) => [work, null])) });
}

function noteShieldAnswer(asking: Asking, ruleKey: string, outcome: ApprovalOutcome): void {
  const [plugin, target, denied] = ruleKey.split(':');
  if (plugin !== 'memory-shield' || !target || !denied || !asking.settings.memory_shield.enabled) return;
  noteInAudit(asking, { outcome, target, denied: denied.split('-'), tool: '', excerpt: 'on the card' });
}

function withdrawQuestion({ home: { questions } }: Asking, ruleKey: string): void {
  const id = Number(ruleKey.split(':')[2]);
  if (questions.get(id)?.ruleKey === ruleKey) questions.take(id);
}
