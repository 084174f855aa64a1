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

const scarV5 = scarV4.extend({
  derived: derived.optional().describe("A shape made of the command's own words. Its token is `derived`"),
  fresh: z.literal(true).optional().describe('It comes from a first No: it asks, and a Yes heals it'),
  projects: z
    .array(absolutePath)
    .optional()
    .describe('Its shape holds only in these. With none, only its places are left'),
  protects: absolutePath.optional().describe('With the token `protect`: no tool may change this file or folder'),
});

export const row = scarV5.extend({
  branch: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe('It holds only on this branch, or on those that this glob matches'),
  unless: z.string().min(1).max(500).optional().describe('It lets a command run that has all of these words'),
  patterns: z
    .array(z.string().min(1).max(500))
    .min(1)
    .max(50)
    .optional()
    .describe("In place of `protects`: the files that these match, in gitignore's syntax"),
  top: absolutePath.optional().describe('The folder that the patterns start from. Without it, the top of each project'),
  stops: z.literal('reading').optional().describe('The path or the patterns are kept from being read, and not changed'),
});

export const ledgerV2 = z.strictObject({ scar_ledger_version: z.literal(2), scars: z.array(scarV2).max(200) });
const ledgerV3 = z.strictObject({ scar_ledger_version: z.literal(3), scars: z.array(scarV3) });
const ledgerV4 = z.strictObject({ scar_ledger_version: z.literal(4), scars: z.array(scarV4) });
const ledgerV5 = z.strictObject({ scar_ledger_version: z.literal(5), scars: z.array(scarV5) });
const ledgerV6 = z.strictObject({ scar_ledger_version: z.literal(6), scars: z.array(row) });
export const ledger = z.discriminatedUnion('scar_ledger_version', [ledgerV2, ledgerV3, ledgerV4, ledgerV5, ledgerV6]);

export type Derived = z.infer<typeof derivedV4>;
/** A scar as the ledger stores it. */
export type Row = z.infer<typeof row>;
