import type { Change, Origin, StepChanges } from '../../proto/journal.js';
import { inWholeDatabases } from './changes.js';
import { isSharedMemory } from './database.js';
import type { FollowedCall } from './followed-call.js';
import type { Steps } from './steps.js';
import { hasSameStamp, isKept, without } from './version.js';

// Turns a call's changes into its step.

export function nobodyIn(project: string): Origin {
  return { kind: 'between', home: '', host: '', command: '', chat: '', turn: '', project, label: '' };
}

export function isEmpty({ files, refs }: StepChanges): boolean {
  return !files.length && !refs.length;
}

/** Adds what the call's text says of each change, and the copy that was made for it. */
export function explained(changes: Change[], call: FollowedCall, keepsAll: boolean): Change[] {
  const all = changes.map((change): Change => {
    const { path, before, database } = change;
    const { version: copy, isScratch, leftOut } = call.targetAt(path) ?? {};
    const fits =
      copy?.kind === 'folder'
        ? before?.kind === 'folder' && before.inode === copy.inode
        : hasSameStamp(before, copy) || isSharedMemory(path, database ?? '');
    // A link's target is in the index, so it can be put back whatever the `undo` setting is.
    const seen = before?.kind === 'link' && !keepsAll ? without(before, 'setting') : before;
    const kept = seen && fits && copy && (isKept(copy) || !isKept(seen)) ? copy : seen;
    return {
      path,
      after: change.after,
      order: change.order,
      database,
      isShared: change.isShared,
      before: kept && leftOut === 'shredded' ? without(kept, leftOut) : kept,
      named: call.fateOf(path),
      isScratch: (fits && isScratch) || undefined,
    };
  });
  return inWholeDatabases(all);
}

/** Shredding is meant to leave nothing, so the file's earlier versions go too. Returns whether there is such a file. */
export function forgetShredded(steps: Steps, changes: Change[]): boolean {
  const isShredded = ({ before }: Change): boolean => before?.notKept?.reason === 'shredded';
  const paths = new Set(changes.flatMap((change) => (isShredded(change) ? change.path : [])));
  for (const { id } of paths.size ? steps.all() : []) {
    const { files, refs } = steps.changesOf(id);
    const held = files.filter(({ path, before }) => paths.has(path) && isKept(before));
    for (const change of held) change.before &&= without(change.before, 'shredded');
    if (held.length) steps.change(id, {}, { files, refs });
  }
  return paths.size > 0;
}
