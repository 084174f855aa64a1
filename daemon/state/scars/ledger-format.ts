import { z } from 'zod';
import { ledger, ledgerV2, type Scar } from '../../../proto/ledger.js';
import { decode, parseJson, validate } from '../../common/files.js';
import { preview } from '../../common/redact.js';
import { inZone, stamp } from '../../common/time.js';
import type { Pattern } from '../../engine/shapes/pattern.js';

export const MAX_LEDGER_BYTES = 8_000_000;
const MAX_V2_BYTES = 800_000;
const NEWEST_VERSION = 5;

/** How the format spells a scar on shell commands, in whichever host. */
export const SHELL_TOOL = 'terminal';
const SHELL_KEY = 'command';

const versioned = z.object({ scar_ledger_version: z.number() });

const sortedSet = (items: string[]): string[] => [...new Set(items)].sort();

/** The rows of a ledger by id, with their previews masked again. Throws with the cause if it is unreadable. */
export function parseLedger(bytes: Buffer): Scar[] {
  const document = parseJson(decode(bytes));
  const version = validate(versioned, document).scar_ledger_version;
  if (version > NEWEST_VERSION) throw new Error(`its version, ${version}, is newer than this scar knows; upgrade scar`);
  const scars: Scar[] = validate(ledger, document).scars;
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
export function formatLedger(scars: Scar[]): string {
  const as = (version: number): string => `${JSON.stringify({ scar_ledger_version: version, scars }, null, 2)}\n`;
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
export function parseForeign(bytes: Buffer, utcOffset: number | undefined): Omit<Scar, 'id'>[] {
  const text = decode(bytes);
  if (/"scar_ledger_version"\s*:/.test(text)) return parseLedger(bytes);
  return text.split('\n').flatMap((line, index): Omit<Scar, 'id'>[] => {
    if (!line.trim()) return [];
    try {
      const row = validate(nodecodeRow, parseJson(line));
      const recorded_at = stamp(inZone(utcOffset, (row.ts - UNIX_EPOCH_IN_LISP_TIME) * 1000));
      return [
        { ...shellScar({ danger_tokens: sortedSet(row.danger_tokens) }, row.preview, recorded_at), source: 'imported' },
      ];
    } catch (error) {
      throw new Error(`line ${index + 1}: ${(error as Error).message.replace(/ at line 1\b/, '')}`, { cause: error });
    }
  });
}

export function shellScar(pattern: Pattern, command: string, recorded_at: string): Omit<Scar, 'id'> {
  return {
    decision: 'deny',
    recorded_at,
    tool: SHELL_TOOL,
    arg_keys: [SHELL_KEY],
    ...pattern,
    preview: preview(command),
  };
}

export function isOnShell({ tool, arg_keys }: Scar): boolean {
  return tool === SHELL_TOOL && arg_keys.includes(SHELL_KEY);
}

/** A tool's other arguments that a row says to read as commands. Only a hand-written row names any. */
export function fieldsNamedBy({ tool, arg_keys }: Scar, calledTool: string): string[] {
  if (tool !== calledTool) return [];
  return tool === SHELL_TOOL ? arg_keys.filter((key) => key !== SHELL_KEY) : arg_keys;
}
