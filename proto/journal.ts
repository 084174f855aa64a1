import { z } from 'zod';
import { refChange } from './refs.js';

// What the journal stores about files, and about the calls that change them.

/** Why the bytes of a file, or the inside of a folder, are not in the store. */
const notKept = z.discriminatedUnion('reason', [
  z.object({ reason: z.literal('unreadable'), code: z.string() }),
  z.object({
    reason: z.enum([
      'too-large',
      /** Past `call_files`, or past the names that a project may have. */
      'too-many',
      /** The disk or the store is full. */
      'no-room',
      'still-changing',
      /** The first look had not reached it. */
      'not-yet',
      /** A cache, build output, a `.git` or another disk. */
      'not-followed',
      /** iCloud holds it, and a read would download it. */
      'placeholder',
      /** `undo` was not `all`. */
      'setting',
      'shredded',
      /** The bytes were kept, and have since been deleted to make room for newer ones. */
      'evicted',
    ]),
  }),
]);

/** One name on disk, as one look found it. */
const version = z.object({
  kind: z.enum(['file', 'folder', 'link']),
  mode: z.int(),
  uid: z.number(),
  gid: z.number(),
  size: z.number(),
  mtime: z.number().describe('Unix milliseconds'),
  ctime: z.number(),
  inode: z.number(),
  links: z.int().optional().describe('Given if a file has several names'),
  hash: z.string().optional().describe("The SHA-256 of a file's bytes, if they were read"),
  target: z.string().optional().describe('Of a link'),
  notKept: notKept.optional(),
  isDatabase: z.boolean().optional().describe('It is the main file of a SQLite database'),
  isYoung: z.boolean().optional().describe('It was read so soon after a write that another could leave the same times'),
});

const change = z.object({
  path: z.string().describe('Real. A byte that is not UTF-8 is a lone surrogate'),
  before: version.optional().describe('Absent if it was made'),
  after: version.optional().describe('Absent if it was removed. Its bytes are not kept for the sake of this change'),
  order: z.int().describe('Counts the looks, so that order does not depend on the clock'),
  named: z.enum(['deleted', 'discarded', 'moved', 'written']).optional().describe("What the call's text does to it"),
  isShared: z.boolean().optional().describe('It happened during the call, and may not be its doing'),
  isScratch: z.boolean().optional().describe("What was there was the chat's own, or could be built again"),
  isMade: z.boolean().optional().describe("What is there now is the chat's own"),
  isLoss: z.boolean().optional(),
  database: z.string().optional().describe('The main file of its database. All its files are listed, changed or not'),
});

/** Who made the changes of a step. */
const origin = z.object({
  kind: z.enum(['call', 'undo', 'between']),
  home: z.string().describe('Empty between calls, as are the host, the command, the chat, the turn and the label'),
  host: z.string(),
  command: z.string().describe('How the person starts a scar command there'),
  chat: z.string(),
  turn: z.string(),
  project: z.string(),
  label: z.string().describe('Programs and paths, and never text that is written'),
});

/** A row of steps.jsonl. */
export const step = origin.extend({
  id: z.string(),
  order: z.int().describe('That of its latest change'),
  ts: z.number().describe('Unix seconds'),
  made: z.int().describe('Like the next two, it counts files and links'),
  changed: z.int(),
  removed: z.int(),
  kept: z.int().describe('How many of the changed and removed ones can be put back'),
  bytes: z.number().describe('The size of those'),
  paths: z.array(z.string()).describe('The first few, the removed ones first'),
  unseen: z.array(z.string()).optional().describe('The roots that had not been seen whole when the call began'),
  beganAt: z.number().optional().describe('When its call began, in Unix milliseconds'),
  removesUnnamed: z.boolean().optional().describe("A program that was not read removed something of the person's"),
  isLoss: z.boolean().optional(),
  isRestored: z.boolean().optional(),
  undoes: z.array(z.string()).optional().describe('The steps that an undo took back'),
});

/** changes/<id>.json */
export const stepChanges = z.object({ files: z.array(change), refs: z.array(refChange) });

export type NotKept = z.infer<typeof notKept>;
export type Version = z.infer<typeof version>;
export type Change = z.infer<typeof change>;
export type { RefChange } from './refs.js';
export type Origin = z.infer<typeof origin>;
export type Step = z.infer<typeof step>;
export type StepChanges = z.infer<typeof stepChanges>;
