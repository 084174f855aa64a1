import { z } from 'zod';

// What a step of the journal did to a repository, beside its files.

const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);

const inRepository = {
  repository: z.string().describe('The top of its working tree'),
  isShared: z.boolean().optional().describe('It happened during the call, and may not be its doing'),
  unshared: z.int().optional().describe("How many of its commits, or of a stash's files, are nowhere else"),
  pruned: z.boolean().optional().describe('Git had thrown its commits away by the end of the call'),
  pack: z.string().optional().describe("The hash in the journal's contents of a pack that holds those commits"),
};

export const refChange = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['branch', 'tag']),
    name: z.string(),
    before: objectId.optional(),
    after: objectId.optional(),
    ...inRepository,
  }),
  z.object({
    kind: z.literal('head'),
    branch: z.string().optional().describe('The one that was checked out before'),
    before: objectId.optional(),
    after: objectId.optional(),
    ...inRepository,
  }),
  z.object({ kind: z.literal('stash'), before: objectId.optional(), after: objectId.optional(), ...inRepository }),
  z.object({
    kind: z.literal('worktree').describe('A linked one that was removed'),
    name: z.string(),
    path: z.string(),
    branch: z.string().optional(),
    before: objectId.optional(),
    ...inRepository,
  }),
  z.object({ kind: z.literal('history').describe('The repository was deleted, or made anew'), ...inRepository }),
]);

export type RefChange = z.infer<typeof refChange>;
