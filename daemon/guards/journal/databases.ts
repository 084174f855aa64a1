import { isKnown } from '../../common/unknown.js';
import type { Invocation } from '../../engine/invocation.js';
import { databaseOf } from '../../engine/shapes/named-targets.js';
import type { GuardInput } from '../input.js';

/** The SQLite file that an invocation works on, if the journal is to keep it and the invocation reaches no other. */
export function keptDatabaseOf(invocation: Invocation, { settings, disk }: GuardInput): string | undefined {
  const { program, args, stdin, remote, otherFolders, doubtful } = invocation;
  if (settings.undo !== 'all' || !program.startsWith('sqlite') || remote || doubtful || otherFolders?.length)
    return undefined;
  if (!args.every(isKnown) || /\battach\b|\.open\b/i.test([stdin, ...args].join(' '))) return undefined;
  const file = databaseOf(invocation, disk);
  return file !== undefined && disk.entry(file).kind === 'file' ? file : undefined;
}
