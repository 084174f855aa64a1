import { dirname, join } from 'node:path';
import type { Row } from '../../../proto/ledger.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import type { Settings } from '../../../proto/settings.js';
import { causeOf, decode, readBytes } from '../../common/files.js';
import { distinctBy } from '../../common/lists.js';
import { preview } from '../../common/redact.js';
import { count, cut } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { familyOf, isOnCommands, tokensOf } from '../../engine/shapes/match.js';
import { parseExport, type Bundle } from '../../state/scars/export-format.js';
import { MAX_LEDGER_BYTES, parseForeign } from '../../state/scars/ledger-format.js';
import { NotesFile } from '../../state/scars/notes.js';
import {
  bothScopes,
  coverageOf,
  MAX_REASON,
  namedAmong,
  pathPlace,
  pathsAmong,
  projectsOf,
  withTargets,
  type Scar,
  type StoredScar,
} from '../../state/scars/scar.js';
import { noteKeyOf, scarIn } from '../../state/scars/stored.js';
import { requireStored, store } from '../keep.js';
import { lookAtDisk } from '../projects.js';
import { requireOwner, type Services } from '../services.js';
import { placesInWords, withReceipt } from '../wording.js';

type Importer = (bytes: Buffer) => Outcome | Promise<Outcome>;

export async function importFile(caller: Caller, file: string, importer: Importer): Promise<Outcome> {
  requireOwner(caller, 'scar import');
  try {
    const bytes = readBytes(file, MAX_LEDGER_BYTES);
    if (!bytes) throw new Error('there is no such file');
    return await importer(bytes);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // A YAML error goes on to quote the file, which holds keys.
    const [firstLine = ''] = causeOf(error).split('\n', 1);
    throw new Refusal('bad_argument', `${file}: ${firstLine.replace(/:$/, '')}.`, 'Nothing was imported.', {
      field: 'file',
    });
  }
}

/** A ledger's notes lie beside it. */
function ledgerBundle(bytes: Buffer, file: string, { utcOffset }: Caller): Bundle {
  const notes = new NotesFile(join(dirname(file), 'scar-notes.json')).current();
  const rows = parseForeign(bytes, utcOffset).map((row) => ({ row, note: notes.scars[noteKeyOf(row as Row)] }));
  const scars = rows.map(({ row, note }) => scarIn(row, note));
  return { scars, exceptAll: rows.some(({ note }) => note) ? notes.except_all : [] };
}

function asImported(scar: Scar, exceptAll: string[]): Scar {
  return {
    ...scar,
    preview: preview(scar.preview),
    source: { kind: 'imported' },
    except: [...new Set([...scar.except, ...exceptAll])].slice(0, 50),
    reason: scar.reason && preview(scar.reason, MAX_REASON),
  };
}

/** A key that is equal for two scars from different homes if they can be merged into one. */
export function samenessOf(scar: Scar, { reach }: Settings): string {
  const { until, action, reason, where, except, expires } = scar;
  // Classic reach keeps one scar for a shape.
  const terms = reach === 'deep' ? [action, reason, where === 'its places', except, expires] : [];
  return JSON.stringify([coverageOf(scar), until, terms]);
}

/** Takes in an export, a ledger or a nodecode scar.json. A scar that is here already only gains places and projects. */
export async function importScars(services: Services, caller: Caller, bytes: Buffer, file: string): Promise<Outcome> {
  const { home } = services;
  const bundle = parseExport(decode(bytes), caller.userHome) ?? ledgerBundle(bytes, file, caller);
  const remarks = await unusableIn(services, caller, bundle.scars);
  const hadScars = home.scars.readable().scars.length > 0;
  if (home.notes.isUnreadable) home.notes.change({});
  // The imported exceptions for all scars must not loosen the scars that were here already.
  const newExceptions = bundle.exceptAll.filter((each) => !home.notes.current().except_all.includes(each));
  const given = bundle.scars.map((scar) => asImported(scar, hadScars ? newExceptions : []));
  const added = store(services, caller, takeIn(services, given));
  requireStored(services, added);
  if (!hadScars) home.notes.keep({ except_all: [...home.notes.current().except_all, ...newExceptions] });
  const skipped = given.length - added.kept.length;
  const summary = `Imported ${count(added.kept.length, 'scar')}${skipped ? `; skipped ${skipped} already kept or expired` : ''}.`;
  return done('imported', [summary, ...remarks].join('\n'), { scars: added.kept.map(withReceipt), skipped });
}

/** Merges each scar into the one here that stands for it, and returns the others. */
function takeIn({ home, settings }: Services, given: Scar[]): Scar[] {
  const alike = new Map<string, StoredScar[]>();
  for (const scar of home.scars.view().scars) {
    const key = samenessOf(scar, settings);
    alike.set(key, [...(alike.get(key) ?? []), scar]);
  }
  const others = given.filter((scar) => {
    const candidates = alike.get(samenessOf(scar, settings)) ?? [];
    const same = candidates.find((each) => each.preview === scar.preview) ?? candidates[0];
    if (!same) return true;
    const here = home.scars.find(same.id);
    home.scars.change({ ...withTargets(here, scar), where: bothScopes(here.where, scar.where) });
    return false;
  });
  return distinctBy(others, (scar) => JSON.stringify([samenessOf(scar, settings), scar.places, scar.where]));
}

function pathsOf({ match, where, places }: Scar): string[] {
  return [
    ...projectsOf(where),
    ...(match.kind === 'path' ? [match.path] : []),
    ...(match.kind === 'pattern' && match.top ? [match.top] : []),
    ...pathsAmong(places),
  ];
}

/** A scar stops nothing if all of these are missing. None, if it does not depend on a path. */
function pathsNeededBy(scar: Scar): string[] {
  const holdsAnywhere = isOnCommands(scar.match) && scar.where === 'everywhere';
  return holdsAnywhere || namedAmong(scar.places).length ? [] : pathsOf(scar);
}

/** Names the imported scars that can stop nothing on this computer. */
async function unusableIn(services: Services, caller: Caller, scars: Scar[]): Promise<string[]> {
  const { families, families_off } = services.settings;
  const paths = scars.flatMap(pathsOf);
  const missing = paths.length ? await lookAtDisk(services, caller, 'missingPaths', [...new Set(paths)]) : [];
  const missingProjects = scars.some((scar) => pathsNeededBy(scar).some((path) => missing.includes(path)));
  const isIdle = ({ match }: Scar): boolean =>
    tokensOf(match).some((token) => families_off.includes(token)) ||
    (match.kind === 'shape' && !match.derived && match.host === undefined && !familyOf(match, families));
  return [
    ...(missing.length
      ? [`Not on this computer, so guarded only once it is: ${placesInWords(missing.map(pathPlace), 10)}`]
      : []),
    ...scars.flatMap((scar) => {
      const needed = pathsNeededBy(scar);
      if (!needed.length || !needed.every((path) => missing.includes(path))) return [];
      return `Does nothing on this computer, which has no ${placesInWords(needed.map(pathPlace))}: ${cut(scar.preview, 80)}`;
    }),
    ...(missingProjects ? ["To share a project's rules with every clone, make them with --shared."] : []),
    ...scars
      .filter(isIdle)
      .map(
        (scar) =>
          `Stops nothing until your settings have its family, ${tokensOf(scar.match).join(', ')}: ${cut(scar.preview, 80)}`,
      ),
  ];
}
