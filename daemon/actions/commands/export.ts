import { resolve } from 'node:path';
import { z } from 'zod';
import { absolutePath } from '../../../proto/caller.js';
import { scar as ledgerRow } from '../../../proto/ledger.js';
import { scarExport, scarNote, type ScarNote } from '../../../proto/notes.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { causeOf, faultIn, parseJson, readBytes, writeDurably } from '../../common/files.js';
import { lineOf } from '../../common/json-places.js';
import { count, objectIn, printableJson, withUserHome } from '../../common/text.js';
import { isWithin } from '../../disk/paths.js';
import type { Caller } from '../../engine/caller.js';
import { splitWords } from '../../programs/options.js';
import type { NotedScar } from '../../state/home.js';
import { MAX_LEDGER_BYTES } from '../../state/scars/ledger-format.js';
import type { NewScar } from '../../state/scars/ledger.js';
import type { Services } from '../services.js';
// The lasting scars as one file, for a second machine or a teammate.

const EXPORT_MARK = /"scar_export_version"\s*:/;

/** The same scar with each of its paths changed. */
function withPaths<Row extends Partial<NotedScar>>(scar: Row, change: (path: string) => string): Row {
  const { projects, protects, exceptions, note = {} } = scar;
  const { places, targets, named, project } = note;
  const inNote = {
    places: places?.map(change),
    targets: targets?.map(change),
    named: named?.map((place) => ({ ...place, within: place.within && change(place.within) })),
    project: project && change(project),
  };
  return {
    ...scar,
    projects: projects?.map(change),
    protects: protects && change(protects),
    exceptions: exceptions?.map(change),
    note: { ...note, ...inNote },
  };
}

export function exportScars({ home }: Services, { cwd, userHome }: Caller, name: string): Outcome {
  home.ledger.readable();
  if (home.notes.problem)
    throw new Refusal(
      'ledger_unreadable',
      home.notes.problem,
      'Nothing was exported, since the places would be missing.',
    );
  const { scars, exceptAll } = home.activeScars();
  const portable = (path: string): string =>
    userHome !== '/' && isWithin(path, userHome) ? `~${path.slice(userHome.length)}` : path;
  const lasting = scars.filter(({ fresh }) => !fresh).map((scar) => withPaths(scar, portable));
  const text = printableJson(
    JSON.stringify({ scar_export_version: 1, except_all: exceptAll.map(portable), scars: lasting }, null, 2),
  );
  if (!name) return done('exported', text);

  const file = resolve(cwd, withUserHome(/^(["']).*\1$/s.test(name) ? splitWords(name).join(' ') : name, userHome));
  try {
    const old = readBytes(file, MAX_LEDGER_BYTES)?.toString().trim();
    if (old && !EXPORT_MARK.test(old)) throw new Error('it is there already, and is no export');
    writeDurably(file, `${text}\n`);
  } catch (error) {
    throw new Refusal('bad_argument', `${file} cannot be written: ${causeOf(error)}.`, 'Nothing was exported.', {
      field: 'file',
    });
  }
  const left =
    scars.length > lasting.length ? ` ${count(scars.length - lasting.length, 'fresh scar')} stayed behind.` : '';
  return done('exported', `Wrote ${count(lasting.length, 'scar')} to ${file}.${left}`, { file });
}

/** Scars from elsewhere, each with its note. */
export interface Bundle {
  scars: (NewScar & { note: ScarNote })[];
  exceptAll: string[];
}

/** Undefined if the text is no export. Throws with the cause and its line if it is a damaged one. */
export function bundleIn(text: string, userHome: string): Bundle | undefined {
  if (!EXPORT_MARK.test(text)) return undefined;
  const document = parseJson(text);
  const check = <T>(schema: z.ZodType<T>, value: unknown, path: (string | number)[]): T => {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    const { key, text: fault } = faultIn(result.error);
    const keys = [...path.map(String), ...key.split('.')].filter(Boolean);
    throw new Error(`${path.length ? `${path.join('.')}.` : ''}${fault} (line ${lineOf(text, keys)})`);
  };
  if (Number(objectIn(document).scar_export_version) > 1) throw new Error('it is from a newer scar; upgrade this one');
  const { scars, except_all } = check(scarExport, document, []);
  const local = (path: string): string => withUserHome(path, userHome);
  const portableRow = ledgerRow.extend({ projects: z.array(z.string()).optional(), protects: z.string().optional() });
  return {
    exceptAll: except_all.map(local),
    scars: scars.map(({ note: givenNote = {}, ...row }, at) => {
      const given = {
        ...check(portableRow, row, ['scars', at]),
        note: check(scarNote, givenNote, ['scars', at, 'note']),
      };
      const { note, ...scar } = withPaths(given, local);
      check(z.object({ places: z.array(absolutePath).optional() }), note, ['scars', at, 'note']);
      return { ...check(ledgerRow, scar, ['scars', at]), note };
    }),
  };
}
