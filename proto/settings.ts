import { z } from 'zod';
import { family, token } from './family.js';

export const duration = z.string().regex(/^[1-9]\d{0,4}[smhdw]$/, 'write a duration such as 30m, 12h, 7d or 2w');

const ids = z.array(z.union([z.string().trim().min(1), z.int()])).default([]);
const level = z.enum(['off', 'no_delete', 'owner_edits', 'append_only', 'read_only']);

export const shieldSettings = z.strictObject({
  enabled: z.boolean().default(true).describe('At classic reach it is off unless it is given'),
  user_profile: level.default('owner_edits'),
  agent_notes: level.default('no_delete'),
  group_chats: level.default('read_only'),
  scheduled_jobs: level.default('off'),
  mode: z.enum(['block', 'approve', 'observe']).default('block'),
  audit_log: z.boolean().default(true),
  snapshots: z.int().min(0).max(200).default(20),
});

const undoLimits = z.strictObject({
  days: z.number().positive().max(3650).default(7),
  total_mb: z.number().positive().default(1000),
  file_mb: z.number().positive().default(25),
  call_files: z.int().min(1).max(50_000).default(5000),
  call_mb: z.number().positive().default(250),
  free_mb: z.number().min(0).default(500),
});

export const settings = z.strictObject({
  $schema: z.string().optional(),
  reach: z.enum(['classic', 'deep']).default('deep'),
  record: z.boolean().default(true),
  first_no: z.enum(['auto', 'ask', 'block']).default('auto'),
  spare: z.boolean().default(true),
  ask_first: z.literal([false, true, 'irreversible']).default(false),
  undo: z.enum(['spared', 'all', 'off']).default('all'),
  undo_limits: undoLimits.prefault({}),
  max_scars: z.int().min(1).max(2000).default(200),
  ask_seconds: z.number().positive().max(86_400).default(300),
  file: z
    .string()
    .regex(/^[^\0]*$/)
    .default(''),
  lifetime: duration.nullable().default(null),
  families_off: z.array(token).default([]),
  families: z.array(family).max(100).default([]),
  trusted_users: ids,
  trusted_chats: ids,
  approval_log: z.boolean().default(true),
  memory_shield: shieldSettings.prefault({}),
  tcp_port: z.int().min(1).max(65_535).nullable().default(null),
  log_level: z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']).default('info'),
});

export type Settings = z.infer<typeof settings>;
export type ShieldSettings = z.infer<typeof shieldSettings>;
export type Level = z.infer<typeof level>;
export type Reach = Settings['reach'];

/** The settings that say who the owner is. They cannot be set from a chat. */
export const OWNER_KEYS = /^trusted_(users|chats)\b/;
