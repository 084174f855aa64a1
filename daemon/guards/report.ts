import type { ChatChanges } from '../../proto/notes.js';
import type { Reach } from '../../proto/settings.js';
import { lazily } from '../common/memo.js';
import { preview } from '../common/redact.js';
import { callText, runsSomething } from '../engine/call.js';
import type { Limit } from '../engine/limits.js';
import { textsWrittenBy } from '../engine/scripts.js';
import { isBareRm } from '../engine/shapes/match.js';
import type { OutOfReach } from '../journal/plan.js';
import { projectAt } from '../programs/git/project.js';
import { scratchNotesOn } from '../scratch/notes.js';
import { isSpared, sparingOf } from '../scratch/sparing.js';
import type { GuardedHome } from '../state/layout.js';
import { HISTORY_PREVIEW } from '../state/scars/history.js';
import type { ScarDraft } from '../state/scars/scar.js';
import { askFirstFindings } from './ask-first.js';
import { findRepeats } from './denied-calls.js';
import { explanationOf, type Explanation } from './explanation.js';
import { isLiftable, type Finding, type Unchecked } from './finding.js';
import { beforeCallIn, type BeforeCall } from './finish.js';
import { hiddenFindings } from './hidden/findings.js';
import { hiddenValues, type HiddenValues } from './hidden/values.js';
import type { GuardInput } from './input.js';
import { journalRequestOf, outOfReachIn, type JournalRequest } from './journal/request.js';
import { findingsOnNotKept } from './journal/not-kept.js';
import { ledgerFindings } from './ledger.js';
import { draftsOf, placeDrafts } from './lesson.js';
import { limitFindings, uncheckedText } from './limit.js';
import { excerptOf, memoryFindings } from './memory/findings.js';
import { assessMemory, type Assessment } from './memory/shield.js';
import { passKeyOf } from './pass-key.js';
import { placesIfBlocked } from './places/deletion-targets.js';
import { namedPlaceFindings } from './places/named.js';
import { guardPlaces, type PlaceReport } from './places/places.js';
import { protectionFindings } from './protection.js';
import { rulesReportOf, type RulesReport } from './rules-files/report.js';
import { compare, findingsInAnyFolder, scarFindings, type Comparison } from './scars.js';
import { classicSelfFindings, selfFindings } from './self/self.js';
import { touchedHomes } from './touched-homes.js';
import { classicUnreadFindings, unreadFindings } from './unread.js';

/** What every guard finds in a call. Judging changes nothing, so a check and the hook cannot differ. */
export interface Report {
  findings: Finding[];
  /** Names what is stopped in this call, for a pass. Empty when nothing was found. */
  digest: string;
  /** The call as the history quotes it. Empty when nothing was found. */
  preview: string;
  /** The chat's project. Empty when the preview is. */
  project: string;
  /** The keys of the chat's denials that it repeats. */
  denials: string[];
  destroys?: { project: string; drafts: ScarDraft[] };
  memory?: { assessments: Assessment[]; excerpt: string };
  /** What the chat must remember if the call is let through. */
  notesIfRun: ChatChanges;
  /** What the chat must remember if a scar blocks the call. */
  notesIfBlocked?: ChatChanges;
  outOfReach?: OutOfReach;
  /** What the journal needs to know. Absent if the call writes nothing on this computer. */
  journal?: JournalRequest;
  /** What has to be known when the call ends. */
  before?: BeforeCall;
  rules?: RulesReport;
  /** Absent where no rule hides anything. */
  hidden?: HiddenValues[];
  explanation?: Explanation;
  /** Set if the guards have not seen all of the call. */
  unchecked?: { why: Unchecked; text: string };
}

const MAX_RECORDED_SHAPES = 100;

/** What several guards need to know about a call. Each part is worked out once. */
interface SharedFacts {
  near: GuardedHome[];
  assessments: Assessment[];
  comparison: Comparison;
  limit?: Limit;
  places(): PlaceReport;
  repeats(): ReturnType<typeof findRepeats>;
}

type Guard = (input: GuardInput, survey: SharedFacts) => Finding[];

const AT_EVERY_REACH: Guard[] = [
  (input, { assessments }) => memoryFindings(input, assessments),
  ledgerFindings,
  (input, { limit }) => limitFindings(input, limit),
  (input, { comparison }) => findingsInAnyFolder(input, comparison),
  (input, { comparison }) => scarFindings(input, comparison),
];

const CLASSIC: Guard[] = [classicSelfFindings, classicUnreadFindings, ...AT_EVERY_REACH];

const DEEP: Guard[] = [
  (input, { near }) => selfFindings(input, near),
  unreadFindings,
  ...AT_EVERY_REACH,
  (_, { places }) => places().findings,
  namedPlaceFindings,
  protectionFindings,
  hiddenFindings,
  (_, { repeats }) => repeats().findings,
  (input, { comparison }) => askFirstFindings(input, comparison),
];

/** Classic reach has fewer guards, and remembers nothing of a call. */
const REPORTS: Record<Reach, (input: GuardInput, survey: SharedFacts) => Report> = {
  classic: (input, survey) => reportOn(findingsOf(CLASSIC, input, survey), input),
  deep: deepReport,
};

export function runGuards(input: GuardInput, { explain }: { explain: boolean }): Report {
  const { call, analysis, settings } = input;
  // This comes first, so that no preview shows a hidden value.
  const hidden = hiddenValues(input);
  const near = touchedHomes(input);
  const assessments = assessMemory(input, near);
  const comparison = compare(input);
  const survey: SharedFacts = {
    near,
    assessments,
    comparison,
    limit: analysis.limit ?? comparison.limit,
    places: lazily(() => guardPlaces(input)),
    repeats: lazily(() => findRepeats(input)),
  };
  const report = REPORTS[settings.reach](input, survey);
  report.hidden = hidden;
  report.memory = assessments.length ? { assessments, excerpt: excerptOf(call) } : undefined;
  report.explanation = explain ? explanationOf(input, comparison) : undefined;
  return report;
}

function findingsOf(guards: Guard[], input: GuardInput, survey: SharedFacts): Finding[] {
  return guards.flatMap((guard) => guard(input, survey));
}

/** `possible` are the findings that may yet be added, which a pass has to cover too. */
function reportOn(findings: Finding[], input: GuardInput, possible: Finding[] = []): Report {
  const liftable = [...findings, ...possible].filter(isLiftable);
  return {
    findings,
    digest: liftable.length ? passKeyOf(liftable, input) : '',
    project: liftable.length ? projectAt(input.locate()) : '',
    preview: findings.length || liftable.length ? previewOf(input) : '',
    denials: [],
    notesIfRun: {},
  };
}

/** The findings, and all that has to be remembered of a call if it runs. */
function deepReport(input: GuardInput, survey: SharedFacts): Report {
  const { call, analysis, scripts } = input;
  const { comparison, limit } = survey;
  const findings = findingsOf(DEEP, input, survey);
  const writes = textsWrittenBy(analysis.deep, analysis.effects);
  const journal = journalRequestOf(input, comparison);
  const scratchNotes = journal && scratchNotesOn(input);
  const report = reportOn(findings, input, journal ? findingsOnNotKept(journal) : []);
  const rules = rulesReportOf(input);
  const { lost, places } = survey.places();
  return {
    ...report,
    preview: rules.weakened.length ? previewOf(input) : report.preview,
    rules,
    denials: survey.repeats().keys,
    destroys: damageIn(input),
    outOfReach: outOfReachIn(input),
    journal,
    notesIfRun: { lost, places, ...scripts.notesOn(writes), ...scratchNotes },
    notesIfBlocked: { places: placesIfBlocked(input, comparison, report.digest) },
    before: beforeCallIn(input, writes, scratchNotes?.doomed),
    unchecked: limit ? { why: { reason: 'past-limit', limit }, text: uncheckedText(call) } : undefined,
  };
}

/** The destructive part of a call, for the history. What scar would spare is no damage. */
function damageIn(input: GuardInput): Report['destroys'] {
  const { analysis, call } = input;
  const shapes = call.callId ? analysis.shapes.filter((shape) => !isSpared(sparingOf(shape, input))) : [];
  if (!shapes.length || shapes.length > MAX_RECORDED_SHAPES) return undefined;
  const drafts = draftsOf(shapes, input).flatMap((draft) => (isBareRm(draft.match) ? placeDrafts(draft) : draft));
  return drafts.length ? { project: projectAt(input.locate()), drafts } : undefined;
}

function previewOf({ call: { tool, actions, masked } }: GuardInput): string {
  const text = masked ?? callText(actions);
  return preview(actions.some(runsSomething) ? text : `${tool}: ${text}`, HISTORY_PREVIEW);
}
