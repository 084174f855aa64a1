import { z } from 'zod';
import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { shieldSettings } from '../../proto/settings.js';
import { causeOf, decode, readBytes, validate } from '../common/files.js';
import { count } from '../common/text.js';
import { MAX_LEDGER_BYTES, parseForeign } from '../scars/ledger-format.js';
import { requireStored, store, withReceipt } from './learn.js';
import type { Asking } from './sidecar.js';
import { requireOwner } from './who.js';

/** Takes in a ledger or a nodecode scar.json, or from a config.yaml the old memory-shield plugin's settings. */
export async function importFile(asking: Asking, file = asking.home.paths.config): Promise<Outcome> {
  requireOwner(asking.who, 'scar import');
  try {
    const bytes = readBytes(file, MAX_LEDGER_BYTES);
    if (!bytes) throw new Error('there is no such file');
    return /\.ya?ml$/i.test(file) ? await importShield(asking, decode(bytes)) : importScars(asking, bytes);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // A YAML error goes on to quote the file, which holds keys.
    throw new Refusal(
      'bad_argument',
      `${file}: ${causeOf(error).split('\n', 1).join('').replace(/:$/, '')}.`,
      'Nothing was imported.',
      { field: 'file' },
    );
  }
}

function importScars(asking: Asking, bytes: Buffer): Outcome {
  const drafts = parseForeign(bytes, asking.caller.utc_offset);
  asking.home.ledger.readable();
  const added = store(asking, drafts);
  requireStored(asking, added);
  const skipped = drafts.length - added.kept.length;
  const message = `Imported ${count(added.kept.length, 'scar')}${skipped ? `; skipped ${skipped} already kept or expired` : ''}.`;
  return done('imported', message, { scars: added.kept.map(withReceipt), skipped });
}

// The old plugin's ways of reading a value. What it would have dropped as a typo is an error here.
const word = z.unknown().transform((value) =>
  value === false
    ? 'off'
    : String(value ?? '')
        .trim()
        .toLowerCase() || undefined,
);
const ids = z.unknown().transform((value) => {
  const items = Array.isArray(value) ? value.map(String) : String(value ?? '').split(/[\s,]+/);
  return items.map((id) => id.trim()).filter(Boolean);
});
const oldSettings = z
  .strictObject({
    user_profile: word,
    agent_notes: word,
    group_chats: word,
    scheduled_jobs: word,
    mode: word,
    trusted_users: ids,
    trusted_chats: ids,
    audit_log: z.unknown().transform((value) => value !== false),
    snapshots: z.unknown().transform((value) => Math.min(200, Math.max(0, Math.trunc(Number(value ?? 20))))),
  })
  .partial();

async function importShield({ sidecar }: Asking, yaml: string): Promise<Outcome> {
  const { pluginsIn } = await import('../common/hermes-config.js');
  const { enabled, entries } = pluginsIn(yaml);
  const entry = entries['memory-shield'];
  if (!entry && !enabled.includes('memory-shield')) throw new Error('it holds no memory-shield configuration');
  const {
    trusted_users = [],
    trusted_chats = [],
    ...own
  } = validate(oldSettings, { ...entry?.config, ...entry?.settings });
  const current = sidecar.settingsFile.current().settings.memory_shield;
  const given = Object.entries(own).filter(([, value]) => value !== undefined);
  const memory_shield = validate(shieldSettings, { ...current, ...Object.fromEntries(given), enabled: true });
  const union = (old: (string | number)[] = [], more: string[]): string[] => [
    ...new Set([...old.map(String), ...more]),
  ];
  sidecar.settingsFile.update((document) => ({
    memory_shield,
    trusted_users: union(document.trusted_users, trusted_users),
    trusted_chats: union(document.trusted_chats, trusted_chats),
  }));
  const message = `Brought the memory-shield settings into ${sidecar.settingsFile.path} and switched the shield on, for every profile. Its log and snapshots carry on in place. Now run \`hermes plugins disable memory-shield\`.`;
  return done('imported', message, { memory_shield });
}
