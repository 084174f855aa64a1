import { z } from 'zod';
import { done, type Outcome } from '../../../proto/outcome.js';
import { shieldSettings } from '../../../proto/settings.js';
import type { Services } from '../../actions/services.js';
import { validate } from '../../common/files.js';
import { pluginsIn } from './config.js';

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

export function hasShield(yaml: string): boolean {
  const { enabled, entries } = pluginsIn(yaml);
  return 'memory-shield' in entries || enabled.includes('memory-shield');
}

/** Takes the old memory-shield plugin's settings from a config.yaml. */
export async function importShield({ sidecar, settings }: Services, yaml: string): Promise<Outcome> {
  const entry = pluginsIn(yaml).entries['memory-shield'];
  const {
    trusted_users = [],
    trusted_chats = [],
    ...own
  } = validate(oldSettings, { ...entry?.config, ...entry?.settings });
  const current = settings.memory_shield;
  const given = Object.entries(own).filter(([, value]) => value !== undefined);
  const memory_shield = validate(shieldSettings, { ...current, ...Object.fromEntries(given), enabled: true });
  const union = (old: (string | number)[] = [], more: string[]): string[] => [
    ...new Set([...old.map(String), ...more]),
  ];
  await sidecar.settingsFile.update((document) => ({
    ...document,
    memory_shield,
    trusted_users: union(document.trusted_users, trusted_users),
    trusted_chats: union(document.trusted_chats, trusted_chats),
  }));
  const message = `Brought the memory-shield settings into ${sidecar.settingsFile.path} and switched the shield on, for every profile. Its log and snapshots carry on in place. Now run \`hermes plugins disable memory-shield\`.`;
  return done('imported', message, { memory_shield });
}
