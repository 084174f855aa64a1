import { z } from 'zod';
import { absolutePath } from '../../../proto/caller.js';
import { row as ledgerRow } from '../../../proto/ledger.js';
import { scarExport, scarNote, type ScarNote } from '../../../proto/notes.js';
import { faultIn, parseJson } from '../../common/files.js';
import { lineOf } from '../../common/json-places.js';
import { objectIn, printableJson, withUserHome } from '../../common/text.js';
import { isWithin } from '../../disk/paths.js';
import type { Scar } from './scar.js';
import { noteOf, rowOf, scarIn, type NewRow } from './stored.js';

// An export holds ledger rows, each with its note. A path in the person's home starts with `~`.

export const EXPORT_MARK = /"scar_export_version"\s*:/;

/** Scars on their way to another home. */
export interface Bundle {
  scars: Scar[];
  exceptAll: string[];
}

type Exported = NewRow & { id?: number; note: ScarNote };

/** The same row with each of its paths changed. */
function withPaths(row: Exported, change: (path: string) => string): Exported {
  const { projects, protects, top, exceptions, note } = row;
  const { places, targets, named, project } = note;
  const inNote = {
    places: places?.map(change),
    targets: targets?.map(change),
    named: named?.map((place) => ({ ...place, within: place.within && change(place.within) })),
    project: project && change(project),
  };
  return {
    ...row,
    projects: projects?.map(change),
    protects: protects && change(protects),
    top: top && change(top),
    exceptions: exceptions?.map(change),
    note: { ...note, ...inNote },
  };
}

export function formatExport({ scars, exceptAll }: Bundle, userHome: string): string {
  const portable = (path: string): string =>
    userHome !== '/' && isWithin(path, userHome) ? `~${path.slice(userHome.length)}` : path;
  const rows = scars.map((scar) => withPaths({ id: scar.id, ...rowOf(scar), note: noteOf(scar) }, portable));
  return printableJson(
    JSON.stringify({ scar_export_version: 1, except_all: exceptAll.map(portable), scars: rows }, null, 2),
  );
}

/** Undefined if the text is no export. Throws with the cause and its line if it is a damaged one. */
export function parseExport(text: string, userHome: string): Bundle | undefined {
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
  const portableRow = ledgerRow.extend({
    projects: z.array(z.string()).optional(),
    protects: z.string().optional(),
    top: z.string().optional(),
  });
  return {
    exceptAll: except_all.map(local),
    scars: scars.map(({ note: givenNote = {}, ...row }, at) => {
      const given = {
        ...check(portableRow, row, ['scars', at]),
        note: check(scarNote, givenNote, ['scars', at, 'note']),
      };
      const { note, ...scar } = withPaths(given, local);
      check(z.object({ places: z.array(absolutePath).optional() }), note, ['scars', at, 'note']);
      const checked = check(ledgerRow, scar, ['scars', at]);
      return scarIn({ ...checked, danger_tokens: [...new Set(checked.danger_tokens)].sort() }, note);
    }),
  };
}
