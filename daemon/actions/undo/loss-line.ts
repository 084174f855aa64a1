import type { Change, RefChange, Step, StepChanges } from '../../../proto/journal.js';
import { inList } from '../../common/text.js';
import { isLostRef, lossIn, type Loss } from '../../journal/losses.js';
import { isKept } from '../../journal/version.js';
import { amountOf, filesInWords, labelOf, nameIn, refInWords, someOf, unkeptInWords } from './phrases.js';

// The one line that a loss gets.

const VERBS: Record<Loss, string> = {
  deleted: 'deleted',
  emptied: 'emptied',
  discarded: 'discarded the uncommitted changes to',
};

function lostFilesInWords(folder: string, lost: Change[]): string[] {
  return (Object.keys(VERBS) as Loss[]).flatMap((loss) => {
    const alike = lost.filter((change) => lossIn(change) === loss);
    const pathsOf = (isFolder: boolean): string[] =>
      alike.filter(({ before }) => (before?.kind === 'folder') === isFolder).map(({ path }) => path);
    const [files, folders] = [pathsOf(false), pathsOf(true).map((path) => `${nameIn(folder, path)}/`)];
    const things = [
      ...(files.length ? [filesInWords(folder, files)] : []),
      ...(folders.length ? [someOf(folders, 3)] : []),
    ];
    return things.length ? `${VERBS[loss]} ${inList(things)}` : [];
  });
}

function lostRefInWords(folder: string, change: RefChange): string {
  const { kind, unshared } = change;
  const work = kind === 'stash' ? `changes to ${amountOf(unshared ?? 0, 'file')}` : amountOf(unshared ?? 0, 'commit');
  return `${refInWords(folder, change)}${unshared ? ` (${work} found nowhere else)` : ''}`;
}

/** Undefined if the step has no loss. Paths are given from `folder`. */
export function lossLine(step: Step, { files, refs }: StepChanges, folder: string): string | undefined {
  const [lost, lostRefs] = [files.filter(({ isLoss }) => isLoss), refs.filter(isLostRef)];
  if (!lost.length && !lostRefs.length) return undefined;

  const deeds = lostFilesInWords(folder, lost);
  if (lostRefs.length)
    deeds.push(
      `deleted ${someOf(
        lostRefs.map((change) => lostRefInWords(folder, change)),
        3,
      )}`,
    );
  const isShared = [...lost, ...lostRefs].some((each) => each.isShared);
  const sentences = [`${isShared ? `While ${labelOf(step)} ran, something` : labelOf(step)} ${inList(deeds)}.`];

  const unkept = lost.flatMap(({ path, before }) =>
    before?.notKept ? { path, version: before, why: before.notKept } : [],
  );
  const goneRefs = lostRefs.filter(({ kind, pruned }) => kind === 'history' || pruned);
  const gone = [
    ...(unkept.length ? [unkeptInWords(folder, unkept)] : []),
    ...goneRefs.slice(0, 3).map((change) => refInWords(folder, change)),
  ];
  if (gone.length) sentences.push(`scar has no copy of ${inList(gone)}.`);
  if (step.unseen?.length) sentences.push(unseenInWords(folder, step.unseen));
  if (lost.some(({ before }) => isKept(before)) || goneRefs.length < lostRefs.length)
    sentences.push(`To undo${gone.length ? ' the rest' : ''}: ${step.command} undo ${step.id}`);
  return sentences.join(' ');
}

export function unseenInWords(folder: string, roots: string[]): string {
  const names = roots.map((root) => (root === folder ? 'the project' : nameIn(folder, root)));
  return `scar had not yet seen all of ${someOf(names, 3)}, so more may be gone.`;
}
