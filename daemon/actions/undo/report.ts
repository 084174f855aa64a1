import type { RefChange } from '../../../proto/journal.js';
import { inList, oneLine, quoteIfNeeded } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { RefOutcome } from '../../journal/git/put-back.js';
import { isDeletion } from '../../journal/git/refs.js';
import type { Obstacle, UndoPlan, Write } from '../../journal/undo/plan.js';
import type { Chosen } from './choose.js';
import { unseenInWords } from './loss-line.js';
import {
  amountOf,
  filesInWords,
  labelOf,
  nameIn,
  refInWords,
  shortId,
  someOf,
  timeInWords,
  unkeptInWords,
} from './phrases.js';

// What an undo says: what it put back, what it left alone, and what it never had.

const LISTED = 10;

/** What an undo has done, or with `--dry-run` would do. */
export interface Undone extends Pick<UndoPlan, 'writes' | 'left' | 'neverHad' | 'made'> {
  refs: RefOutcome[];
  /** The files that go back only partway, because something other than these calls changed them in between. */
  partial: string[];
  /** The step that holds what the undo has replaced. */
  replacedIn?: string;
  isDryRun: boolean;
}

export const filesAmong = (writes: Write[]): string[] =>
  writes.filter(({ version }) => version && version.kind !== 'folder').map(({ path }) => path);

const lostHistories = ({ refs }: Chosen): RefChange[] => refs.filter(({ kind }) => kind === 'history');

/** A ref that has only moved is not scar's to put back, so it does not count. */
export function refsNotBack({ refs }: Undone): RefOutcome[] {
  return refs.filter(({ change, state }) => isDeletion(change) && state !== 'put-back' && state !== 'in-place');
}

export function isAllBack(chosen: Chosen, undone: Undone): boolean {
  const missing = [undone.left, undone.neverHad, refsNotBack(undone), lostHistories(chosen)];
  return missing.every(({ length }) => length === 0);
}

/** `before: sed -i`, to end a line. */
function momentOf({ steps }: Chosen): string {
  const [first] = steps;
  return steps.length > 1 || !first
    ? `before ${amountOf(steps.length, 'step')}: ${someOf([...new Set(steps.map(labelOf))], 3)}`
    : `before: ${labelOf(first)}`;
}

function headline(caller: Caller, chosen: Chosen, undone: Undone): string {
  const { writes, refs, isDryRun } = undone;
  const files = filesAmong(writes);
  const folders = writes
    .filter(({ version }) => version?.kind === 'folder')
    .map(({ path }) => `${nameIn(caller.cwd, path)}/`);
  const units = [...new Set(writes.flatMap(({ unit }) => unit ?? []))];
  const refNames = refs.filter(({ state }) => state === 'put-back').map(({ change }) => refInWords(caller.cwd, change));
  const paths = files.length ? files : units;
  const things = [
    ...(paths.length ? [filesInWords(caller.cwd, paths, LISTED)] : []),
    ...(!paths.length && folders.length ? [someOf(folders, LISTED)] : []),
    ...(refNames.length ? [someOf(refNames, LISTED)] : []),
  ];
  if (!things.length) {
    const state = isAllBack(chosen, undone)
      ? 'There is nothing to put back'
      : `Nothing ${isDryRun ? 'would be' : 'was'} put back`;
    return `${state} from ${momentOf(chosen)}`;
  }
  const isOne = (paths.length || folders.length) + refNames.length === 1;
  const time = timeInWords(caller, chosen.steps[0]?.ts ?? 0);
  return `${isDryRun ? 'Would put' : 'Put'} back ${inList(things)} as ${isOne ? 'it was' : 'they were'} at ${time}, ${momentOf(chosen)}`;
}

function obstacleInWords(folder: string, obstacle: Obstacle): string {
  switch (obstacle.reason) {
    case 'changed':
      return 'has changed since';
    case 'not-a-file':
      return 'is no longer a plain file';
    case 'not-a-folder':
      return `lies in ${nameIn(folder, obstacle.folder)}, which is no longer a folder`;
    case 'unit-incomplete':
      return 'can only go back whole, and scar does not have all of it';
    case 'not-saved':
      return 'would be replaced, and scar could not keep what is there now. Move that away first';
    case 'unreadable':
      return 'lies in a folder that cannot be read';
    case 'unwritable':
      return `could not be written: ${oneLine(obstacle.cause)}`;
  }
}

function refLine(folder: string, outcome: RefOutcome): string[] {
  const { change } = outcome;
  if (change.kind === 'history') return [];
  const [name, id] = [refInWords(folder, change), shortId(change.before)];
  if (outcome.state === 'failed') return [`Could not put back ${name}: ${oneLine(outcome.cause)}.`];
  if (outcome.state === 'pruned') return [`Could not put back ${name}: git has thrown its commits away.`];
  if (outcome.state !== 'moved') return [];
  if (isDeletion(change)) return [`Left alone: ${name} has been made again. Before, it was at ${id}.`];
  const place = change.kind === 'head' && change.branch ? `on ${oneLine(change.branch)}, at ${id}` : `at ${id}`;
  return [`Undo does not move ${name}. Before, it was ${place}.`];
}

/** HEAD gets no line if it has only moved with its branch. */
function refLines(folder: string, outcomes: RefOutcome[]): string[] {
  const followsBranch = (head: RefChange): boolean =>
    head.kind === 'head' &&
    outcomes.some(
      ({ change }) => change.kind === 'branch' && change.name === head.branch && change.after === head.after,
    );
  return outcomes.filter(({ change }) => !followsBranch(change)).flatMap((outcome) => refLine(folder, outcome));
}

function firstOf(lines: string[]): string[] {
  const more = lines.length - LISTED;
  return more > 0 ? [...lines.slice(0, LISTED), `and ${more.toLocaleString('en-US')} more`] : lines;
}

/** `words` are the operands that would choose the same steps again. */
export function undoInWords(caller: Caller, chosen: Chosen, undone: Undone, words: string[]): string {
  const { cwd, scarCommand } = caller;
  const { writes, left, neverHad, made, partial, replacedIn, isDryRun } = undone;
  const databases = new Set(writes.flatMap(({ unit }) => (unit && !unit.endsWith('/.git') ? unit : [])));
  for (const { path, replaces } of writes) if (replaces?.kind === 'folder') databases.delete(path);
  const unseen = chosen.steps.flatMap((step) => step.unseen ?? []);
  const again = `${scarCommand} undo ${words.map((word) => oneLine(quoteIfNeeded(word))).join(' ')}`;
  const lines = [
    headline(caller, chosen, undone),
    partial.length > 0 && `A change that was made between the calls stays in ${filesInWords(cwd, partial)}.`,
    databases.size > 0 && !isDryRun && `Restart any program that has ${filesInWords(cwd, [...databases])} open.`,
    ...firstOf(left.map(({ path, obstacle }) => `Left alone: ${nameIn(cwd, path)} ${obstacleInWords(cwd, obstacle)}.`)),
    ...firstOf(refLines(cwd, undone.refs)),
    neverHad.length > 0 && `scar has no copy of ${unkeptInWords(cwd, neverHad, LISTED)}.`,
    ...lostHistories(chosen).map((change) => `scar has no copy of ${refInWords(cwd, change)}.`),
    unseen.length > 0 && unseenInWords(cwd, [...new Set(unseen)]),
    made.length > 0 && `What was newly made stays: ${filesInWords(cwd, made, LISTED)}.`,
    replacedIn && `What this replaced is kept. To take this undo back: ${scarCommand} undo ${replacedIn}`,
    left.some(({ obstacle }) => obstacle.reason === 'changed') &&
      `To replace what has changed, and keep a copy of it: ${again} --force`,
  ];
  return lines.filter(Boolean).join('\n');
}
