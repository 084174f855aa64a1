import { existsSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { methods, type Params } from '../../../proto/methods.js';
import { handle } from '../../actions/flow/flow.js';
import { tellOwner } from '../../actions/flow/notices.js';
import { unsavedWarning } from '../../actions/keep.js';
import { logOf } from '../../actions/log.js';
import type { Services } from '../../actions/services.js';
import { readBytes } from '../../common/files.js';
import { HERMES_HOST } from './host.js';
import { inHome } from './layout.js';

// shim/outbox.py leaves a file for each Deny that it could not get into the ledger. Hermes may have exited since.

const MAX_BYTES = 4_000_000;
const LEARNING_MS = 10_000;
/** The longest that a request waits for the held Denies to be stored. */
const WAIT_MS = 1000;

/** A file that is no Deny is moved aside. */
function denyIn(file: string): Params<'approval_response'> {
  try {
    const given = methods.approval_response.params.parse(JSON.parse(String(readBytes(file, MAX_BYTES))));
    return { ...given, choice: 'deny', age_s: (Date.now() - statSync(file).mtimeMs) / 1000 };
  } catch (error) {
    renameSync(file, `${file}.unreadable`);
    throw error;
  }
}

async function collect(services: Services, file: string): Promise<void> {
  const { sidecar, home } = services;
  const params = existsSync(file) && sidecar.quietly('read a held Deny', () => denyIn(file));
  if (!params) return;
  const { taught } = await handle(services, HERMES_HOST.decode({ hook: 'approval_response', params }, services));
  home.ledger.flush();
  if (unsavedWarning(home) || !existsSync(file)) return;
  rmSync(file);
  if (taught?.notice) tellOwner(services, HERMES_HOST.name, taught.notice, taught.scars);
}

async function collectAll(services: Services, folder: string): Promise<void> {
  // Each name starts with its time.
  const names = readdirSync(folder).filter((name) => name.endsWith('.json'));
  for (const name of names.sort()) {
    const patient = { ...services, deadline: Date.now() + LEARNING_MS, isWaiting: () => Promise.resolve(true) };
    await collect(patient, join(folder, name));
  }
  if (existsSync(folder) && !readdirSync(folder).length) rmdirSync(folder);
}

/** Comes before each request, so that the Denies hold for it. */
export async function collectHeldDenies(services: Services): Promise<void> {
  const folder = inHome(services.home.path).heldDenies;
  if (!existsSync(folder)) return;
  const collecting = collectAll(services, folder).catch((error: Error) =>
    logOf(services).warn({ error: error.name }, 'could not collect the held Denies'),
  );
  await Promise.race([collecting, sleep(WAIT_MS, undefined, { ref: false })]);
}
