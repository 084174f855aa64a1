import { z } from 'zod';
import { absolutePath, caller } from './caller.js';
import { outcome } from './outcome.js';
import { checkArguments, listArguments, toolArguments } from './tools.js';

/** Raised only by a change that an older shim could misread. Added methods and keys leave it alone. */
export const PROTOCOL = 1;

const protocol = z.literal(PROTOCOL);
const home = absolutePath.optional();
const text = z.string().default('');
const masked = z.string().nullish().describe("The same text after Hermes's redactor, for the preview");

const directive = z.union([
  z.object({ action: z.literal('block'), message: z.string().min(1) }),
  z.object({ action: z.literal('approve'), message: z.string(), rule_key: z.string() }),
]);

const notice = z.string().optional().describe('One line for the person');

const context = z.string().optional().describe('For the model');

const asker = z.object({
  caller,
  session_id: text,
  wait_ms: z.number().min(0).optional().describe('How long the asker will wait for the answer'),
});

const toolCall = asker.extend({
  tool: z.string(),
  arguments: toolArguments,
  masked: toolArguments.nullish().describe("The arguments after Hermes's redactor, for previews"),
  call_id: text.describe('Given by a shim that reports the end of a call when it is asked to'),
  turn_id: text.describe('Changes each time the person speaks'),
  nested: z.boolean().default(false).describe('Running code made this call'),
});

const finishedCall = toolCall.extend({
  ran: z.boolean().default(true).describe('False if it was refused after all'),
  exit_code: z.int().nullable().default(null),
  comment: text.describe('What the person wrote with a Deny'),
  output: text.describe('The start and end of what it printed'),
});

const approval = asker.extend({
  event_id: z.string().min(1).max(64).describe('The same on every attempt to deliver this answer'),
  call_id: text.describe('The tool call behind the card'),
  surface: text,
  pattern_key: text,
  choice: text,
  decided_by: text,
  coalesced: z.boolean().default(false),
  wait_s: z.number().nullable().default(null),
  timeout_s: z.number().nullable().default(null).describe('How long Hermes leaves a card open'),
  interrupted: z.boolean().default(false),
  unshown: z.boolean().default(false).describe('Hermes answered by itself, with no card'),
  logged: z.boolean().default(false).describe('An earlier attempt reached the approval log'),
  age_s: z.number().default(0).describe('Seconds since the answer'),
  call: z
    .object({ tool: z.string().default('terminal'), command: z.string(), workdir: text, masked, by_id: z.boolean() })
    .nullable()
    .default(null)
    .describe('The call behind the card, with its command or code; without by_id, a command is what the card showed'),
});

const health = z.object({ protocol, version: z.string(), pid: z.int() });

const status = health.extend({
  socket: z.string(),
  tcp: z.object({ port: z.int().nullable(), problem: z.string().nullable() }),
  settings: z.object({ file: z.string(), problem: z.string().nullable() }),
  reach: z.string(),
  approval_log: z.boolean(),
  memory_shield: z.boolean(),
  home: z.string(),
  ledger: z.object({
    file: z.string(),
    state: z.enum(['absent', 'read', 'unreadable']),
    scars: z.int(),
    full: z.boolean(),
    unsaved: z.int().describe('Scars enforced from memory because they could not be written'),
    problem: z.string().nullable(),
  }),
  summary: z.array(z.string()).describe('What is guarded, and what scar has done this week, in words'),
  counts: z
    .object({
      scars: z.int(),
      rules_in_files: z.int(),
      stopped: z.int().describe('Calls that were blocked in the last seven days'),
      asked: z.int().describe('Questions in the last seven days'),
      kept: z.int().describe('Calls of the last seven days whose lost files were kept'),
    })
    .describe('The numbers in the summary'),
  last_calls: z.record(z.string(), z.number()).describe('When each host last sent a tool call, in Unix seconds'),
  pauses: z.array(z.string()).describe('Each pause in force, in words'),
  problems: z.array(z.string()).describe('Any other fault'),
  unreadable: z.array(z.string()).optional().describe('The projects that the daemon may not open, and so cannot keep'),
  jobs: z.array(z.string()).describe('Each cron job whose script a scar would stop, in words'),
  limits: z.array(z.string()).describe('What in the host’s setup keeps scar from working in full'),
});

export const methods = {
  ping: { readOnly: true, params: z.object({}), result: health },
  status: { readOnly: true, params: z.strictObject({ home }), result: status },
  scar_check: {
    readOnly: true,
    params: checkArguments.safeExtend({ home, cwd: absolutePath.optional() }),
    result: outcome,
  },
  scar_list: { readOnly: true, params: listArguments.extend({ home }), result: outcome },
  pre_tool_call: {
    readOnly: false,
    params: toolCall,
    result: z.object({
      protocol,
      directive: directive.nullable(),
      memory_shield: z.boolean(),
      notice,
      unless_hermes_asks: z.boolean().optional().describe('Drop the directive if Hermes will raise its own card'),
      wants_finish: z.boolean().describe('Send post_tool_call when this call ends'),
      wants_result: z.boolean().optional().describe('Send transform_tool_result before the model gets the result'),
    }),
  },
  post_tool_call: { readOnly: false, params: finishedCall, result: z.object({ protocol, notice, context }) },
  transform_tool_result: {
    readOnly: false,
    params: asker.extend({ call_id: text, result: z.string().describe('All that the model is about to get') }),
    result: z.object({
      protocol,
      notice,
      result: z.string().optional().describe('With the values of hidden files masked, if it held any'),
    }),
  },
  pre_llm_call: {
    readOnly: false,
    params: asker.extend({ turn_id: text }),
    result: z.object({ protocol, notice, context }),
  },
  approval_response: {
    readOnly: false,
    params: approval,
    result: z.object({
      protocol,
      settled: z.boolean().describe('False while the deny is not on disk: send it again'),
      note: z.string().describe('For the denied call’s result'),
      notice,
      warning: z.string().describe('For Hermes’s log'),
    }),
  },
  tool: { readOnly: false, params: toolCall, result: outcome },
  command: {
    readOnly: false,
    params: asker.extend({ name: z.enum(['scar', 'approval-log', 'memory-shield']), text, masked }),
    result: outcome.and(z.object({ text: z.string().describe('The whole reply, as a person reads it') })),
  },
  import: {
    readOnly: false,
    params: z.object({
      caller,
      file: absolutePath.optional(),
      dry_run: z.boolean().optional().describe('Of a deny list: only say what it would add'),
    }),
    result: outcome,
  },
};

export type Method = keyof typeof methods;
export type Params<M extends Method> = z.infer<(typeof methods)[M]['params']>;
export type Given<M extends Method> = z.input<(typeof methods)[M]['params']>;
export type Result<M extends Method> = z.infer<(typeof methods)[M]['result']>;
export type Directive = z.infer<typeof directive>;
