import { Refusal } from '../../proto/outcome.js';
import type { Settings } from '../../proto/settings.js';
import { quote } from '../common/text.js';
import { senderOf, type Caller } from '../engine/caller.js';
import type { Workers } from '../guards/tasks.js';
import type { Home } from '../state/home.js';
import type { Sidecar } from '../state/sidecar.js';

/** What the server gives each request. */
export interface Connection {
  sidecar: Sidecar;
  workers: Workers;
  /** When the work on it must stop, on the clock of `Date.now()`. */
  deadline: number;
  /** False once the asker has given up, and has gone on without the answer. */
  isWaiting(): Promise<boolean>;
}

/** What an action works with: the daemon, the settings in force, and one home. Who asks is the `Caller`. */
export interface Services extends Connection {
  settings: Settings;
  home: Home;
}

export async function servicesFor(connection: Connection, home: string): Promise<Services> {
  const settings = await connection.sidecar.settingsFile.current();
  return { ...connection, settings, home: connection.sidecar.home(home, settings) };
}

export function requireOwner(caller: Caller, sameFromTerminal: string, prefix = ''): void {
  if (caller.owner) return;
  const sender = caller.outsider && !caller.listed && senderOf(caller);
  const change = sender
    ? `\nTo change who the owner is, type there: scar set trusted_users ${/^[\w:@.+-]+$/.test(sender) ? sender : quote(sender)}`
    : '';
  throw new Refusal(
    'not_owner',
    `${prefix}Only the owner may do that: in the CLI, their own direct chat or a trusted chat.`,
    `On the computer that runs scar, \`${sameFromTerminal}\` does the same.${change}`,
  );
}

export function requirePerson({ present }: Caller, sameFromTerminal: string): void {
  if (present) return;
  throw new Refusal(
    'unattended',
    'That needs a person, and nobody is present in this session.',
    `A person can run \`${sameFromTerminal}\`.`,
  );
}

/** A fault in the journal must not change an answer. */
export function quietly<T>({ sidecar }: Connection, work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => void sidecar.warnOfJournal(error));
}
