import { isKnown } from '../../common/unknown.js';
import type { Invocation, TrailStep } from '../../engine/invocation.js';
import { databaseOf } from '../../engine/shapes/named-targets.js';
import { writesOf } from '../../programs/table.js';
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

/**
 * Whether all that an invocation could destroy is a file that the journal is to keep. A script of the project that was
 * read to the end is judged by what it runs, and not by a name such as `db:reset`.
 */
export function isLeftToJournal(invocation: Invocation, input: GuardInput): boolean {
  if (keptDatabaseOf(invocation, input) !== undefined) return true;
  const runsIt = ({ name }: TrailStep): boolean =>
    name.split(' ')[0] === invocation.program && invocation.args.includes(name.split(' ').at(-1) ?? '');
  const inner = input.projectScripts()?.invocations.filter(({ trail }) => trail.some(runsIt)) ?? [];
  const isKnownWhole = (each: Invocation): boolean =>
    ['nothing', 'named'].includes(writesOf(each)) || keptDatabaseOf(each, input) !== undefined;
  return input.settings.undo === 'all' && inner.length > 0 && inner.every(isKnownWhole);
}
