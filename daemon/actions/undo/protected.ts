import type { Change, Step, StepChanges } from '../../../proto/journal.js';
import { inList, oneLine, quoteIfNeeded } from '../../common/text.js';
import { isOnFiles } from '../../engine/shapes/match.js';
import { isPassing } from '../../journal/losses.js';
import { changesAt } from '../../journal/undo/wanted.js';
import { isKept, isSame } from '../../journal/version.js';
import type { OpenCall } from '../../state/open-calls.js';
import { charactersIn, inItsTurn, policyFor } from '../decision.js';
import { leaveNotice } from '../flow/notices.js';
import { noteInHistory } from '../history.js';
import { pauseEnd } from '../pauses.js';
import type { Services } from '../services.js';
import { checkedOutIn } from './git-work.js';
import { filesInWords, labelOf, unkeptInWords } from './phrases.js';
import { filesAmong } from './report.js';
import { newProgress, restore } from './restore.js';

// The check of the protected files after a call, for what its text did not show.

const CHECKING_MS = 30_000;
const MAX_TYPED_PATHS = 3;

/** A database counts as its main file, whichever of its files has changed. */
function isAltered({ path, before, after, database }: Change): boolean {
  if (!before || before.kind === 'folder') return false;
  return path === database || (!isSame(before, after) && !path.startsWith(`${database}-`));
}

function tell(services: Services, { host, chat }: Step, toPerson: string, toAgent: string): void {
  leaveNotice(services, { host, chat, text: toPerson });
  leaveNotice(services, { host, chat, text: toAgent, for_agent: true });
}

const pathsOf = (changes: Change[]): string[] => changes.map(({ path }) => path);
const beingProtected = (changes: Change[]): string => `which ${changes.length > 1 ? 'are' : 'is'} protected`;

/** Puts back protected files that have gone. Returns the changes that it has undone. */
async function putBack(services: Services, step: Step, { files }: StepChanges, gone: Change[]): Promise<Change[]> {
  const { home, host, command, project } = step;
  const { writes } = await restore(services, {
    chosen: { steps: [step], files: changesAt(files, pathsOf(gone)), refs: [] },
    origin: {
      kind: 'undo',
      home,
      host,
      command,
      project,
      chat: '',
      turn: '',
      label: 'scar put back what is protected',
    },
    force: false,
    isDryRun: false,
    progress: newProgress(),
  });
  const back = gone.filter(({ path }) => filesAmong(writes).includes(path));
  if (!back.length) return back;

  const names = filesInWords(project, pathsOf(back));
  const text = `While ${labelOf(step)} ran, something removed ${names}, ${beingProtected(back)}. scar has put ${back.length > 1 ? 'them' : 'it'} back.`;
  tell(services, step, text, `${text} Do not try that again. If it is needed, ask the person.`);
  noteInHistory(services, { surface: host }, 'undone', `${step.id}, the protected ${names}: ${labelOf(step)}`);
  return back;
}

function report(services: Services, step: Step, { files }: StepChanges, altered: Change[]): void {
  const { id, command, project } = step;
  const deeds = Object.entries({
    changed: altered.filter(({ after }) => after),
    removed: altered.filter(({ after }) => !after),
  }).flatMap(([verb, some]) => (some.length ? `${verb} ${filesInWords(project, pathsOf(some))}` : []));
  const unkept = altered.flatMap(({ path, before }) =>
    before?.notKept ? { path, version: before, why: before.notKept } : [],
  );
  const sentences = [
    `While ${labelOf(step)} ran, something ${inList(deeds)}, ${beingProtected(altered)}.`,
    ...(unkept.length ? [`scar has no copy of ${unkeptInWords(project, unkept)}.`] : []),
  ].join(' ');

  // Only these paths are offered for undo, since the rest of the call's work may well be wanted.
  const isPart = altered.length <= MAX_TYPED_PATHS && files.filter(isAltered).length > altered.length;
  const typedPaths = isPart ? pathsOf(altered).map((path) => oneLine(quoteIfNeeded(path))) : [];
  const typed = [command, 'undo', id, ...typedPaths].join(' ');
  const canUndo = unkept.length < altered.length;
  const advice = `Tell the person, and leave ${altered.length > 1 ? 'them' : 'it'} alone.`;
  tell(
    services,
    step,
    canUndo ? `${sentences} If that was not you, undo it: ${typed}` : sentences,
    `${sentences} ${advice}${canUndo ? ` They can undo it: ${typed}` : ''}`,
  );
}

export interface Checked {
  back: Change[];
  /** The person has been told of these, and scar has left them as they are. */
  reported: Change[];
}

/** Puts back what is protected by its name and has gone, and reports any other change to what is protected. */
export async function checkProtected(
  services: Services,
  step: Step,
  changes: StepChanges,
  open: OpenCall,
  hasEnded: boolean,
): Promise<Checked> {
  const { call, isPermitted, letThroughAt } = open;
  const policy = policyFor(services, call.caller);
  const scars = [policy.active, ...Object.values(policy.rulesFiles ?? {})].flatMap((each) => each.scars ?? []);
  const all = !isPermitted && scars.some(({ match }) => isOnFiles(match)) ? changes.files.filter(isAltered) : [];
  if (!all.length || pauseEnd(services.home, call.caller) !== undefined) return { back: [], reported: [] };

  const files = all.map((change) => ({
    path: change.path,
    scratchSince: change.isScratch ? change.before?.ctime : undefined,
    isPassing: isPassing(change),
  }));
  const protections = await services.workers.run({
    task: 'protections',
    input: { call: inItsTurn(services, call), files },
    policy,
    characters: charactersIn(call),
    deadline: Date.now() + CHECKING_MS,
  });
  const found = all.filter((_, at) => protections?.[at]);
  const byGit = await checkedOutIn(services, found, changes.refs, letThroughAt);
  const gone = all.filter(
    (change, at) => protections?.[at] === 'by its name' && !change.after && isKept(change.before) && !byGit.has(change),
  );
  // With no reported end, the step may reach up to the person's next prompt, so scar only tells.
  const back = gone.length && hasEnded ? await putBack(services, step, changes, gone) : [];
  const reported = found.filter((change) => !byGit.has(change) && !back.includes(change));
  if (reported.length) report(services, step, changes, reported);
  return { back, reported };
}
