import { dirname, resolve } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import { Disk } from '../disk/disk.js';
import { isWithin, MAX_PATH, upFrom } from '../disk/paths.js';
import { isSince } from '../journal/mark-scratch.js';
import type { CreationFacts } from '../journal/plan.js';
import { writesOf } from '../programs/table.js';
import { temporaryFolders } from './made.js';
import { ownershipIn, type AnalysedCall, type Ownership } from './ownership.js';

// What the journal is told about what a call can make. Outside its roots it sees only the paths that it is given.

const MAX_WORDS = 24;
const PRINTED_WORD = /[^\s'"`<>()[\]{},;:=]+/g;
const PRINTED_AT_EACH_END = 12;
const MAX_NAMES = 30_000;
const NO_FILES = /^\/(proc|sys|dev(?!\/shm\/))\//;

export interface MakingNeed {
  making: CreationFacts;
  /** The topmost missing names on the way to the paths that it names. */
  missing: string[];
  /** The chat's own files that it names. */
  ownFiles: string[];
  /** The folders that it works in, which the chat made in an earlier turn and which are still its own. */
  ownFolders: string[];
  /** Absent if it can make nothing that it does not name. */
  printing?: Printing;
}

/** What is needed to find new paths in a call's output. */
export interface Printing {
  cwd: string;
  /** How the paths that mktemp picks for it start. */
  picked: string[];
  temporary: string[];
}

export function makingOf(input: AnalysedCall): MakingNeed {
  const { call, made } = input;
  const ownership = ownershipIn(input);
  const { plan, scratch, foreignMoves, disk } = ownership;
  const isUnread = call.actions.some(({ kind }) => kind === 'code') || plan.mayWrite('anything');
  const temporaries = plan.writes.filter(({ effect }) => effect.invocation.makes);
  const picked = temporaries.map(({ path }) => path.slice(0, path.indexOf(UNKNOWN)));
  const written = [...new Set(plan.writes.map(({ path }) => path))].filter(isKnown);
  const moved = plan.transfers.flatMap(({ by, source }) => (by === 'move' && source ? source : []));
  const named = [...new Set([...written, ...moved.filter(isKnown), ...(isUnread ? mentionedIn(ownership) : [])])];
  const entered = [...new Set(plan.invocations.map((each) => each.cwd))].filter(isKnown);
  const folders = entered.map((folder) => disk.real(folder));
  const cwd = isKnown(call.cwd) ? disk.real(call.cwd) : '/';
  const except = plan.mayWrite('old work') ? ['/'] : foreignMoves.flatMap(({ landings = ['/'] }) => landings);
  return {
    making: { isUnread, written, visited: [...named, ...folders], except, removedAt: scratch.removedAt },
    missing: [...new Set(named.flatMap((path) => plan.topmostMissing(path) ?? []))],
    ownFiles: named.filter((path) => made.files.get(path)?.kind === 'file' && ownership.ownerOf(path) === 'scratch'),
    ownFolders: [...new Set([...named, ...folders].flatMap((path) => scratch.outlastingFolderAround(path) ?? []))],
    printing: isUnread || picked.length ? { cwd, picked, temporary: temporaryFolders(call, disk) } : undefined,
  };
}

/** The paths that unread programs may have been given. */
function mentionedIn({ plan, disk }: Ownership): string[] {
  const unread = plan.invocations.filter((each) => !each.remote && writesOf(each) === 'anything');
  const paths = unread.flatMap(({ args, cwd }) =>
    args
      .slice(0, MAX_WORDS)
      .flatMap(pathIn)
      .map((word) => (word.startsWith('/') ? word : `${cwd}/${word}`)),
  );
  const known = [...new Set(paths)].filter(isKnown).slice(0, MAX_WORDS);
  return known.map((path) => disk.real(path)).filter((path) => !NO_FILES.test(path));
}

/** The path that a word may be: `out`, or the value in `--to=out`. */
function pathIn(word: string): string[] {
  const value = word.slice(word.indexOf('=') + 1);
  const isPath = value !== '' && !value.startsWith('-') && value.length < MAX_PATH / 8 && !value.includes('\n');
  return isPath ? [value] : [];
}

/** The new things on the way to the paths that a call has printed. `since` is when it began, in Unix milliseconds. */
export function printedPaths(given: Printing & { output: string; since: number; roots: string[] }): string[] {
  const { cwd, picked, temporary, output, since, roots } = given;
  const disk = new Disk();
  const allowance = { left: MAX_NAMES };
  const isRecent = (time: number): boolean => isSince(time, since);
  const isNew = (path: string): boolean => {
    if (isWithin(cwd, path) || !isRecent(disk.entry(dirname(path)).modified)) return false;
    for (const { changed } of disk.tree(path, allowance)) if (!isRecent(changed)) return false;
    // A lone file may be an old one that was replaced, unless mktemp has picked its name.
    const isPicked = picked.some((start) => path.startsWith(start) && dirname(path) === dirname(`${start}_`));
    return isPicked || disk.entry(path).kind === 'folder';
  };
  const words = [...new Set(output.match(PRINTED_WORD)?.filter((word) => word.includes('/')))];
  const paths = [...words.slice(0, PRINTED_AT_EACH_END), ...words.slice(-PRINTED_AT_EACH_END)]
    .map((word) => resolve(cwd, word.replace(/\.$/, '')))
    .filter((path) => !NO_FILES.test(path))
    .map((path) => disk.real(path, false))
    .filter((path) => !roots.some((root) => isWithin(path, root)));
  const newTopOf = (path: string): string | undefined => {
    const folders = upFrom(path);
    const firstOld = folders.findIndex((each) => !isRecent(disk.entry(each).changed));
    const [lowest, ...above] = folders.slice(0, firstOld).filter(isNew);
    // A folder that merely holds what is new may be an old one that was empty, which matters little in /tmp.
    return above.find((each) => temporary.includes(dirname(each))) ?? lowest;
  };
  return [...new Set([...new Set(paths)].flatMap((path) => newTopOf(path) ?? []))];
}
