import { existsSync } from 'node:fs';
import type { Copy } from '../../../proto/copies.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import type { Settings } from '../../../proto/settings.js';
import { causeOf } from '../../common/files.js';
import { preview } from '../../common/redact.js';
import { count, cut, oneLine } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { HAS_CHANGED } from '../../state/copies/restore.js';
import { MEGABYTE } from '../../state/copies/store.js';
import { settleOpenCopies } from '../copies.js';
import { leaveNotice } from '../flow/notices.js';
import { noteInHistory } from '../history.js';
import { whereTyped } from '../projects.js';
import type { Services } from '../services.js';
import { localTime, pathFrom, projectsInWords } from '../wording.js';

const LISTED = 20;
const RESTORING_MS = 300_000;

/** What is kept, as a sentence. */
export function keepingInWords({ reach, undo, undo_limits: { days } }: Settings): string {
  if (reach === 'classic' || undo === 'off') return 'No copies of deleted files are kept.';
  if (undo === 'all') return `Deleted files are kept for ${count(days, 'day')}.`;
  return `Your deleted files are not kept. An agent's own are, for ${count(days, 'day')}, when a scar lets it delete them.`;
}

function hintFor({ settings }: Services, { scarCommand }: Caller): string {
  return settings.undo === 'all'
    ? ''
    : `\n${keepingInWords(settings)}\nTo keep all that agents delete: ${scarCommand} set undo all`;
}

export async function undo(services: Services, caller: Caller, text: string): Promise<Outcome> {
  const { sidecar, home, settings } = services;
  // A phone turns `--` into a dash.
  const words = text.toLowerCase().replaceAll('—', '--').split(/\s+/).filter(Boolean);
  const [name, ...others] = words.filter((word) => word !== '--force');
  if (others.length || (words.includes('--force') && (!name || name === '--clear'))) {
    throw new Refusal(
      'bad_argument',
      'Name one copy.',
      `Use: ${caller.scarCommand} undo [last|<id>] [--force], or ${caller.scarCommand} undo --clear`,
    );
  }
  sidecar.copies.sweep();
  sidecar.copies.trim(settings.undo_limits);
  if (name === '--clear') return clear(services, caller);

  await settleOpenCopies(services, () => true);
  // A home that has gone has been taken into another.
  const copies = sidecar.copies
    .all()
    .filter((each) => each.state !== 'open' && (each.home === home.path || !existsSync(each.home)));
  if (!name) return listCopies(services, caller, copies);
  const meant = name === 'last' ? await lastOf(services, caller, copies) : copies.find(({ id }) => id === name);
  if (meant) return restore(services, caller, meant, words.includes('--force'));
  const error = name === 'last' ? 'There is no copy from this project.' : `There is no copy ${preview(name, 40)}.`;
  const forgets = /^#?\d+$/.test(name) ? `\nTo end a scar: ${caller.scarCommand} forget ${name}` : '';
  throw new Refusal(
    'not_found',
    error,
    `\nTo list the copies: ${caller.scarCommand} undo${forgets}${hintFor(services, caller)}`,
  );
}

/** The newest that has not been put back, so that asking again goes further back. */
async function lastOf(services: Services, caller: Caller, copies: Copy[]): Promise<Copy | undefined> {
  const { isHere } = await whereTyped(services, caller);
  const own = copies.filter(({ project, aside }) => isHere(project) && !aside);
  return own.findLast(({ state }) => state === 'kept') ?? own.at(-1);
}

function clear(services: Services, caller: Caller): Outcome {
  const all = services.sidecar.copies.all();
  for (const { id } of all) services.sidecar.copies.remove(id);
  const message = `Deleted ${all.length} ${all.length === 1 ? 'copy' : 'copies'}.`;
  noteInHistory(services, caller, 'changed', message);
  return done('changed', message);
}

function listCopies(services: Services, caller: Caller, all: Copy[]): Outcome {
  const copies = all.toReversed().map(({ id, ts, project, preview: call, files, bytes, scratch, state }) => ({
    id,
    ts,
    project,
    preview: call,
    files,
    bytes,
    scratch,
    restored: state === 'restored',
  }));
  if (!copies.length) return done('read', `There are no copies.${hintFor(services, caller)}`, { copies });
  const lines = copies.slice(0, LISTED).map(({ id, ts, project, preview: call, files, bytes, scratch, restored }) => {
    const facts = [
      projectsInWords([project]),
      count(files, 'file'),
      bytes >= MEGABYTE && `${Math.round(bytes / MEGABYTE)} MB`,
      scratch && 'scratch',
      restored && 'put back',
    ];
    return `${id}  ${localTime(caller, ts)}  ${cut(oneLine(call), 80)} (${facts.filter(Boolean).join(', ')})`;
  });
  const more = copies.length > LISTED ? [`and ${copies.length - LISTED} older, which \`scar undo --json\` lists`] : [];
  return done(
    'read',
    ['Copies, newest first:', ...lines, ...more, `To put one back: ${caller.scarCommand} undo <id>`].join('\n'),
    { copies },
  );
}

async function restore(services: Services, caller: Caller, meant: Copy, force: boolean): Promise<Outcome> {
  const { sidecar, workers, settings } = services;
  const { id, host, chat, preview: call } = meant;
  const draft = sidecar.copies.startDraft(settings.undo_limits);
  const input = { folder: sidecar.copies.folderOf(id), force, draft: draft.folder, room: draft.room };
  const result = await workers
    .run({ task: 'restoreCopy', input, characters: 0, deadline: Date.now() + RESTORING_MS })
    .catch(causeOf);
  if (typeof result !== 'object') {
    sidecar.copies.endDraft(draft);
    throw new Refusal(
      'internal',
      `Copy ${id} could not be put back: ${oneLine(result ?? 'a folder does not answer')}.`,
      'The copy stays.',
    );
  }

  const { files, left, replaced, wasForced } = result;
  const about = {
    ...meant,
    id: draft.id,
    ts: Date.now() / 1000,
    preview: `what undo ${id} replaced`,
    state: 'kept' as const,
    aside: !wasForced,
  };
  const saved = sidecar.copies.endDraft(draft, replaced && { ...about, ...replaced });
  if (!left.length) sidecar.copies.change(id, { state: 'restored' });
  sidecar.copies.trim(settings.undo_limits);
  if (files) {
    noteInHistory(services, caller, 'undone', `${id}, ${count(files, 'file')}: ${call}`);
    const text = `The person has used scar to put back ${count(files, 'file')}, undoing: ${call}. Do not remove them again unless they ask.`;
    leaveNotice(services, { host, chat, text, for_agent: true });
  }

  const shown = (path: string): string => oneLine(pathFrom(caller.cwd, path));
  const lines = [
    files || left.length
      ? `Put back ${count(files, 'file')} from before: ${cut(call, 80)}`
      : `All is in place as it was before: ${cut(call, 80)}`,
    ...(saved ? [`What was there is now copy ${saved.id}.`] : []),
    ...left.slice(0, LISTED).map(([path, cause]) => `Left alone: ${shown(path)} ${oneLine(cause)}.`),
    ...(left.length > LISTED ? [`and ${left.length - LISTED} more`] : []),
    ...(left.some(([, cause]) => cause === HAS_CHANGED)
      ? [`To replace what has changed, and keep a copy of it: ${caller.scarCommand} undo ${id} --force`]
      : []),
  ];
  return done('restored', lines.join('\n'), { files, left: left.map(([path]) => path), replaced: saved?.id });
}
