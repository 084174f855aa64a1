import { cut } from '../common/text.js';
import type { Call } from '../engine/call.js';
import type { Finding } from '../guards/finding.js';
import { chatOf } from '../state/chats.js';
import type { Copying, OpenCall } from '../state/open-calls.js';
import type { Report } from '../guards/report.js';
import { charactersIn, inItsTurn, policyFor } from './decision.js';
import type { Finish } from './flow/events.js';
import { leaveNotice } from './flow/notices.js';
import type { Services } from './services.js';

// Whether what a call names would fit the bounds of a copy. The journal makes the copy itself.

export interface Copied {
  /** The findings that stand for want of a copy. */
  findings: Finding[];
  copying?: Copying;
}

/** Without `runs`, it only says what would happen. */
export async function copyBefore(services: Services, call: Call, report: Report, runs: boolean): Promise<Copied> {
  const { sidecar, settings, workers, deadline } = services;
  const { copy: need, preview } = report;
  const copying =
    runs && need?.outOfReach ? { preview, goesOn: need.goesOn, uncopied: { why: need.outOfReach } } : undefined;
  if (!need || (!need.ifLostForGood.length && !need.ifNotCopied.length)) return { findings: [], copying };

  const draft = sidecar.quietly('start a copy', () => sidecar.copies.startDraft(settings.undo_limits));
  if (draft) sidecar.copies.endDraft(draft);
  const job = {
    task: 'copy',
    input: { call: inItsTurn(services, call), room: draft?.room ?? 0 },
    policy: policyFor(services, call.caller),
    characters: charactersIn(call),
    deadline,
  } as const;
  const result = await workers
    .run(job)
    .catch((error: Error) => sidecar.log.warn({ error: error.name }, 'a copy failed'));
  return {
    findings: [...(!result || result.uncopied ? need.ifLostForGood : []), ...(result?.isWhole ? [] : need.ifNotCopied)],
    copying,
  };
}

export function dropCopy({ sidecar }: Pick<Services, 'sidecar'>, id?: string): void {
  if (id) sidecar.quietly('drop a copy', () => sidecar.copies.remove(id));
}

/** The journal cannot see what a call deletes on another machine. */
export async function copyAfter(services: Services, { call, copying }: OpenCall, finish: Finish): Promise<void> {
  if (!copying?.uncopied || !finish.ran || finish.exitCode) return;
  const text = `scar kept no copy of what ${cut(copying.preview, 80)} removed, because ${copying.uncopied.why}.`;
  leaveNotice(services, { host: call.caller.hostName, chat: chatOf(call.caller), text });
}
