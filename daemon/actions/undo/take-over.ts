import { readdir, rm, rmdir } from 'node:fs/promises';
import { locations } from '../../common/locations.js';
import type { Sidecar } from '../../state/sidecar.js';
import type { Connection } from '../services.js';

// The copies of version 0.3.0 become steps of the journal. Each is deleted only once its step is stored.

const READING_MS = 300_000;

type Daemon = Pick<Connection, 'sidecar' | 'workers'>;

const running = new WeakMap<Sidecar, Promise<void>>();

async function takeOver({ sidecar, workers }: Daemon, folder: string): Promise<void> {
  const { steps } = sidecar.journal;
  const input = { folder, store: locations.journal };
  const old = await workers.run({ task: 'readOldCopy', input, characters: 0, deadline: Date.now() + READING_MS });
  if (!old || 'isUnknown' in old) return;
  if ('step' in old && old.files.length) {
    steps.add(old.step, { files: old.files, refs: [] });
    steps.save();
  }
  // This file goes first, so that what a crash leaves is recognised as an incomplete copy.
  await rm(`${folder}/copy.json`, { force: true });
  await rm(folder, { recursive: true, force: true });
}

async function takeOverAll(daemon: Daemon): Promise<void> {
  for (const name of await readdir(locations.copies).catch(() => [])) {
    const work = (): Promise<void> => takeOver(daemon, `${locations.copies}/${name}`);
    await daemon.sidecar.journal
      .withoutSweeps(work)
      .catch((error: NodeJS.ErrnoException) =>
        daemon.sidecar.log.warn({ error: error.code ?? error.name }, 'an old copy could not be taken over yet'),
      );
  }
  await rmdir(locations.copies).catch(() => undefined);
}

/** Converts every old copy. One that fails, as on a full disk, stays for the next time. */
export function takeOverCopies(daemon: Daemon): Promise<void> {
  const work = running.get(daemon.sidecar) ?? takeOverAll(daemon).finally(() => running.delete(daemon.sidecar));
  running.set(daemon.sidecar, work);
  return work;
}
