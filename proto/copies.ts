import { z } from 'zod';

// The files in the folder of one copy.

/** copy.json */
export const copy = z.object({
  scar_copy_version: z.literal(1),
  id: z.string(),
  ts: z.number().describe('Unix seconds'),
  home: z.string(),
  host: z.string(),
  command: z.string().describe('How the person starts a scar command there'),
  chat: z.string(),
  project: z.string(),
  preview: z.string().describe('The call, redacted'),
  files: z.int(),
  bytes: z.number().describe('What it takes up in the store'),
  scratch: z.boolean().describe("It holds nothing of the person's"),
  state: z.enum(['open', 'kept', 'restored']).describe('`open` until its call is known to have ended'),
  aside: z.boolean().optional().describe("It is only the call's own output, which an undo has replaced"),
});

const stamp = { size: z.number(), modified: z.number().describe('Unix milliseconds') };

const copiedFile = z.object({
  path: z.string().describe('Real. A byte that is not UTF-8 is a lone surrogate'),
  kind: z.enum(['file', 'folder', 'link']),
  fate: z.enum(['deleted', 'discarded', 'replaced']),
  scratch: z.boolean(),
  mode: z.int(),
  owner: z.tuple([z.number(), z.number()]),
  ...stamp,
  inode: z.string().optional().describe('Given if the file has several names'),
  offset: z.number().describe('Where its bytes lie in `content`'),
  digest: z.string().describe("Of a file's bytes. For a link, its target"),
  after: z.object(stamp).optional().describe('What the call left there'),
});

/** files.json */
export const copiedFiles = z.object({ key: z.string().length(64), files: z.array(copiedFile) });

export type Copy = z.infer<typeof copy>;
export type CopiedFile = z.infer<typeof copiedFile>;
