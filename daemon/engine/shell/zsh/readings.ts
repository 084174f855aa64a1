// No host says which shell runs a call. Where bash and zsh would differ, the call is read as each, and both count.
import type { Disk } from '../../../disk/disk.js';
import type { Invocation, Reading } from '../../invocation.js';
import { missingNamesTest } from './missing-names.js';

/** The branches of what only one of the shells would run. No other branch has such a number. */
const ONLY_BASH = -2;
const ONLY_ZSH = -3;

function keyOf(invocation: Invocation): string {
  const { program, args, cwd, otherFolders, stdin, remote, doubtful, matchesHidden, line, file, when } = invocation;
  return JSON.stringify([program, args, cwd, otherFolders, stdin, remote, doubtful, matchesHidden, line, file, when]);
}

function onlyIn(branch: number): (invocation: Invocation) => Invocation {
  return (invocation) => ({ ...invocation, branches: [...invocation.branches, branch] });
}

/** One reading with what the two have in common once, and the rest of each in its place. */
export function merged(bash: Reading, zsh: Reading, disk?: Disk): Reading {
  const findsNothing = missingNamesTest(bash.invocations, zsh.invocations, disk);
  // For each key, where bash has it: last first, so that the next is at the end.
  const places = new Map<string, number[]>();
  for (const [at, invocation] of [...bash.invocations.entries()].reverse()) {
    const key = keyOf(invocation);
    const list = places.get(key) ?? [];
    list.push(at);
    places.set(key, list);
  }
  const stretches: Invocation[][] = [];
  let next = 0;
  let waiting: Invocation[] = [];
  const addUpTo = (end: number): void => {
    stretches.push(bash.invocations.slice(next, end).map(onlyIn(ONLY_BASH)), waiting.map(onlyIn(ONLY_ZSH)));
    stretches.push(bash.invocations.slice(end, end + 1));
    next = end + 1;
    waiting = [];
  };
  for (const invocation of zsh.invocations) {
    const list = places.get(keyOf(invocation)) ?? [];
    let at = list.pop();
    while (at !== undefined && at < next) at = list.pop();
    if (at !== undefined) addUpTo(at);
    else if (!findsNothing(invocation)) waiting.push(invocation);
  }
  addUpTo(bash.invocations.length);
  const written = new Set(bash.writes.map(({ path }) => path));
  return {
    invocations: stretches.flat(),
    writes: [...bash.writes, ...zsh.writes.filter(({ path }) => !written.has(path))],
    limit: bash.limit ?? zsh.limit,
  };
}
