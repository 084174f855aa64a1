import { OWNER_KEYS } from '../../../proto/settings.js';
import { Refusal, type Outcome } from '../../../proto/outcome.js';
import { causeOf } from '../../common/files.js';
import { PROGRAM_SURFACE } from '../../common/locations.js';
import { firstWord } from '../../common/text.js';
import { changed } from './amend.js';
import type { Caller } from '../../engine/caller.js';
import type { Services } from '../services.js';

type Document = Record<string, unknown>;

/** JSON where it is JSON, so that `true`, `20` and `["a"]` keep their types. Anything else is text. */
function valueIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function withValue(document: unknown, [key, ...deeper]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const section = (typeof document === 'object' && !Array.isArray(document) ? document : {}) as Document;
  return { ...section, [key]: withValue(section?.[key], deeper, value) };
}

const OWN_TERMINALS = [PROGRAM_SURFACE, 'cli', 'tui', 'local'];

/** Whoever is taken for the owner in a chat must not be able to lock the real one out. */
function requireTerminal({ settings }: Services, { surface }: Caller, key: string): void {
  if (settings.reach === 'classic' || !OWNER_KEYS.test(key) || OWN_TERMINALS.includes(surface)) return;
  throw new Refusal(
    'not_owner',
    `${key} cannot be set from a chat.`,
    `On the computer that runs scar, type: scar set ${key} <platform:id>`,
  );
}

/** Changes one setting, named with dots, if the result is valid. */
export async function set(services: Services, caller: Caller, text: string): Promise<Outcome> {
  const [key, typed] = firstWord(text);
  const usage = `Use: ${caller.scarCommand} set first_no block`;
  if (!typed || !/^[a-z][\w.]{0,80}$/.test(key)) throw new Refusal('bad_argument', 'Give a key and its value.', usage);
  requireTerminal(services, caller, key);
  const { settingsFile } = services.sidecar;
  const given = valueIn(typed);
  // A list may be typed as its items, with commas or blanks between them.
  const isList =
    Array.isArray((services.settings as Record<string, unknown>)[key]) &&
    typeof given !== 'object' &&
    !typed.startsWith('[');
  const value = isList ? typed.split(/[\s,]+/).filter(Boolean) : given;
  try {
    await settingsFile.update((document) => withValue(document, key.split('.'), value) as Document);
  } catch (error) {
    throw new Refusal('bad_argument', `${settingsFile.path}: ${causeOf(error)}.`, 'Nothing changed.', { field: key });
  }
  return changed(services, caller, `${key} is now ${JSON.stringify(value)}, in every host and Hermes profile.`);
}
