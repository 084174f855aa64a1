import { resolve } from 'node:path/posix';
import type { Step } from '../../../proto/journal.js';
import { Refusal } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { withUserHome } from '../../common/text.js';
import { withinTime } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import { changesAt } from '../../journal/undo/wanted.js';
import { splitWords } from '../../programs/options.js';
import { partsOf } from '../flow/parts.js';
import { lookAtDisk } from '../projects.js';
import type { Services } from '../services.js';
import { chosenFrom, latestTurnAmong, latestVersionOf, stepsHere, stepsOfHome, type Chosen } from './choose.js';
import { keepingHint } from './keeping.js';
import { nameIn } from './phrases.js';
import { takeOverCopies } from './take-over.js';

// What follows `undo` or `diff`: options, then `last`, `turn` or an id, and paths.

const MAX_PATHS = 200;
const TAKING_OVER_MS = 20_000;

export interface Request {
  options: string[];
  operands: string[];
}

export function requestIn(text: string, known: string[], usage: string): Request {
  const words = splitWords(text);
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  // A phone turns `--` into a dash.
  const isOption = (word: string): boolean => /^[-—]/.test(word);
  const options = words
    .slice(0, end)
    .filter(isOption)
    .map((word) => word.toLowerCase().replace('—', '--'));
  const operands = [...words.slice(0, end).filter((word) => !isOption(word)), ...words.slice(end + 1)];
  const unknown = options.find((option) => !known.includes(option));
  if (unknown) throw new Refusal('bad_argument', `Unknown option: ${preview(unknown, 40)}.`, `Use: ${usage}`);
  if (operands.includes('')) throw new Refusal('bad_argument', 'A path is empty.', `Use: ${usage}`);
  if (operands.length > MAX_PATHS)
    throw new Refusal('bad_argument', `That is more than ${MAX_PATHS} paths.`, 'Name their folder instead.');
  return { options, operands };
}

/** Brings the journal up to date, so that a command sees what has happened until now. */
export async function catchUp(services: Services, caller: Caller): Promise<void> {
  await withinTime(takeOverCopies(services), TAKING_OVER_MS);
  await partsOf(services).lookNow?.(services, caller);
}

export function notFound(services: Services, caller: Caller, error: string): Refusal {
  const next = `\nTo list what has changed: ${caller.scarCommand} undo${keepingHint(services, caller)}`;
  return new Refusal('not_found', error, next);
}

async function realPathOf(services: Services, caller: Caller, word: string): Promise<string> {
  const path = resolve(caller.cwd, withUserHome(word, caller.userHome));
  return (await lookAtDisk(services, caller, 'inspectPath', path)).path;
}

async function byPaths(services: Services, caller: Caller, words: string[]): Promise<Chosen> {
  const found: Chosen[] = [];
  for (const word of words) {
    const chosen = await latestVersionOf(services, await realPathOf(services, caller, word));
    if (!chosen)
      throw notFound(
        services,
        caller,
        `The journal has no step ${preview(word, 80)}, and no earlier version of such a file.`,
      );
    found.push(chosen);
  }
  const steps = [...new Map(found.flatMap((each) => each.steps).map((step) => [step.id, step])).values()];
  return { steps: steps.sort((a, b) => a.order - b.order), files: found.flatMap(({ files }) => files), refs: [] };
}

async function narrowed(services: Services, caller: Caller, chosen: Chosen, words: string[]): Promise<Chosen> {
  const paths = await Promise.all(words.map((word) => realPathOf(services, caller, word)));
  const untouched = paths.find((path) => !changesAt(chosen.files, [path]).length);
  const subject = chosen.steps.length > 1 ? 'That turn' : `Step ${chosen.steps[0]?.id}`;
  if (untouched) throw notFound(services, caller, `${subject} did not change ${nameIn(caller.cwd, untouched)}.`);
  // A removed worktree's files are of little use unless git knows it again.
  const refs = chosen.refs.filter((change) => change.kind === 'worktree' && paths.includes(change.path));
  return { ...chosen, files: changesAt(chosen.files, paths), refs };
}

/** What some operands stand for. */
export interface Meant {
  chosen: Chosen;
  /** Whole steps are meant, and not only some paths in them. */
  isWhole: boolean;
  /** The operands that would choose the same steps again, whatever `last` has become. */
  words: string[];
}

/** `findLast` is given this project's steps. Undefined if `last` or `turn` stands for none of them. */
export async function meantBy(
  services: Services,
  caller: Caller,
  operands: string[],
  findLast: (steps: Step[]) => Promise<Step | undefined>,
): Promise<Meant | undefined> {
  const [first = '', ...paths] = operands;
  const name = first.toLowerCase();
  let steps = stepsOfHome(services).filter(({ id }) => id === name);
  if (name === 'last' || name === 'turn') {
    const here = await stepsHere(services, caller);
    if (!here.length) throw notFound(services, caller, 'The journal has nothing from this project.');
    steps = name === 'turn' ? latestTurnAmong(services, here) : [(await findLast(here)) ?? []].flat();
    if (!steps.length) return undefined;
  }
  if (!steps.length) return { chosen: await byPaths(services, caller, operands), isWhole: false, words: operands };

  const whole = chosenFrom(services, steps);
  const chosen = paths.length ? await narrowed(services, caller, whole, paths) : whole;
  return { chosen, isWhole: !paths.length, words: [name === 'turn' ? name : (steps[0]?.id ?? name), ...paths] };
}
