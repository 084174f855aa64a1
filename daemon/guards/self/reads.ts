import { pathIn } from '../../disk/paths.js';
import type { Invocation } from '../../engine/invocation.js';
import { namedReadsIn } from '../../engine/reads.js';
import { foldersListedBy } from '../../programs/table.js';
import type { GuardInput } from '../input.js';

/** A folder of scar's that may not be read. */
export interface Closed {
  /** Only a path that matches can lead there, so no other is looked up on disk. */
  mayLeadThere(word: string, cwd: string): boolean;
  isNamedIn(code: string): boolean;
  isAt(real: string, readsTrees: boolean): boolean;
}

/** Whether a call reads a path in that folder, or names one to a program, which may load it by itself. */
export function namesPathIn(input: GuardInput, closed: Closed): boolean {
  const { analysis, disk } = input;
  const leadsThere = (word: string, cwd: string, readsTrees: boolean): boolean =>
    closed.mayLeadThere(word, cwd) &&
    disk.locate(pathIn(cwd, word), true).some(({ real }) => closed.isAt(real, readsTrees));
  const namesIt = (invocation: Invocation): boolean => {
    const { program, args, cwd, code = '', remote } = invocation;
    if (remote || program === 'echo' || program === 'printf') return false;
    const words = args.map((word) => word.replace(/^-*\w+=|^@/, ''));
    const walked = program === 'find' ? foldersListedBy(invocation) : [];
    return closed.isNamedIn(code) || words.some((word) => word && leadsThere(word, cwd, walked.includes(word)));
  };
  return (
    analysis.deep.invocations.some(namesIt) ||
    namedReadsIn(input).some(({ path, tree = false }) => leadsThere(path, '/', tree))
  );
}
