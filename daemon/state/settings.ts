import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Family } from '../../proto/family.js';
import { settings as schema, type Settings } from '../../proto/settings.js';
import { causeOf, decode, parseJson, readBytes, validate, WatchedFile, writeDurably } from '../common/files.js';
import { lineOf } from '../common/json-places.js';
import { DERIVED, FAMILIES, HTTP_DELETE, REPLACEABLE_IDS } from '../engine/shapes/families.js';

const MAX_BYTES = 1_000_000;
/** How long calls wait for the examples of an edited file to be checked, before they go on with the last good settings. */
const PATIENCE_MS = 1000;

/** One version of the file. It is neither good nor bad while its examples are being checked. */
interface Version {
  settings?: Settings;
  problem?: string;
  checking?: Promise<unknown>;
}

interface Helpers {
  /** What is wrong with the examples of a person's own families. Their patterns may be slow, so it runs elsewhere. */
  faultInExamples(families: Family[]): Promise<string | undefined>;
  warn(message: string): void;
  onChange(settings: Settings): void;
}

/** A fault in one item of a list. */
class BadItem extends Error {
  constructor(
    message: string,
    readonly key: string,
  ) {
    super(message);
  }
}

function parseSettings(document: unknown): Settings {
  const settings = validate(schema, document);
  const given = document as Partial<Settings>;
  if (settings.reach === 'classic') settings.memory_shield.enabled = given.memory_shield?.enabled ?? false;
  const fixed = FAMILIES.filter(({ id }) => !REPLACEABLE_IDS.includes(id));
  const ids = [...fixed, ...settings.families].map(({ id }) => id);
  const repeated = ids.findIndex((id, index) => ids.indexOf(id) !== index);
  const own = repeated - (ids.length - settings.families.length);
  if (repeated >= 0) throw new BadItem(`families: the id ${ids[repeated]} is taken`, `families.${own}.id`);
  const known = [...ids, ...REPLACEABLE_IDS, DERIVED, HTTP_DELETE];
  const unknown = settings.families_off.findIndex((id) => !known.includes(id));
  if (unknown >= 0) {
    throw new BadItem(`families_off: there is no family ${settings.families_off[unknown]}`, `families_off.${unknown}`);
  }
  return settings;
}

/** Adds the line to a fault that begins with its key, as in `families.0.id: ...`. */
function withLine(fault: string, bytes: Buffer | undefined, key = fault.split(': ', 1).join()): string {
  return bytes ? `${fault} (line ${lineOf(decode(bytes), key.split('.'))})` : fault;
}

function settingsIn(bytes: Buffer | undefined): Settings {
  const document = documentIn(bytes);
  try {
    return parseSettings(document);
  } catch (error) {
    const key = error instanceof BadItem ? error.key : undefined;
    throw new Error(withLine(causeOf(error), bytes, key), { cause: error });
  }
}

const documentIn = (bytes: Buffer | undefined): unknown => (bytes ? parseJson(decode(bytes)) : {});
const hasExamples = ({ families }: Settings): boolean => families.some(({ examples }) => examples);

/** The one owner of the settings file. A bad edit leaves the last good settings in force, across a restart too. */
export class SettingsFile {
  private readonly file: WatchedFile<Version>;
  private good?: Settings;
  /** What is wrong with the file as it stands. */
  problem: string | null = null;

  constructor(
    readonly path: string,
    private readonly lastGoodPath: string,
    private readonly helpers: Helpers,
  ) {
    this.file = new WatchedFile<Version>(
      path,
      MAX_BYTES,
      (bytes) => this.versionOf(bytes),
      (cause) => ({ problem: `${path}: ${cause}` }),
    );
  }

  async current(): Promise<Settings> {
    const version = this.file.current();
    if (version.checking) await version.checking;
    const { problem = null } = version;
    if (problem && problem !== this.problem) this.helpers.warn(`${problem}; the last good settings stay in force`);
    this.problem = problem;
    const settings = version.settings ?? this.good ?? this.lastGood();
    const changed = settings !== this.good;
    this.good = settings;
    if (changed) this.helpers.onChange(settings);
    return settings;
  }

  /** Changes the file's document, and leaves the other keys as the person wrote them. Throws if the result is invalid. */
  async update(change: (document: Partial<Settings>) => object): Promise<Settings> {
    const next = change(documentIn(readBytes(this.path, MAX_BYTES)) as Partial<Settings>);
    const settings = parseSettings(next);
    const fault = hasExamples(settings) ? await this.helpers.faultInExamples(settings.families) : undefined;
    if (fault) throw new Error(fault);
    writeDurably(this.path, `${JSON.stringify(next, null, 2)}\n`);
    return this.current();
  }

  private versionOf(bytes: Buffer | undefined): Version {
    const settings = settingsIn(bytes);
    const version: Version = {};
    const settle = (fault?: string): void => {
      if (fault) version.problem = `${this.path}: ${withLine(fault, bytes)}`;
      else version.settings = this.accept(settings, bytes);
    };
    if (hasExamples(settings)) {
      version.checking = this.checkExamples(settings.families, settle);
    } else {
      settle();
    }
    return version;
  }

  private async checkExamples(families: Family[], settle: (fault?: string) => void): Promise<void> {
    const faultIn = (some: Family[]): Promise<string | undefined> => this.helpers.faultInExamples(some).catch(causeOf);
    // The checker may be slow to start on a busy machine, which says nothing about the patterns.
    await faultIn([]);
    await Promise.race([faultIn(families).then(settle), sleep(PATIENCE_MS)]);
  }

  private accept(settings: Settings, bytes: Buffer | undefined): Settings {
    try {
      if (bytes) writeDurably(this.lastGoodPath, bytes);
      else if (existsSync(this.lastGoodPath)) rmSync(this.lastGoodPath);
    } catch (error) {
      this.helpers.warn(`The last good settings could not be kept: ${causeOf(error)}`);
    }
    return settings;
  }

  private lastGood(): Settings {
    try {
      return parseSettings(documentIn(readBytes(this.lastGoodPath, MAX_BYTES)));
    } catch {
      return parseSettings({});
    }
  }
}
