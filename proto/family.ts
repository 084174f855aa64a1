import { z } from 'zod';

export const token = z.string().regex(/^[a-z0-9][a-z0-9-]{0,63}$/, 'use lower-case letters, digits and dashes');

function compiles(pattern: string): boolean {
  try {
    new RegExp(pattern);
    return true;
  } catch {
    return false;
  }
}

const terms = z
  .string()
  .regex(/^\S+( \S+)*$/, 'separate the words with single spaces')
  .refine((text) => text.split(' ').every((term) => !term.startsWith('/') || compiles(term.slice(1, -1))), {
    error: 'holds a /pattern/ that is not a regular expression',
  });

const condition = terms.describe(
  'Alternatives, any of which may hold: -f, --flag, --flag=a|b, an operand or /pattern/',
);

const valued = terms.optional().describe('The options that take a value');

const rule = z.strictObject({
  command: terms.describe('The program and its first operands, each as a|b or /pattern/'),
  valued,
  when: z.array(condition).optional().describe('All must hold'),
  unless: condition.optional(),
  sql: z
    .string()
    .refine(compiles, 'is not a regular expression')
    .optional()
    .describe('Matches a statement in its input'),
  tokens: z.array(token).optional().describe('Added when this rule matches'),
  kin: z.array(token).optional().describe('The tokens of other families whose scars cover this rule too'),
  words: terms.optional().describe('What a shim stops while the daemon is down, each word as a|b; else the command'),
});

/** A kind of destructive command. Its id is the token that every shape of the family has. */
export const family = z.strictObject({
  id: token,
  name: z.string().min(1).max(80).describe('In plain words, for the block message'),
  valued,
  switches: terms.optional().describe('Options known to take no value. One in neither list is read both ways'),
  rules: z.array(rule).min(1),
  tokens: z.record(token, condition).optional().describe('Further tokens, each with its condition'),
  words: z.array(terms).optional().describe('Further lists of words for a shim to stop'),
  examples: z.strictObject({ match: z.array(z.string()), no_match: z.array(z.string()) }).optional(),
});

export type Family = z.infer<typeof family>;
export type Rule = z.infer<typeof rule>;
