import { z } from 'zod';
import { ledger, ledgerV2, type Row } from '../../../proto/ledger.js';
import { decode, parseJson, validate } from '../../common/files.js';
import { preview } from '../../common/redact.js';
import { inZone, stamp } from '../../common/time.js';
import { SHELL_KEY, SHELL_TOOL } from './scar.js';
import type { NewRow } from './stored.js';

export const MAX_LEDGER_BYTES = 8_000_000;
const MAX_V2_BYTES = 800_000;
const NEWEST_VERSION = 6;

const versioned = z.object({ scar_ledger_version: z.number() });

const sortedSet = (items: string[]): string[] => [...new Set(items)].sort();

/** The rows of a ledger by id, with their previews masked again. Throws with the cause if it is unreadable. */
export function parseLedger(bytes: Buffer): Row[] {
  const document = parseJson(decode(bytes));
  const version = validate(versioned, document).scar_ledger_version;
  if (version > NEWEST_VERSION) throw new Error(`its version, ${version}, is newer than this scar knows; upgrade scar`);
  const scars: Row[] = validate(ledger, document).scars;
  if (new Set(scars.map(({ id }) => id)).size < scars.length) throw new Error('two scars have the same id');
  return scars
    .map((scar) => ({
      ...scar,
      arg_keys: sortedSet(scar.arg_keys),
      danger_tokens: sortedSet(scar.danger_tokens),
      preview: preview(scar.preview),
    }))
    .sort((a, b) => a.id - b.id);
}

/** The oldest version that holds every row, so that a person can go back to an earlier scar or the original plugin. */
export function formatLedger(scars: Row[]): string {
  const as = (version: number): string => `${JSON.stringify({ scar_ledger_version: version, scars }, null, 2)}\n`;
  if (scars.some(({ branch, unless, patterns, stops }) => branch || unless || patterns || stops)) return as(6);
  if (scars.some(({ fresh, projects, protects, derived }) => fresh || projects || protects || derived?.operands))
    return as(5);
  if (scars.some(({ derived, host }) => derived || host !== undefined)) return as(4);
  const older = as(2);
  return ledgerV2.safeParse(JSON.parse(older)).success && Buffer.byteLength(older) <= MAX_V2_BYTES ? older : as(3);
}

/** nodecode counts seconds from 1900. */
const UNIX_EPOCH_IN_LISP_TIME = 2_208_988_800;

const nodecodeRow = z.object({
  ts: z
    .number()
    .min(UNIX_EPOCH_IN_LISP_TIME)
    .max(100 * UNIX_EPOCH_IN_LISP_TIME),
  danger_tokens: z.array(z.enum(['force', 'recursive', 'rm'])).min(1),
  preview: z.string(),
});

/** The scars of another ledger, or of nodecode's scar.json, which is JSON Lines. */
export function parseForeign(bytes: Buffer, utcOffset: number | undefined): NewRow[] {
  const text = decode(bytes);
  if (/"scar_ledger_version"\s*:/.test(text)) return parseLedger(bytes);
  return text.split('\n').flatMap((line, index): NewRow[] => {
    if (!line.trim()) return [];
    try {
      const row = validate(nodecodeRow, parseJson(line));
      const recorded_at = stamp(inZone(utcOffset, (row.ts - UNIX_EPOCH_IN_LISP_TIME) * 1000));
      return [
        {
          decision: 'deny',
          recorded_at,
          tool: SHELL_TOOL,
          arg_keys: [SHELL_KEY],
          danger_tokens: sortedSet(row.danger_tokens),
          preview: preview(row.preview),
          source: 'imported',
        },
      ];
    } catch (error) {
      throw new Error(`line ${index + 1}: ${(error as Error).message.replace(/ at line 1\b/, '')}`, { cause: error });
    }
  });
}
