import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { causeOf, readBytes } from '../../common/files.js';
import { count } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { MAX_LEDGER_BYTES, parseForeign } from '../../state/scars/ledger-format.js';
import { requireStored, store } from '../keep.js';
import { requireOwner, type Services } from '../services.js';
import { withReceipt } from '../wording.js';

type Importer = (services: Services, caller: Caller, bytes: Buffer) => Outcome | Promise<Outcome>;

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
    return await importer(services, caller, bytes);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // A YAML error goes on to quote the file, which holds keys.
    const [firstLine = ''] = causeOf(error).split('\n', 1);
    throw new Refusal('bad_argument', `${file}: ${firstLine.replace(/:$/, '')}.`, 'Nothing was imported.', {
      field: 'file',
    });
  }
}

/** Takes in a ledger or a nodecode scar.json. */
export function importScars(services: Services, caller: Caller, bytes: Buffer): Outcome {
  const drafts = parseForeign(bytes, caller.utcOffset);
  services.home.ledger.readable();
  const added = store(services, caller, drafts);
  requireStored(services, added);
  const skipped = drafts.length - added.kept.length;
  const remark = skipped ? `; skipped ${skipped} already kept or expired` : '';
  const message = `Imported ${count(added.kept.length, 'scar')}${remark}.`;
  return done('imported', message, { scars: added.kept.map(withReceipt), skipped });
}
