import { inWords } from '../../proto/outcome.js';
import type { Settings } from '../../proto/settings.js';
import { preview } from '../common/redact.js';
import type { Call } from '../engine/call.js';
import type { Caller } from '../engine/caller.js';
import { isBareRm, keyOf } from '../engine/shapes/match.js';
import { placeDrafts, type Lesson } from '../guards/lesson.js';
import { chatOf } from '../state/chats.js';
import { identityOf } from '../state/scars/receipt.js';
import { isFresh, isNarrowed, type ScarDraft, MAX_REASON } from '../state/scars/scar.js';
import { matchIn, storedDraftOf } from '../state/scars/stored.js';
import { charactersIn, inItsTurn, policyFor } from './decision.js';
import { noteInHistory } from './history.js';
import { keepNo, ledgerFull, type KeptNo } from './keep.js';
import { logOf } from './log.js';
import { announcement, noteOnKept } from './messages/after-no.js';
import { LIMITS, noInWords } from './messages/reasons.js';
import { keptForOutsider } from './outsiders.js';
import type { Services } from './services.js';

/** What a No taught, in words. */
export interface Taught {
  /** For the denied call's result, which the model reads. */
  note: string;
  /** One line for the person. */
  notice: string;
  /** For the host's log. */
  warning: string;
  /** Some scar has the call's shape now. */
  kept: boolean;
  /** The ids of the scars that the notice announces. */
  scars: number[];
}

export const NOTHING_TAUGHT: Taught = { note: '', notice: '', warning: '', kept: false, scars: [] };

/**
 * How long a No may take to read. That can outlast its request, since a shim sends it again and then gets the same
 * answer.
 */
const STUDY_MS = 4000;
/** Without the disk nothing can hang, so only a busy machine could make the reading late. */
const STUDY_WITHOUT_DISK_MS = 60_000;

export async function lessonOf(services: Services, call: Call, typed: boolean): Promise<Lesson> {
  const study = (subject: Call, ms: number): Promise<Lesson | undefined> =>
    services.workers.run({
      task: 'study',
      input: { call: inItsTurn(services, subject), typed },
      policy: policyFor(services, call.caller),
      characters: charactersIn(subject),
      deadline: Date.now() + ms,
    });
  // If a path in the call does not answer, its shape can still be read without the disk.
  const lesson = (await study(call, STUDY_MS)) ?? (await study({ ...call, remote: true }, STUDY_WITHOUT_DISK_MS));
  return (
    lesson ?? {
      drafts: [],
      denials: {},
      rules: [],
      projects: [call.workspace],
      preview: call.tool,
      limit: 'late',
    }
  );
}

/**
 * A scar on bare rm would stop every rm, so each host says what a No to one may store: the shape, only the place, or
 * nothing.
 */
export type BareRm = 'shape' | 'place' | 'nothing';

function withBareRm(drafts: ScarDraft[], bareRm: BareRm): ScarDraft[] {
  return drafts.flatMap((draft) => {
    if (!isBareRm(draft.match) || bareRm === 'shape') return draft;
    return bareRm === 'place' ? placeDrafts(draft) : [];
  });
}

/** What came with a No. */
export interface No {
  bareRm: BareRm;
  /** The host has shown that a person gave the No, and scar has not just inferred it. */
  isProven: boolean;
  comment?: string;
  /** The identities of the fresh scars that raised the card. */
  askedBy?: string[];
}

/** What a No counts as. A first No only leads to a question, so it needs no proof that a person gave it. */
function kindOf(
  { reach, first_no }: Settings,
  { firstNoBlocks }: Caller,
  { isProven }: No,
): 'no' | 'first no' | undefined {
  if (reach === 'classic') return isProven ? 'no' : undefined;
  const blocks = first_no === 'auto' ? firstNoBlocks : first_no === 'block';
  return blocks && isProven ? 'no' : 'first no';
}

/** After a No to `mv photos /tmp` on the card of the scar that guards `photos`, `deny last` means that scar. */
function scarsThatAsked({ home }: Services, { askedBy = [] }: No): ScarDraft[] {
  return home.scars.view().scars.filter((scar) => askedBy.includes(identityOf(scar)) && !isNarrowed(scar));
}

/** A person said No on a card. */
export async function learnFromNo(services: Services, call: Call, no: No): Promise<Taught> {
  const { caller } = call;
  const { settings, home } = services;
  const by = kindOf(settings, caller, no);
  if (!settings.record || !by) return NOTHING_TAUGHT;
  const lesson = await lessonOf(services, call, false);
  const drafts = withBareRm(lesson.drafts, by === 'first no' && no.bareRm === 'shape' ? 'place' : no.bareRm);
  // Agents are told a comment as the owner's reason, and in a group anybody may have written it.
  const comment = no.comment?.trim() && !caller.outsider ? preview(no.comment, MAX_REASON) : undefined;
  const forDenyLast = [drafts, scarsThatAsked(services, no), lesson.rules].find(({ length }) => length) ?? [];
  const history =
    settings.reach === 'deep'
      ? { project: lesson.projects[0], drafts: forDenyLast.map(storedDraftOf), comment }
      : undefined;
  const keeping = {
    isFirst: by === 'first no',
    projects: lesson.projects,
    preview: lesson.preview,
    reason: comment,
    history,
  };
  const earlier = home.history.latestNo;
  const taught = drafts.length ? keepScars(services, caller, drafts, keeping) : keepForChat(services, caller, lesson);
  // A new scar has a history row of its own, so the No needs no second one.
  if (history && home.history.latestNo === earlier)
    noteInHistory(services, caller, 'refused', lesson.preview, undefined, history);
  home.liveChats.touch(chatOf(caller)).lastNo = history && home.history.latestNo;
  if (!lesson.limit) return taught;
  noteInHistory(services, caller, 'not kept', `the call ${LIMITS[lesson.limit]}: ${lesson.preview}`);
  const part = `${drafts.length ? 'Part of this' : 'This'} ${noInWords(settings, caller)}`;
  const warning = `${part} was not kept as a scar, because the call ${LIMITS[lesson.limit]}. \`${caller.scarCommand} deny <command>\` keeps one.`;
  const after = (text: string): string => `${text}\n${warning}`.trim();
  return { ...taught, note: after(taught.note), notice: after(taught.notice), warning: after(taught.warning) };
}

const COMMENT_SECONDS = 60;

/** For a host that gives the person's words only after their No. */
export function learnComment({ home, sidecar }: Services, caller: Caller, text: string): void {
  const chat = home.liveChats.touch(chatOf(caller));
  const no = chat.lastNo;
  chat.lastNo = undefined;
  if (!no || !text.trim() || caller.outsider || Date.now() / 1000 - no.ts > COMMENT_SECONDS) return;
  const reason = preview(text, MAX_REASON);
  const keys = (no.drafts ?? []).map(({ pattern }) => keyOf(matchIn(pattern)));
  const latest = home.notes.current().latest?.slice(-keys.length) ?? [];
  const scars = home.scars.view().scars.filter(({ id, match }) => latest.includes(id) && keys.includes(keyOf(match)));
  for (const scar of scars) if (isFresh(scar) || !scar.reason) home.scars.extend(scar, { ...scar, reason });
  sidecar.quietly('mend the history', () => home.history.mend(no, { ...no, comment: reason }));
}

function keepScars(services: Services, caller: Caller, drafts: ScarDraft[], keeping: KeptNo): Taught {
  const { settings } = services;
  const { kept, existing, widened, refused } = keepNo(services, caller, drafts, keeping);
  logOf(services).info({ verdict: 'denied', scars: kept.map(({ id }) => id) }, 'card');
  const warning = refused ? inWords(ledgerFull(services).outcome) : '';
  const noteOn = caller.outsider ? keptForOutsider : noteOnKept;
  const notes = [...kept, ...existing].map((scar) => noteOn(settings, caller, scar));
  const announced = [...kept, ...widened];
  const lines = caller.outsider
    ? announced.map((scar) => keptForOutsider(settings, caller, scar))
    : [announcement(settings, caller, announced, drafts.length)];
  return {
    note: [...notes, warning].join(' ').trim(),
    notice: [...lines, warning].join('\n').trim(),
    warning,
    kept: true,
    scars: announced.map(({ id }) => id),
  };
}

/** A call with no shape is remembered in its chat, and not in the ledger. */
function keepForChat({ sidecar, home }: Services, caller: Caller, { denials }: Lesson): Taught {
  if (!Object.keys(denials).length) return NOTHING_TAUGHT;
  const at = Date.now() / 1000;
  const denied = Object.fromEntries(Object.entries(denials).map(([key, denial]) => [key, { ...denial, at }]));
  sidecar.changeChat(home, chatOf(caller), { denied });
  const note = 'scar remembers this denial for this chat: the same work, in any wording, needs the person again.';
  return { ...NOTHING_TAUGHT, note };
}
