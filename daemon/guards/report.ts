import type { ChatChanges } from '../../proto/notes.js';
import { digestOf } from '../common/digest.js';
import { preview } from '../common/redact.js';
import { callText, runsSomething } from '../engine/call.js';
import { textsWrittenBy } from '../engine/scripts.js';
import { lookBefore } from '../scratch/before.js';
import { JOURNAL_PREVIEW } from '../state/scars/journal.js';
import { askFirstFindings } from './ask-first.js';
import { deniedFindings } from './denied-calls.js';
import { explanationOf, type Explanation } from './explanation.js';
import type { Finding } from './finding.js';
import { beforeCallIn, type BeforeCall } from './finish.js';
import type { GuardInput } from './input.js';
import { ledgerFindings } from './ledger.js';
import { pastLimit, scarsApplyTo } from './limit.js';
import { excerptOf, memoryFindings } from './memory/findings.js';
import { assessMemory, type Assessment } from './memory/shield.js';
import { placesIfBlocked } from './places/deletion-targets.js';
import { guardPlaces } from './places/places.js';
import { compare, findingsInAnyFolder, scarFindings } from './scars.js';
import { selfFindings } from './self/self.js';
import { touchedHomes } from './touched-homes.js';

/** What every guard finds in a call. Judging changes nothing, so a check and the hook cannot differ. */
export interface Report {
  findings: Finding[];
  /** Names this exact call, for a pass. Empty when nothing was found. */
  digest: string;
  /** The call as the history quotes it. Empty when nothing was found. */
  preview: string;
  memory?: { assessments: Assessment[]; excerpt: string };
  /** What the chat must remember if the call is let through. */
  notesIfRun: ChatChanges;
  /** And if a scar blocks it. */
  notesIfBlocked?: ChatChanges;
  /** What has to be known when it ends. */
  before?: BeforeCall;
  explanation?: Explanation;
}

export function runGuards(input: GuardInput, { explain }: { explain: boolean }): Report {
  const { call, analysis, scripts, settings, active } = input;
  const near = touchedHomes(input);
  const assessments = assessMemory(input, near);
  const comparison = compare(input);
  const places = guardPlaces(input);
  const limit = analysis.limit ?? comparison.limit;
  const findings: Finding[] = [
    ...memoryFindings(input, assessments),
    ...selfFindings(input, near),
    ...ledgerFindings(input),
    ...(limit && scarsApplyTo(call, active, settings.reach) ? [pastLimit(limit)] : []),
    ...findingsInAnyFolder(input, comparison),
    ...scarFindings(input, comparison),
    ...places.findings,
    ...deniedFindings(input),
    ...askFirstFindings(input, comparison),
  ];
  const writes = settings.reach === 'deep' ? textsWrittenBy(analysis.deep, analysis.effects) : [];
  const { snapshot, notesIfRun } = lookBefore(input);
  return {
    findings,
    digest: findings.length ? callDigest(input) : '',
    preview: findings.length ? previewOf(input) : '',
    memory: assessments.length ? { assessments, excerpt: excerptOf(call) } : undefined,
    notesIfRun: { lost: places.lost, ...scripts.notesOn(writes, call.callId !== ''), ...notesIfRun },
    notesIfBlocked: { places: placesIfBlocked(input, comparison) },
    before: beforeCallIn(input, writes, snapshot),
    explanation: explain ? explanationOf(input, comparison) : undefined,
  };
}

/** What the call's scripts would change is part of it, so that one cannot be rewritten between the pass and the run. */
function callDigest({ call, analysis }: GuardInput): string {
  const { tool, actions, fields, cwd } = call;
  const shapes = analysis.shapes.map(({ invocation }) => [invocation.program, invocation.args]);
  const inScripts = analysis.invocations.filter(({ file }) => file).map(({ program, args }) => [program, args]);
  return digestOf(JSON.stringify([tool, actions, fields, cwd, shapes, inScripts]));
}

function previewOf({ call: { tool, actions, masked } }: GuardInput): string {
  const text = masked ?? callText(actions);
  return preview(actions.some(runsSomething) ? text : `${tool}: ${text}`, JOURNAL_PREVIEW);
}
