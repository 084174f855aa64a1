import { z } from 'zod';
import { token } from './family.js';

const time = z.iso.datetime({ offset: true, precision: 0 });

const scarV2 = z.strictObject({
  id: z.int().min(1),
  decision: z.literal('deny'),
  recorded_at: time,
  tool: z.string().regex(/^[A-Za-z0-9_.-]{1,64}$/),
  arg_keys: z.array(z.string()).min(1),
  danger_tokens: z.array(z.enum(['force', 'recursive', 'rm'])).min(1),
  // The `u` flag makes the limit count code points, as the format does.
  preview: z.string().regex(/^[^\r\n]{0,500}$/u, 'must be one line of at most 500 characters'),
});

const scarV3 = scarV2.extend({
  danger_tokens: z.array(token).min(1),
  source: z.enum(['typed', 'agent', 'imported']).optional().describe('Absent for a Deny on a card'),
  exceptions: z.array(z.string().min(1).max(4096)).max(50).optional().describe('Absolute paths, names and globs'),
  expires_at: time.optional(),
});

const word = z.string().regex(/^\S{1,80}$/, 'must be one word');

const derived = z.strictObject({
  program: word.describe('In lower case, without a folder or an ending such as .sh'),
  subcommands: z.array(word).max(10).describe('`*` stands for any name, or none'),
  option: word.optional().describe('It must be given too'),
  statement: word.optional().describe('A statement or method in the code that the program is given'),
});

export const scar = scarV3.extend({
  derived: derived.optional().describe("A shape made of the command's own words. Its token is `derived`"),
  host: z.string().max(270).optional().describe('With the token `http-delete`. Empty if the command did not name it'),
});

export const ledgerV2 = z.strictObject({ scar_ledger_version: z.literal(2), scars: z.array(scarV2).max(200) });
export const ledgerV3 = z.strictObject({ scar_ledger_version: z.literal(3), scars: z.array(scarV3) });
export const ledgerV4 = z.strictObject({ scar_ledger_version: z.literal(4), scars: z.array(scar) });
export const ledger = z.discriminatedUnion('scar_ledger_version', [ledgerV2, ledgerV3, ledgerV4]);

export type Derived = z.infer<typeof derived>;
export type Scar = z.infer<typeof scar>;
