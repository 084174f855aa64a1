import { z } from 'zod';

export const toolArguments = z.record(z.string(), z.unknown());

export const checkArguments = z
  .strictObject({
    command: z.string().optional().describe('A shell command, as the terminal tool would get it'),
    tool: z.string().min(1).optional().describe('The name of a tool, instead of command'),
    arguments: toolArguments.optional().describe("That tool's arguments"),
  })
  .refine((given) => (given.command === undefined) !== (given.tool === undefined), {
    path: ['tool'],
    error: 'give either command, or tool and arguments',
  })
  .refine((given) => (given.tool === undefined) === (given.arguments === undefined), {
    path: ['arguments'],
    error: 'tool and arguments go together',
  });

export const listArguments = z.strictObject({
  limit: z.int().min(1).optional().describe('Show only this many of the newest scars'),
});

/** The tools that the shim gives the model. shim/tools.json is generated from this table. */
export const tools = {
  scar_check: {
    description: 'Say whether a scar would stop a command or tool call. Runs nothing and changes nothing.',
    parameters: checkArguments,
  },
  scar_list: {
    description: 'List the scars: the command shapes that the person has denied, each with its id and receipt.',
    parameters: listArguments,
  },
  scar_forget: {
    description: 'Remove one scar, once the person approves on a card. Call it only when the person asks you to.',
    parameters: z.strictObject({ id: z.int().min(1).describe('The id from scar_list') }),
  },
  scar_deny: {
    description: 'Keep a scar now, because the person said in words that this kind of command must never run.',
    parameters: z.strictObject({
      command: z.string().describe('An example of the command; it is not run'),
      note: z.string().optional().describe('Why; repeated in the reply and not stored'),
    }),
  },
};
