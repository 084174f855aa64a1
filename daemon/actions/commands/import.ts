import { dirname, join } from 'node:path';
import type { Scar } from '../../../proto/ledger.js';
import type { ScarNote } from '../../../proto/notes.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { causeOf, decode, readBytes } from '../../common/files.js';
import { preview } from '../../common/redact.js';
import { count, cut } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { familyOf, hasShape, keyOf, protectPattern } from '../../engine/shapes/pattern.js';
import { MAX_LEDGER_BYTES, parseForeign } from '../../state/scars/ledger-format.js';
import type { NewScar } from '../../state/scars/ledger.js';
import { NotesFile } from '../../state/scars/notes.js';
import { identityOf } from '../../state/scars/receipt.js';
import { requireStored, store, withTargets } from '../keep.js';
import { MAX_REASON } from '../learn.js';
import { lookAtDisk } from '../projects.js';
import { requireOwner, type Services } from '../services.js';
import { placesInWords, withReceipt } from '../wording.js';
import { bundleIn, type Bundle } from './export.js';

type Importer = (services: Services, caller: Caller, bytes: Buffer, file: string) => Outcome | Promise<Outcome>;

export async function importFile(
  services: Services,
  caller: Caller,
  file: string,
  importer: Importer,
): Promise<Outcome> {
  requireOwner(caller, 'scar import');
  try {
    const bytes = readBytes(file, MAX_LEDGER_BYTES);
    if (!bytes) throw new Error('there is no such file');
    return await importer(services, caller, bytes, file);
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
  const scars = parseForeign(bytes, utcOffset).map((scar) => ({
    ...scar,
    note: notes.scars[identityOf(scar as Scar)] ?? {},
  }));
  return { scars, exceptAll: scars.some(({ note }) => Object.keys(note).length) ? notes.except_all : [] };
}

/** The digest in the tokens of such a scar is of its paths, which may be other ones here. */
function asImported({ note, ...scar }: Bundle['scars'][number], exceptAll: string[]): Bundle['scars'][number] {
  const exceptions = [...new Set([...(scar.exceptions ?? []), ...exceptAll])].slice(0, 50);
  return {
    ...scar,
    danger_tokens: scar.protects
      ? protectPattern(scar.protects).danger_tokens
      : [...new Set(scar.danger_tokens)].sort(),
    preview: preview(scar.preview),
    source: 'imported',
    exceptions: exceptions.length ? exceptions : undefined,
    note: { ...note, denied_in: undefined, reason: note.reason && preview(note.reason, MAX_REASON) },
  };
}

/** Takes in an export, a ledger or a nodecode scar.json. A scar that is here already only gains places and projects. */
export async function importScars(services: Services, caller: Caller, bytes: Buffer, file: string): Promise<Outcome> {
  const { home } = services;
  const bundle = bundleIn(decode(bytes), caller.userHome) ?? ledgerBundle(bytes, file, caller);
  const hadScars = home.ledger.readable().scars.length > 0;
  // The scars that are here already get no exceptions that were made for the others.
  const given = bundle.scars.map((scar) => asImported(scar, hadScars ? bundle.exceptAll : []));
  const remarks = await unusableIn(services, caller, given);
  if (home.notes.isUnreadable) home.notes.change({});
  const added = store(
    services,
    caller,
    given.map((scar) => ({ ...scar, note: undefined })),
  );
  requireStored(services, added);

  const givenFor = (scar: Scar): Bundle['scars'][number] | undefined =>
    given.find((each) => keyOf(each) === keyOf(scar) && each.fresh === scar.fresh);
  for (const scar of added.existing.filter(({ projects }) => projects)) {
    const theirs = givenFor(scar)?.projects;
    home.ledger.replace(scar.id, { ...scar, projects: theirs && [...new Set([...(scar.projects ?? []), ...theirs])] });
  }
  const notes = [
    ...added.kept.map((scar): [Scar, ScarNote] => [scar, givenFor(scar)?.note ?? {}]),
    ...added.existing.map((scar): [Scar, ScarNote] => [
      scar,
      withTargets(home.noteOn(scar), givenFor(scar)?.note ?? {}),
    ]),
  ];
  const except_all = [...new Set([...home.notes.current().except_all, ...(hadScars ? [] : bundle.exceptAll)])];
  home.notes.keep({ except_all, scars: home.notesWith(notes) });
  const skipped = given.length - added.kept.length;
  const summary = `Imported ${count(added.kept.length, 'scar')}${skipped ? `; skipped ${skipped} already kept or expired` : ''}.`;
  return done('imported', [summary, ...remarks].join('\n'), { scars: added.kept.map(withReceipt), skipped });
}

/** What is kept, but has nothing to work on here. */
async function unusableIn(services: Services, caller: Caller, scars: Bundle['scars']): Promise<string[]> {
  const { families, families_off } = services.settings;
  const paths = scars.flatMap(({ projects = [], protects, note }) => [
    ...projects,
    ...(protects ? [protects] : []),
    ...(note.places ?? []),
  ]);
  const missing = paths.length ? await lookAtDisk(services, caller, 'missingPaths', [...new Set(paths)]) : [];
  const isIdle = (scar: NewScar): boolean =>
    scar.danger_tokens.some((token) => families_off.includes(token)) ||
    (hasShape(scar) && !scar.derived && scar.host === undefined && !familyOf(scar, families));
  return [
    ...(missing.length
      ? [`Not on this computer, so guarded only once it is: ${placesInWords({ places: missing }, 10)}`]
      : []),
    ...scars
      .filter(isIdle)
      .map(
        (scar) =>
          `Stops nothing until your settings have its family, ${scar.danger_tokens.join(', ')}: ${cut(scar.preview, 80)}`,
      ),
  ];
}
