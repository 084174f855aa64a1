import { existsSync, rmSync } from 'node:fs';
import { settings as schema, type Settings } from '../../proto/settings.js';
import { causeOf, decode, parseJson, readBytes, validate, WatchedFile, writeDurably } from '../common/files.js';
import { FAMILIES } from '../engine/shapes/families.js';
import { Shaper } from '../engine/shapes/shapes.js';
import { read } from '../engine/shell/read.js';

const MAX_BYTES = 1_000_000;

export interface InForce {
  settings: Settings;
  shaper: Shaper;
}

function parseSettings(document: unknown): InForce {
  const settings = validate(schema, document);
  const ids = [...FAMILIES, ...settings.families].map(({ id }) => id);
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  if (repeated) throw new Error(`families: the id ${repeated} is taken`);
  const unknown = settings.families_off.find((id) => !ids.includes(id));
  if (unknown) throw new Error(`families_off: there is no family ${unknown}`);
  checkExamples(settings);
  return { settings, shaper: new Shaper(settings) };
}

/** A person's own family is held to its examples, as the built-in ones are by the tests. */
function checkExamples({ families }: Settings): void {
  const shaper = new Shaper({ reach: 'deep', families, families_off: [] });
  for (const [index, { id, examples }] of families.entries()) {
    const matches = (command: string): boolean =>
      read(command, 'shell', { reach: 'deep', cwd: '/', variables: {} })
        .invocations.flatMap((invocation) => shaper.shapesOf(invocation))
        .some(({ tokens }) => tokens.includes(id));
    const missed = examples?.match.findIndex((command) => !matches(command)) ?? -1;
    if (missed >= 0) throw new Error(`families.${index}.examples.match.${missed}: the rules do not match it`);
    const caught = examples?.no_match.findIndex(matches) ?? -1;
    if (caught >= 0) throw new Error(`families.${index}.examples.no_match.${caught}: the rules match it`);
  }
}

const documentIn = (bytes: Buffer | undefined): unknown => (bytes ? parseJson(decode(bytes)) : {});

/** The one owner of the settings file. A bad edit leaves the last good settings in force, across a restart too. */
export class SettingsFile {
  private readonly file: WatchedFile<InForce | string>;
  private good?: InForce;
  /** What is wrong with the file as it stands. */
  problem: string | null = null;

  constructor(
    readonly path: string,
    private readonly lastGoodPath: string,
    private readonly warn: (message: string) => void,
    private readonly onChange: (settings: Settings) => void,
  ) {
    this.file = new WatchedFile<InForce | string>(
      path,
      MAX_BYTES,
      (bytes) => this.accept(bytes),
      (cause) => `${path}: ${cause}`,
    );
  }

  current(): InForce {
    const found = this.file.current();
    const problem = typeof found === 'string' ? found : null;
    if (problem && problem !== this.problem) this.warn(`${problem}; the last good settings stay in force`);
    this.problem = problem;
    const good = typeof found === 'string' ? (this.good ?? this.lastGood()) : found;
    if (good !== this.good) this.onChange(good.settings);
    return (this.good = good);
  }

  /** Merges keys into the file, and leaves the others as the person wrote them. */
  update(change: (document: Partial<Settings>) => object): void {
    this.current();
    if (this.problem) throw new Error(this.problem);
    const document = documentIn(readBytes(this.path, MAX_BYTES)) as Partial<Settings>;
    const next = { ...document, ...change(document) };
    parseSettings(next);
    writeDurably(this.path, `${JSON.stringify(next, null, 2)}\n`);
  }

  private accept(bytes: Buffer | undefined): InForce {
    const parsed = parseSettings(documentIn(bytes));
    try {
      if (bytes) writeDurably(this.lastGoodPath, bytes);
      else if (existsSync(this.lastGoodPath)) rmSync(this.lastGoodPath);
    } catch (error) {
      this.warn(`The last good settings could not be kept: ${causeOf(error)}`);
    }
    return parsed;
  }

  private lastGood(): InForce {
    try {
      return parseSettings(documentIn(readBytes(this.lastGoodPath, MAX_BYTES)));
    } catch {
      return parseSettings({});
    }
  }
}
