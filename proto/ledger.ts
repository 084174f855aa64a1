import { z } from 'zod';
import { absolutePath } from './caller.js';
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

const derivedV4 = z.strictObject({
  program: word.describe('In lower case, without a folder or an ending such as .sh'),
  subcommands: z.array(word).max(10).describe('`*` stands for any name, or none'),
  option: word.optional().describe('It must be given too'),
  statement: word.optional().describe('A statement or method in the code that the program is given'),
});

const scarV4 = scarV3.extend({
  derived: derivedV4.optional().describe("A shape made of the command's own words. Its token is `derived`"),
  host: z.string().max(270).optional().describe('With the token `http-delete`. Empty if the command did not name it'),
});

const typedWords = z.array(z.string().min(1).max(500)).max(50).optional();

const derived = derivedV4.extend({
  options: typedWords.describe('Of a rule: each must be given too, as `--name` or `--name=value`'),
  operands: typedWords.describe('Of a rule, even if there are none: each must be given too'),
});

export const scar = scarV4.extend({
  derived: derived.optional().describe("A shape made of the command's own words. Its token is `derived`"),
  fresh: z.literal(true).optional().describe('It comes from a first No: it asks, and a Yes heals it'),
  projects: z
    .array(absolutePath)
    .optional()
    .describe('Its shape holds only in these. With none, only its places are left'),
  protects: absolutePath.optional().describe('With the token `protect`: no tool may change this file or folder'),
});

export const ledgerV2 = z.strictObject({ scar_ledger_version: z.literal(2), scars: z.array(scarV2).max(200) });
export const ledgerV3 = z.strictObject({ scar_ledger_version: z.literal(3), scars: z.array(scarV3) });
export const ledgerV4 = z.strictObject({ scar_ledger_version: z.literal(4), scars: z.array(scarV4) });
const ledgerV5 = z.strictObject({ scar_ledger_version: z.literal(5), scars: z.array(scar) });
export const ledger = z.discriminatedUnion('scar_ledger_version', [ledgerV2, ledgerV3, ledgerV4, ledgerV5]);

export type Derived = z.infer<typeof derived>;
export type Scar = z.infer<typeof scar>;
