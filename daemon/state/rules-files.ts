import { rememberedRules, type RememberedRules, type Rule } from '../../proto/rules.js';
import type { Settings } from '../../proto/settings.js';
import { decode, parseJson, readBytes, validate, writeDurably } from '../common/files.js';
import { PROJECT_RULES, type Mistake } from '../engine/rules-file/read.js';
import type { Suspects } from '../engine/shapes/key-words.js';
import { suspectsOf } from './in-force.js';
import type { Scar } from './scars/scar.js';

const MAX_FILES = 100;
const MAX_SUSPECTS = 5000;
const MAX_BYTES = 64_000_000;

/** A rules file as scar last read it. It is plain data, and is replaced when the file changes. */
export interface RulesFile extends RememberedRules {
  path: string;
  mistakes: Mistake[];
  /** The scars of all the file's rules in force. Absent until the file has been read under the present settings. */
  scars?: Scar[];
}

/** By path. */
export type RulesFiles = Record<string, RulesFile>;

const NONE: RulesFiles = {};

export function rulesInForce({ rules, lastGood, takenOut }: RememberedRules): Rule[] {
  return [...rules, ...lastGood, ...takenOut];
}

/** The one owner of rules-files.json. The files themselves lie in projects, so only the guards read them. */
export class KnownRulesFiles {
  private files?: RulesFiles;
  private settings?: Settings;

  constructor(readonly path: string) {}

  /** The same object until something changes. Classic reach has none. */
  current(settings: Settings): RulesFiles {
    return settings.reach === 'deep' ? this.known(settings) : NONE;
  }

  /** The files as last read. They are read again when the settings change, since those decide what a command means. */
  private known(settings: Settings): RulesFiles {
    this.files ??= this.stored();
    if (settings !== this.settings) {
      const unread = Object.values(this.files).map((file) => [file.path, { ...file, scars: undefined }] as const);
      this.files = Object.fromEntries(unread);
      this.settings = settings;
    }
    return this.files;
  }

  hasRules(settings: Settings): boolean {
    return Object.values(this.current(settings)).some((file) => rulesInForce(file).length);
  }

  /** Replaces a file's rules. They are in force at once, even if this throws because they cannot be stored. */
  change(given: RulesFile, settings: Settings): void {
    const file = given.scars ? { ...given, suspects: suspectsIn(given.scars, given, settings) } : given;
    const { [file.path]: old, ...others } = this.known(settings);
    const isNothing = !file.version && !rulesInForce(file).length;
    const entries = [...Object.entries(others), ...(isNothing ? [] : [[file.path, file] as const])];
    this.files = Object.fromEntries(entries.slice(-MAX_FILES));
    if (old && JSON.stringify(remembered(old)) === JSON.stringify(remembered(file))) return;
    const files = Object.fromEntries(Object.values(this.files).map((each) => [each.path, remembered(each)]));
    writeDurably(this.path, `${JSON.stringify({ scar_rules_files_version: 1, files })}\n`);
  }

  private stored(): RulesFiles {
    try {
      const bytes = readBytes(this.path, MAX_BYTES);
      const files = bytes ? validate(rememberedRules, parseJson(decode(bytes))).files : {};
      return Object.fromEntries(Object.entries(files).map(([path, file]) => [path, { ...file, path, mistakes: [] }]));
    } catch {
      // Each file is read again at the next call in its project.
      return {};
    }
  }
}

/**
 * What to stop during an outage. That includes a project's rules file itself, since an edit then would be taken for the
 * person's.
 */
function suspectsIn(scars: Scar[], { top }: RulesFile, settings: Settings): Suspects {
  const { keyWords, names } = suspectsOf(scars, settings);
  const own = top !== undefined && scars.length ? [[PROJECT_RULES]] : [];
  return { keyWords: keyWords.slice(0, MAX_SUSPECTS), names: [...own, ...names].slice(0, MAX_SUSPECTS) };
}

function remembered({ top, version, told, rules, lastGood, takenOut, suspects }: RememberedRules): RememberedRules {
  return { top, version, told, rules, lastGood, takenOut, suspects };
}
