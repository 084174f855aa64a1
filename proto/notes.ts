import { z } from 'zod';
import { row } from './ledger.js';

// What is stored beside the ledger, so that the ledger's own form need not change.

const namedPlace = z.strictObject({
  kind: z.enum(['branch', 'container', 'database', 'image', 'resource', 'service', 'table', 'volume']),
  name: z.string(),
  within: z.string().optional().describe('Its repository, database or the like, if the command names one'),
});

const targets = {
  places: z.array(z.string()).describe('The real paths that it guards'),
  named: z.array(namedPlace).describe('The branches, services, tables and the like that it guards'),
  targets: z.array(z.string()).describe('The paths and names that were denied, whether they existed or not'),
};

/** A scar that a call could leave. The history keeps these, for `scar deny last`. */
export const storedDraft = z.object({
  pattern: row.pick({
    danger_tokens: true,
    derived: true,
    host: true,
    protects: true,
    patterns: true,
    top: true,
    stops: true,
  }),
  ...targets,
  unsparing: z.boolean().optional().describe('The whole call only deleted scratch'),
});

export const scarNote = z.looseObject({
  ...z.object(targets).partial().shape,
  reason: z.string().optional().describe("The person's own words, which the agent is told"),
  project: z.string().optional().describe('Where it was first denied'),
  denied_in: z.string().max(100).optional().describe('The agent program in which the Deny was given'),
  turn_of: z.string().max(200).optional().describe('In whose turn the Deny was given, as `platform:id`'),
  by_guest: z.boolean().optional().describe('That person was not the owner, or others could answer the card'),
  soft: z.boolean().optional().describe('It raises a card instead of blocking'),
  spare: z.boolean().optional().describe("It lets the agent's own scratch and proven caches be deleted"),
});

const notice = z.looseObject({
  host: z.string(),
  chat: z.string(),
  text: z.string(),
  scars: z.array(z.int()).describe('The ids of the scars that it announces'),
  for_agent: z.boolean().optional().describe('It is for the model, at the next prompt'),
  for_owner: z.boolean().optional().describe('It is for the owner, in whichever chat they next write'),
  shown: z.boolean().optional().describe('Another chat of the host has shown it'),
});

const owner = z.looseObject({
  user: z.string().optional().describe('Their user id'),
  home_chat: z.string().optional().describe('The home channel, until its person has written from it'),
  home_is_direct: z.boolean().optional().describe('It is known to be a direct chat, so nobody stands in meanwhile'),
});

/** scar-notes.json */
export const scarNotes = z.looseObject({
  scar_notes_version: z.literal(1),
  last_id: z.int().min(0).default(0).describe('The highest id that has been given out'),
  latest: z.array(z.int()).optional().describe('The scars that Nos and rules made or extended, the latest last'),
  except_all: z.array(z.string().min(1)).default([]).describe('Exceptions for every scar, later ones too'),
  pauses: z.record(z.string(), z.number()).default({}).describe('When each pause ends, in Unix seconds'),
  scars: z.record(z.string(), scarNote).default({}).describe("By the scar's id, time and tokens"),
  owners: z.record(z.string(), owner).optional().describe('By platform, for when trusted_users is empty'),
  notices: z.array(notice).optional().describe('Lines for the person that a host has not let scar show yet'),
});

export type NamedPlace = z.infer<typeof namedPlace>;
export type Owner = z.infer<typeof owner>;
export type StoredDraft = z.infer<typeof storedDraft>;
export type ScarNote = z.infer<typeof scarNote>;
export type ScarNotes = z.infer<typeof scarNotes>;

/** The tables that are kept for each chat. None holds the text of a command or a file. */
const chatTables = {
  /** The files that the chat wrote, by real path. */
  scripts: z.object({
    digest: z.string().describe('Of the text on disk when the latest write was asked for'),
    inherited: z.boolean().optional().describe('It had a text before the agent touched it'),
    earlier: z.array(z.string()).describe('Digests of the invocations, recipes and lines of that text'),
    lines: z.array(z.string()).optional().describe("Digests of its lines after the agent's latest write"),
    downloaded: z.boolean().optional(),
  }),
  /** Real paths whose deletion is not spared, because the chat may have put the person's work there. */
  unfit: z.object({ why: z.enum(['moved', 'copy', 'proof', 'changed']), at: z.number().describe('Unix milliseconds') }),
  /** The person's files that a call was about to remove, by real path, until it is known whether it did. */
  doomed: z.object({ changed: z.number().describe('Its change time then') }),
  /** Under `last`, when the chat was last found to have removed such a file, in Unix milliseconds. */
  removed: z.number(),
  /** The work that the person denied without leaving a scar, by its digest. */
  denied: z.object({
    at: z.number().describe('Unix seconds'),
    work: z.string().optional().describe('A digest of the program and its subcommands'),
    targets: z.array(z.string()).optional().describe('Digests, as the next two are'),
    values: z.array(z.string()).optional().describe("Words that may be targets, or options' values"),
    above: z.array(z.string()).optional().describe('The folders that hold its targets'),
    reads: z.string().optional().describe('The real path of a file that it would have read'),
    changes: z.string().optional().describe('The real path of a file that it would have edited'),
  }),
  /** What a blocked call would have deleted, and the scar that guards it for this chat. */
  places: z.object({
    path: z.string(),
    scar: z.string(),
    block: z.string().optional().describe('The key of its pass'),
  }),
  /** What the chat's calls have taken from guarded places, by real path. */
  lost: z.object({ files: z.int(), bytes: z.number().optional(), emptied: z.boolean() }),
};

type ChatTables = { [Name in keyof typeof chatTables]: z.infer<(typeof chatTables)[Name]> };

export type ChatNotes = { [Name in keyof ChatTables]: Record<string, ChatTables[Name]> };

export type Denial = ChatTables['denied'];
/** Null removes a row. */
export type ChatChanges = { [Name in keyof ChatTables]?: Record<string, ChatTables[Name] | null> };

export const CHAT_TABLES = Object.keys(chatTables) as (keyof ChatTables)[];

/** One line of a chat's file. */
export const chatChanges = z.object(
  Object.fromEntries(CHAT_TABLES.map((name) => [name, z.record(z.string(), chatTables[name].nullable()).optional()])),
) as z.ZodType<ChatChanges>;

/** What `scar export` writes. A path in the person's home starts with `~/`. */
export const scarExport = z.strictObject({
  scar_export_version: z.literal(1),
  except_all: z.array(z.string().min(1).max(4096)).max(50).default([]),
  scars: z.array(z.looseObject({ note: z.unknown().optional() })).describe('Ledger rows, each with its note'),
});
