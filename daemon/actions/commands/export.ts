import { resolve } from 'node:path';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { causeOf, readBytes, writeDurably } from '../../common/files.js';
import { count, withUserHome } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { splitWords } from '../../programs/options.js';
import { EXPORT_MARK, formatExport } from '../../state/scars/export-format.js';
import { MAX_LEDGER_BYTES } from '../../state/scars/ledger-format.js';
import { isFresh } from '../../state/scars/scar.js';
import type { Services } from '../services.js';
import { pathFor } from '../wording.js';

/** Writes the lasting scars as one file, for a second machine or a teammate. */
export function exportScars({ home }: Services, caller: Caller, name: string): Outcome {
  const { cwd, userHome } = caller;
  const { scars } = home.scars.readable();
  if (home.notes.problem)
    throw new Refusal(
      'ledger_unreadable',
      home.notes.problem,
      'Nothing was exported, since the places would be missing.',
    );
  const lasting = scars.filter((scar) => !isFresh(scar));
  const text = formatExport({ scars: lasting, exceptAll: home.notes.current().except_all }, userHome);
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
  const others = scars.length - lasting.length;
  const left = others ? ` Left out: ${count(others, 'scar')} that a Yes would end.` : '';
  return done('exported', `Wrote ${count(lasting.length, 'scar')} to ${pathFor(caller, file)}.${left}`, { file });
}
