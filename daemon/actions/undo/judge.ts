import type { Change, RefChange, Step, StepChanges } from '../../../proto/journal.js';
import { unlessGitFails } from '../../journal/git/ask.js';
import { mergeRefChanges } from '../../journal/git/put-back.js';
import { isDeletion } from '../../journal/git/refs.js';
import { weighDeletions } from '../../journal/git/unshared.js';
import { isLostRef, suspectsIn } from '../../journal/losses.js';
import { isKept } from '../../journal/version.js';
import type { OpenCall } from '../../state/open-calls.js';
import { leaveNotice } from '../flow/notices.js';
import { noteInHistory } from '../history.js';
import type { Services } from '../services.js';
import { askGit } from './git-work.js';
import { lossLine } from './loss-line.js';
import { amountOf } from './phrases.js';
import { checkProtected } from './protected.js';

// Finding the losses in a step, and telling the person.

/** A `.git` that was copied brings its refs back with it. */
function ownRefsOf({ files, refs }: StepChanges): RefChange[] {
  const folders = new Set(files.map(({ path, database }) => database ?? path));
  return mergeRefChanges(refs).filter(({ repository }) => !folders.has(`${repository}/.git`));
}

async function withLosses(services: Services, step: Step, changes: StepChanges): Promise<StepChanges> {
  const { sidecar, settings } = services;
  const { files } = changes;
  const keepsAll = settings.undo === 'all';
  // A kind of loss that the `undo` setting does not keep is not reported.
  const refs = ownRefsOf(changes).filter(({ kind }) => keepsAll || kind !== 'history');
  const suspects = suspectsIn(files);
  const lost = new Set(suspects.taken);
  await unlessGitFails(askGit(services, step, suspects, refs, lost));
  const written = new Set(refs.some(isDeletion) ? files.filter(({ after }) => after).map(({ path }) => path) : []);
  await weighDeletions(keepsAll ? refs : [], written, (pack) =>
    sidecar.quietly('keep the commits of a deleted ref', () => sidecar.journal.contents.add([pack])),
  );
  return { files: files.map((change) => (lost.has(change) ? { ...change, isLoss: true } : change)), refs };
}

function markLosses({ sidecar }: Services, { id }: Step, changes: StepChanges): void {
  const isLoss = changes.files.some((change) => change.isLoss) || changes.refs.some(isLostRef);
  sidecar.journal.steps.change(id, { isLoss }, changes);
}

/**
 * Marks the losses in a call's step, checks the protected files, and leaves the lines for the person. `open` is absent if
 * the daemon has been restarted since the call began.
 */
export async function judgeStep(
  services: Services,
  step: Step,
  open: OpenCall | undefined,
  hasEnded: boolean,
): Promise<void> {
  const { journal } = services.sidecar;
  const found = journal.steps.changesOf(step.id);
  const changes = await withLosses(services, step, found);
  if (changes.files.some(({ isLoss }) => isLoss) || found.refs.length) markLosses(services, step, changes);

  const checking = open && checkProtected(services, step, changes, open, hasEnded);
  const { back = [], reported = [] } = (await checking?.catch((error) => services.sidecar.warnOfJournal(error))) ?? {};
  // A file that has had a line of its own is left out of the call's.
  const told = new Set<Change>([...back, ...reported]);
  const rest = { ...changes, files: changes.files.filter((change) => !told.has(change)) };
  for (const change of reported) change.isLoss = true;
  if (reported.length) markLosses(services, step, changes);

  const text = lossLine(step, rest, step.project);
  if (!text) return;
  leaveNotice(services, { host: step.host, chat: step.chat, text });
  const kept = rest.files.filter(({ isLoss, before }) => isLoss && isKept(before)).length;
  if (kept)
    noteInHistory(
      services,
      { surface: step.host },
      'copied',
      `${step.id}, ${amountOf(kept, 'lost file')}: ${step.label}`,
    );
}
