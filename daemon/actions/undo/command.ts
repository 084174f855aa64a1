import type { Origin } from '../../../proto/journal.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { PROGRAM_SURFACE } from '../../common/locations.js';
import { inList } from '../../common/text.js';
import { withinTime } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import type { Sidecar } from '../../state/sidecar.js';
import { leaveNotice } from '../flow/notices.js';
import { noteInHistory } from '../history.js';
import { requireOwner, type Services } from '../services.js';
import { lastAmong, stepsHere } from './choose.js';
import { listSteps } from './list.js';
import { amountOf, filesInWords, labelOf, refInWords, someOf, timeInWords } from './phrases.js';
import { filesAmong, isAllBack, refsNotBack, undoInWords, type Undone } from './report.js';
import { catchUp, meantBy, requestIn, type Meant, type Request } from './request.js';
import { newProgress, restore, type Progress } from './restore.js';

// `scar undo`

const OPTIONS = ['--force', '--dry-run', '--clear', '--progress'];

/** Only one undo runs at a time, since two could write the same file. */
const running = new WeakMap<Sidecar, Progress>();

function progressOf({ sidecar }: Services): Outcome {
  const { done: counter, total = 0 } = running.get(sidecar) ?? {};
  const sofar = counter ? Atomics.load(counter, 0) : 0;
  const amounts = `${sofar.toLocaleString('en-US')} of ${total.toLocaleString('en-US')}`;
  return done('read', total ? `Putting back: ${amounts}` : 'No files are being put back.', { done: sofar, total });
}

async function clear(services: Services, caller: Caller): Promise<Outcome> {
  const message = `Deleted ${amountOf(await services.sidecar.journal.clear(), 'step')}, and every file that the journal kept.`;
  noteInHistory(services, caller, 'changed', message);
  return done('changed', message);
}

async function nothingLeft(services: Services, caller: Caller): Promise<Outcome> {
  const call = (await stepsHere(services, caller)).find(({ kind }) => kind === 'call');
  const latest = call
    ? `The last change by a call was at ${timeInWords(caller, call.ts)}: ${labelOf(call)}`
    : `To list the changes between calls: ${caller.scarCommand} undo`;
  return done('restored', `Nothing in this project is left to undo. ${latest}`, { files: 0, left: [], whole: true });
}

/** Notes which steps are back, and tells the agents that made them. */
function record(services: Services, caller: Caller, { chosen, isWhole }: Meant, undone: Undone): void {
  const { steps } = services.sidecar.journal;
  const files = filesAmong(undone.writes);
  // Files that were never kept will not come back on a second try either, so they do not keep a step open.
  if (isWhole && !undone.left.length && !refsNotBack(undone).some(({ state }) => state === 'failed')) {
    for (const { id, undoes = [] } of chosen.steps) {
      steps.change(id, { isRestored: true });
      for (const earlier of files.length ? undoes : []) steps.change(earlier, { isRestored: false });
    }
  }

  const [first] = chosen.steps;
  const refs = undone.refs.filter(({ state }) => state === 'put-back');
  if (!first || (!files.length && !refs.length)) return;
  const names = refs.map(({ change }) => refInWords(first.project, change));
  const things = inList([
    ...(files.length ? [filesInWords(first.project, files)] : []),
    ...(names.length ? [someOf(names, 3)] : []),
  ]);
  noteInHistory(services, caller, 'undone', `${first.id}, ${things}: ${labelOf(first)}`);
  const calls = chosen.steps.filter(({ kind }) => kind === 'call');
  for (const { host, chat } of new Map(calls.map((step) => [step.chat, step])).values()) {
    const labels = someOf([...new Set(calls.filter((step) => step.chat === chat).map(labelOf))], 3);
    const text = `The person has used scar to put back ${things}, undoing: ${labels}. Do not do that again unless they ask.`;
    leaveNotice(services, { host, chat, text, for_agent: true });
  }
}

async function takeBack(services: Services, caller: Caller, request: Request, progress: Progress): Promise<Outcome> {
  const { options, operands } = request;
  await catchUp(services, caller);
  const meant = await meantBy(services, caller, operands, (steps) => lastAmong(services, steps));
  if (!meant) return nothingLeft(services, caller);

  const { chosen, words } = meant;
  const [force, isDryRun] = [options.includes('--force'), options.includes('--dry-run')];
  const origin: Origin = {
    kind: 'undo',
    home: services.home.path,
    host: caller.hostName,
    command: caller.scarCommand,
    chat: '',
    turn: '',
    project: chosen.steps.at(-1)?.project ?? caller.cwd,
    label: ['scar undo', ...words, ...(force ? ['--force'] : [])].join(' '),
  };
  const undone = await restore(services, { chosen, force, isDryRun, origin, progress });
  if (!isDryRun) record(services, caller, meant, undone);
  const putBack = filesAmong(undone.writes);
  return done(isDryRun ? 'read' : 'restored', undoInWords(caller, chosen, undone, words), {
    files: putBack.length,
    put_back: putBack,
    left: undone.left.map(({ path }) => path),
    never_had: undone.neverHad.map(({ path }) => path),
    made: undone.made,
    replaced: undone.replacedIn,
    whole: isAllBack(chosen, undone),
  });
}

/** A chat's host does not wait as long as an undo may take. The undo then goes on, and its report comes as a line. */
async function inTimeForChat(services: Services, caller: Caller, work: Promise<Outcome>): Promise<Outcome> {
  const outcome = await withinTime(work, services.deadline - Date.now());
  if (outcome) return outcome;
  const tell = (text: string): void => leaveNotice(services, { host: caller.hostName, chat: caller.chat ?? '', text });
  work.then(
    (late) => tell(late.ok ? late.message : late.error),
    () => tell(`The undo has failed. To see what is back: ${caller.scarCommand} undo`),
  );
  return done('started', 'The undo is still at work. You will get its report with the next answer.');
}

export async function undo(services: Services, caller: Caller, text: string): Promise<Outcome> {
  const { sidecar } = services;
  const usage = `${caller.scarCommand} undo [last|turn|<id>] [path...] [--dry-run] [--force]`;
  const request = requestIn(text, OPTIONS, usage);
  const { options, operands } = request;
  const isListing = !options.length && !operands.length;
  // An agent may list the steps with the program. In a chat, others would learn the names of the owner's files.
  if (!isListing || caller.surface !== PROGRAM_SURFACE) requireOwner(caller, 'scar undo');
  if (isListing) {
    await catchUp(services, caller);
    return listSteps(services, caller);
  }
  const isAlone = options.includes('--clear') || options.includes('--progress');
  if (isAlone ? options.length + operands.length > 1 : !operands.length)
    throw new Refusal('bad_argument', isAlone ? 'That option stands alone.' : 'Say what to undo.', `Use: ${usage}`);
  if (options.includes('--progress')) return progressOf(services);
  if (running.has(sidecar))
    throw new Refusal('bad_argument', 'Another undo is still at work.', 'Try it again when that has ended.');

  const progress = newProgress();
  running.set(sidecar, progress);
  const start = isAlone
    ? catchUp(services, caller).then(() => clear(services, caller))
    : takeBack(services, caller, request, progress);
  const work = start.finally(() => running.delete(sidecar));
  return caller.surface === PROGRAM_SURFACE ? work : inTimeForChat(services, caller, work);
}
