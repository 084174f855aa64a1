import { z } from 'zod';

// .scar.yaml in a project, and rules.yaml beside the settings.

/** A kind of rule is its key in the file, and the name of the command that types it. */
export const RULE_KINDS = {
  deny: { about: 'command', action: 'block', help: 'A command that agents may not run, in any wording' },
  ask: { about: 'command', action: 'ask', help: 'A command that needs a Yes each time' },
  protect: { about: 'path', action: 'block', help: 'A path, or a gitignore pattern, that no tool may change' },
  hide: { about: 'path', action: 'block', help: 'A path, or a gitignore pattern, that the model may not see' },
} as const;

export type RuleKind = keyof typeof RULE_KINDS;

export const KIND_NAMES = Object.keys(RULE_KINDS) as RuleKind[];

const NEEDS_TEXT = 'write some text here';
const text = z.string(NEEDS_TEXT).trim().min(1, NEEDS_TEXT).max(1000, 'it is longer than 1,000 characters');
const texts = z.union([text, z.array(text).min(1, NEEDS_TEXT)], 'write some text here, or a list of texts');
const flag = z.boolean('write true or false').optional();

const why = z.string(NEEDS_TEXT).nullish().describe('The reason, which agents are told');
const branch = texts.optional().describe('The rule holds only on this git branch');

/** The keys that may stand beside a kind's own. */
const OPTIONS = {
  command: {
    why,
    branch,
    unless: text.optional().describe('A call that has these words too may run'),
    narrow: flag.describe('Stop a destructive command only with the targets that are written here'),
  },
  path: { why, branch, soft: flag.describe('Ask instead of blocking') },
};

/** One item of `rules`, as it is written. */
export type RuleEntry = Partial<Record<RuleKind, string | string[]>> &
  Pick<Rule, 'unless' | 'narrow' | 'soft'> & { why?: string | null; branch?: string | string[] };

function entryOf(kind: RuleKind): z.ZodType<RuleEntry> {
  const { about, help } = RULE_KINDS[kind];
  return z.strictObject({ [kind]: texts.describe(help), ...OPTIONS[about] }) as z.ZodType<RuleEntry>;
}

export const ruleEntries = Object.fromEntries(KIND_NAMES.map((kind) => [kind, entryOf(kind)])) as Record<
  RuleKind,
  z.ZodType<RuleEntry>
>;

export const rulesFile = z.strictObject({
  $schema: z.string().optional(),
  rules: z.array(z.union(Object.values(ruleEntries))).nullish(),
});

/** One command or path of an entry, on one of its branches. */
export const rule = z.object({
  kind: z.enum(KIND_NAMES),
  text: z.string(),
  line: z.int(),
  why: z.string().optional(),
  branch: z.string().optional(),
  unless: z.string().optional(),
  narrow: z.boolean().optional(),
  soft: z.boolean().optional(),
  except: z.array(z.string()).optional().describe('The patterns with a `!` that follow a pattern in its entry'),
});

export type Rule = z.infer<typeof rule>;

/** A rule that has no place in a file yet. */
export type NewRule = Omit<Rule, 'line'>;

const wordLists = z.array(z.array(z.string()));

/** What must outlast a restart, of one rules file. */
const remembered = z.object({
  top: z.string().optional().describe("The folder that it holds in. Absent for the person's own file"),
  version: z.string().describe('A digest of its text. Empty if it is empty or missing'),
  told: z.string().optional().describe('The version whose mistake the person has been told'),
  rules: z.array(rule),
  lastGood: z.array(rule).describe('Earlier rules that it lacks, while it has a mistake'),
  takenOut: z.array(rule).describe("Rules that went during an agent's call, until the person lets them go"),
  suspects: z.object({ keyWords: wordLists, names: wordLists }).optional().describe('What to stop in an outage'),
});

export type RememberedRules = z.infer<typeof remembered>;

/** rules-files.json */
export const rememberedRules = z.object({
  scar_rules_files_version: z.literal(1),
  files: z.record(z.string(), remembered).describe('By path, the latest changed last'),
});
