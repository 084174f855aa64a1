import { cpSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { inWords } from '../../../proto/outcome.js';
import { check, warn, type Check } from '../../hosts/checks.js';
import { hermesHome, inHome, rootOf } from '../../hosts/hermes/layout.js';
import { OWN_HOME } from '../../hosts/homes.js';
import type { SetupStep } from '../../hosts/steps.js';
import { callerFor } from '../ask.js';
import { call } from '../client.js';
import { CliError } from '../exit.js';

// The one home whose scars the hooked hosts share: the default Hermes profile's, or else scar's own.

const ADOPTION_MS = 60_000;

const defaultProfile = (): string => rootOf(hermesHome());

/** `comingHome` is the Hermes home that is being set up, if one is. */
export function sharedHome(comingHome?: string): string {
  const hasHermes = existsSync(defaultProfile()) || (comingHome && rootOf(comingHome) === defaultProfile());
  return hasHermes ? defaultProfile() : OWN_HOME;
}

/** What goes before and after the hosts are pointed at `shared`, once Hermes has come. */
export function bringTogether(shared: string): { before: SetupStep[]; after: SetupStep[] } {
  if (shared === OWN_HOME || !existsSync(OWN_HOME)) return { before: [], after: [] };
  let copy = `${OWN_HOME}-before-hermes`;
  while (existsSync(copy)) copy += '-newer';
  return {
    before: [
      { says: `bring the scars of ${OWN_HOME} into ${shared}`, isNotable: true, run: () => adoptOwnHome(shared) },
    ],
    after: [{ says: `move ${OWN_HOME} to ${copy}`, run: () => renameSync(OWN_HOME, copy) }],
  };
}

async function adoptOwnHome(home: string): Promise<void> {
  const outcome = await call('import', { caller: await callerFor({ home }), file: OWN_HOME }, ADOPTION_MS);
  if (!outcome.ok) throw new CliError(`The scars stay in ${OWN_HOME}, and in force. ${inWords(outcome)}`);
  const chatsIn = (each: string): string => join(inHome(each).data, 'chats');
  if (existsSync(chatsIn(OWN_HOME))) cpSync(chatsIn(OWN_HOME), chatsIn(home), { recursive: true, force: false });
}

export function sharedHomeCheck(): Check[] {
  if (sharedHome() === OWN_HOME || !existsSync(OWN_HOME)) return [];
  const detail = `Hermes does not have the scars in ${OWN_HOME}, which were kept before it came.`;
  return check('scars', () => warn(detail, 'Run `scar setup --host hermes`.'));
}
