import { z } from 'zod';

export const absolutePath = z
  .string()
  .max(4096)
  .regex(/^\/[^\0]*$/, 'must be an absolute path');

const text = z.string().default('');
const flag = z.boolean().default(false);

/** Who is asking, and from where. It travels beside a tool's arguments, so the model cannot set it. */
export const caller = z.object({
  home: absolutePath.optional().describe('The Hermes home'),
  user_home: absolutePath.optional(),
  cwd: absolutePath.optional(),
  utc_offset: z.number().min(-1440).max(1440).optional().describe('Minutes east of UTC'),
  surface: text.describe("Hermes's session surface, or `scar-cli` for the scar program"),
  platform: text,
  chat_type: text,
  chat_id: text,
  chat_name: text,
  thread_id: text,
  user_id: text,
  user_name: text,
  home_channels: z.record(z.string(), z.string()).optional().describe("Hermes's variables that name a home channel"),
  session_key: text,
  window: text.describe('The session of the TUI or Desktop'),
  interactive: flag,
  subagent: flag,
  remote: flag.describe('The terminal and file tools work in a container or on another machine'),
  memory_edit: z.enum(['replace', 'patch']).optional().describe("The memory tool's action for changing an entry"),
  skill_folders: z.record(z.string(), absolutePath).optional().describe('Of the skills that this call names'),
  cron: flag,
  single_query: flag,
  plugin_host: flag,
  skips_cards: z.boolean().optional().describe('A card would reach no person, as under yolo. Assumed if absent'),
  pid: z.int().optional().describe("Hermes's process, which tells one terminal's chats from another's"),
  review: flag.describe("Hermes's unattended background review"),
});

export type ReportedCaller = z.infer<typeof caller>;
