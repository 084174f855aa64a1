import type { RefChange, Step } from '../../../proto/journal.js';
import { done, type Outcome } from '../../../proto/outcome.js';
import type { Caller } from '../../engine/caller.js';
import { mergeRefChanges } from '../../journal/git/put-back.js';
import { isDeletion } from '../../journal/git/refs.js';
import type { Services } from '../services.js';
import { projectsInWords } from '../wording.js';
import { stepsHere, stepsOfHome } from './choose.js';
import { keepingHint } from './keeping.js';
import { amountOf, labelOf, nameIn, refInWords, someOf, timeInWords } from './phrases.js';

const LISTED = 20;
const NAMES = 3;
/** For a step with more files, the list leaves out the refs, since finding them means reading all its changes. */
const FEW_FILES = 200;

/** `removed a.txt and b.txt; changed c.txt`. A step's paths are in this order. */
function filesDoneIn({ removed, changed, made, paths }: Step, folder: string): string[] {
  if (!removed && !changed && !made)
    return paths.length
      ? [
          someOf(
            paths.map((path) => `${nameIn(folder, path)}/`),
            NAMES,
          ),
        ]
      : [];
  let from = 0;
  return Object.entries({ removed, changed, added: made }).flatMap(([verb, amount]) => {
    const names = paths.slice(from, (from += amount)).map((path) => nameIn(folder, path));
    if (!amount) return [];
    return `${verb} ${names.length ? someOf(names, NAMES, amount) : amountOf(amount, 'file')}`;
  });
}

export function refsDoneIn(refs: RefChange[], folder: string): string[] {
  const verbOf = (change: RefChange): string => {
    if (change.kind === 'history' || isDeletion(change)) return 'deleted';
    return change.before ? 'moved' : 'made';
  };
  const merged = mergeRefChanges(refs);
  // HEAD moves with its branch.
  const named = merged.filter(({ kind }) => kind !== 'head');
  return (named.length ? named : merged).map((change) => `${verbOf(change)} ${refInWords(folder, change)}`);
}

function lineOf({ sidecar }: Services, caller: Caller, step: Step, isHere: boolean): string {
  const { id, ts, project, made, changed, removed, kept, isRestored } = step;
  const folder = isHere ? caller.cwd : project;
  const refs = made + changed + removed <= FEW_FILES ? sidecar.journal.steps.changesOf(id).refs : [];
  const deeds = [...filesDoneIn(step, folder), ...refsDoneIn(refs, folder).slice(0, NAMES)];
  const notes = [
    !isHere && `in ${projectsInWords([project])}`,
    kept < changed + removed && `${kept ? (changed + removed - kept).toLocaleString('en-US') : ''} not kept`.trim(),
    isRestored && (kept > 0 || refs.length > 0) && 'undone',
  ].filter(Boolean);
  const note = notes.length ? ` (${notes.join(', ')})` : '';
  return `${id}  ${timeInWords(caller, ts)}  ${labelOf(step)}: ${deeds.join('; ')}${note}`;
}

function asData(step: Step): object {
  const {
    id,
    ts,
    kind,
    project,
    paths,
    made,
    changed,
    removed,
    kept,
    bytes,
    isLoss = false,
    isRestored = false,
  } = step;
  const preview = kind === 'between' ? labelOf(step) : step.label;
  const counts = { files: kept, bytes, made, changed, removed };
  return { id, ts, kind, project, preview, paths, ...counts, loss: isLoss, restored: isRestored };
}

/** This project's steps, or every project's if it has none. The data always has them all. */
export async function listSteps(services: Services, caller: Caller): Promise<Outcome> {
  const [all, here] = [stepsOfHome(services), await stepsHere(services, caller)];
  const copies = all.map(asData);
  if (!all.length) return done('read', `The journal is empty.${keepingHint(services, caller)}`, { copies });

  const steps = here.length ? here : all;
  // A loss must not be pushed off the list by the edits that came after it.
  const olderLosses = steps.slice(LISTED).filter(({ isLoss, isRestored }) => isLoss && !isRestored);
  const shown = [...steps.slice(0, LISTED), ...olderLosses.slice(0, LISTED / 2)];
  const others = all.length - shown.length;
  const lines = [
    `What has changed${here.length ? ' in this project' : ''}, newest first:`,
    ...shown.map((step) => lineOf(services, caller, step, here.length > 0)),
    ...(others ? [`${amountOf(others, 'more step')}, older or from other projects: scar undo --json`] : []),
    `To look at one: ${caller.scarCommand} diff <id>`,
    `To take it back: ${caller.scarCommand} undo <id>`,
  ];
  return done('read', lines.join('\n'), { copies });
}
