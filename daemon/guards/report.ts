import type { ChatChanges } from '../../proto/notes.js';
import { preview } from '../common/redact.js';
import { callText, runsSomething } from '../engine/call.js';
import { textsWrittenBy } from '../engine/scripts.js';
import { isBareRm } from '../engine/shapes/match.js';
import { projectAt } from '../programs/git/project.js';
import { onlyReads } from '../programs/table.js';
import { lookBefore } from '../scratch/before.js';
import { isSpared, sparingOf } from '../scratch/sparing.js';
import { JOURNAL_PREVIEW } from '../state/scars/journal.js';
import type { Draft } from '../state/scars/scar.js';
import { askFirstFindings } from './ask-first.js';
import { findRepeats } from './denied-calls.js';
import { explanationOf, type Explanation } from './explanation.js';
import { isLiftable, type Finding, type Unchecked } from './finding.js';
import { beforeCallIn, type BeforeCall } from './finish.js';
import type { GuardInput } from './input.js';
import { journalNeedOf, type JournalNeed } from './journal/need.js';
import { findingsOnNotKept } from './journal/not-kept.js';
import { ledgerFindings } from './ledger.js';
import { draftsOf, placeDrafts } from './lesson.js';
import { limitFindings, uncheckedText } from './limit.js';
import { excerptOf, memoryFindings } from './memory/findings.js';
import { assessMemory, type Assessment } from './memory/shield.js';
import { passKeyOf } from './pass-key.js';
import { placesIfBlocked } from './places/deletion-targets.js';
import { namedPlaceFindings } from './places/named.js';
import { guardPlaces } from './places/places.js';
import { protectionFindings } from './protection.js';
import { compare, findingsInAnyFolder, scarFindings } from './scars.js';
import { selfFindings } from './self/self.js';
import { touchedHomes } from './touched-homes.js';
import { copyNeedOf, type CopyNeed } from './undo/copying.js';
import { unreadFindings } from './unread.js';

/** What every guard finds in a call. Judging changes nothing, so a check and the hook cannot differ. */
export interface Report {
  findings: Finding[];
  /** Names what is stopped in this call, for a pass. Empty when nothing was found. */
  digest: string;
  /** The call as the history quotes it. Empty when nothing was found, and nothing is to be copied. */
  preview: string;
  /** The chat's project. Empty when the preview is. */
  project: string;
  /** The keys of the chat's denials that it repeats. */
  denials: string[];
  destroys?: { project: string; drafts: Draft[] };
  memory?: { assessments: Assessment[]; excerpt: string };
  /** What the chat must remember if the call is let through. */
  notesIfRun: ChatChanges;
  /** And if a scar blocks it. */
  notesIfBlocked?: ChatChanges;
  copy?: CopyNeed;
  /** Absent if it writes nothing on this computer. */
  journal?: JournalNeed;
  /** It runs something that does more than read. */
  mayWrite?: boolean;
  /** What has to be known when it ends. */
  before?: BeforeCall;
  explanation?: Explanation;
  /** Set if the guards have not seen all of it. */
  unchecked?: { why: Unchecked; text: string };
}

const MAX_RECORDED_SHAPES = 100;

export function runGuards(input: GuardInput, { explain }: { explain: boolean }): Report {
  const { call, analysis, scripts, settings } = input;
  const near = touchedHomes(input);
  const assessments = assessMemory(input, near);
  const comparison = compare(input);
  const places = guardPlaces(input);
  const repeats = findRepeats(input);
  const limit = analysis.limit ?? comparison.limit;
  const findings: Finding[] = [
    ...memoryFindings(input, assessments),
    ...selfFindings(input, near),
    ...ledgerFindings(input),
    ...unreadFindings(input),
    ...limitFindings(input, limit),
    ...findingsInAnyFolder(input, comparison),
    ...scarFindings(input, comparison),
    ...places.findings,
    ...namedPlaceFindings(input),
    ...protectionFindings(input),
    ...repeats.findings,
    ...askFirstFindings(input, comparison),
  ];
  const writes = settings.reach === 'deep' ? textsWrittenBy(analysis.deep, analysis.effects) : [];
  const { snapshot, notesIfRun } = lookBefore(input);
  const copy = copyNeedOf(input, comparison);
  const journal = journalNeedOf(input, comparison);
  const liftable = [...findings, ...(journal ? findingsOnNotKept(journal) : [])].filter(isLiftable);
  const digest = liftable.length ? passKeyOf(liftable, input) : '';
  return {
    findings,
    digest,
    project: liftable.length || copy ? projectAt(input.locate()) : '',
    denials: repeats.keys,
    destroys: damageIn(input),
    copy,
    journal,
    mayWrite: snapshot !== undefined || !analysis.deep.invocations.every(onlyReads),
    preview: findings.length || liftable.length || copy ? previewOf(input) : '',
    memory: assessments.length ? { assessments, excerpt: excerptOf(call) } : undefined,
    notesIfRun: {
      lost: places.lost,
      places: places.places,
      ...scripts.notesOn(writes),
      ...notesIfRun,
    },
    notesIfBlocked: { places: placesIfBlocked(input, comparison, digest) },
    before: beforeCallIn(input, writes, snapshot),
    unchecked: limit ? { why: { reason: 'past-limit', limit }, text: uncheckedText(call) } : undefined,
    explanation: explain ? explanationOf(input, comparison) : undefined,
  };
}

/** The destructive part of a call, for the history. What scar would spare is no damage. */
function damageIn(input: GuardInput): Report['destroys'] {
  const { analysis, settings, call } = input;
  const shapes =
    settings.reach === 'deep' && call.callId
      ? analysis.shapes.filter((shape) => !isSpared(sparingOf(shape, input)))
      : [];
  if (!shapes.length || shapes.length > MAX_RECORDED_SHAPES) return undefined;
  const drafts = draftsOf(shapes, input).flatMap((draft) => (isBareRm(draft.match) ? placeDrafts(draft) : draft));
  return drafts.length ? { project: projectAt(input.locate()), drafts } : undefined;
}

function previewOf({ call: { tool, actions, masked } }: GuardInput): string {
  const text = masked ?? callText(actions);
  return preview(actions.some(runsSomething) ? text : `${tool}: ${text}`, JOURNAL_PREVIEW);
}
