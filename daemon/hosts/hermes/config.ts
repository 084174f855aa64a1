import { parseEnv } from 'node:util';
import { parse } from 'yaml';
import { z } from 'zod';
import { readBytes } from '../../common/files.js';
import { textIn } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { inHome } from './layout.js';

const names = z.array(z.string()).catch([]);
const section = z.record(z.string(), z.unknown()).optional().catch(undefined);
const entry = z.object({ settings: section, config: section }).catch({});
const word = z.string().trim().toLowerCase().catch('');
const plugins = z.object({
  isolation: word,
  load_timeout_seconds: z.coerce.number().optional().catch(undefined),
  enabled: names,
  disabled: names,
  entries: z.record(z.string(), entry).catch({}),
});
const model = z.object({ openai_runtime: word }).catch({ openai_runtime: '' });
const homeChannel = z.object({ chat_id: z.union([z.string(), z.bigint()]) });
const platform = z.object({ home_channel: homeChannel }).optional().catch(undefined);
const platforms = z.record(z.string(), platform).catch({});
const gateway = z.object({ platforms }).catch({ platforms: {} });
const approvals = z.object({ deny: z.array(z.unknown()) }).catch({ deny: [] });
const sections = z.object({ approvals, plugins: plugins.catch(plugins.parse({})), model, platforms, gateway });
const config = sections.catch(sections.parse({}));

/** This runtime hands the turn to Codex, whose tools fire no hook. */
export const CODEX_RUNTIME = 'codex_app_server';

export type Plugins = z.infer<typeof plugins>;

/** Hermes's config.yaml, read as Hermes reads it: YAML 1.1, last duplicate key winning. */
function configIn(yaml: string): z.infer<typeof config> {
  const options = { version: '1.1', uniqueKeys: false, intAsBigInt: true, logLevel: 'error' } as const;
  return config.parse(parse(yaml.replace(/\r\n?/g, '\n'), options));
}

export const pluginsIn = (yaml: string): Plugins => configIn(yaml).plugins;
export const runtimeIn = (yaml: string): string => configIn(yaml).model.openai_runtime;

/** Hermes skips an entry that is not text, or is blank. */
export function denyGlobsIn(yaml: string): string[] {
  return configIn(yaml)
    .approvals.deny.map((glob) => textIn(glob).trim())
    .filter(Boolean);
}

/** The id of each platform's home channel. */
export function homeChannelsIn(yaml: string): Record<string, string> {
  const found = configIn(yaml);
  const all = [...Object.entries(found.gateway.platforms), ...Object.entries(found.platforms)];
  return Object.fromEntries(all.flatMap(([name, each]) => (each ? [[name, String(each.home_channel.chat_id)]] : [])));
}

export function isEnabled({ enabled, disabled }: Plugins, name: string): boolean {
  return enabled.includes(name) && !disabled.includes(name);
}

/** With this variable on, Hermes loads no plugin. */
export const SAFE_MODE = 'HERMES_SAFE_MODE';

export function isOn(value = ''): boolean {
  return ['1', 'true', 'yes', 'on'].includes(value.trim().toLowerCase());
}

/** The variables of a .env file. */
export function variablesIn(text: string): NodeJS.Dict<string> {
  return parseEnv(text.replace(/^\uFEFF/, '')) as NodeJS.Dict<string>;
}

// With `plugins.isolation: host` the shim runs in a process of its own, and sees a hook's keywords and nothing else.

const MAX_CONFIG_BYTES = 4_000_000;

export const PLUGIN_HOST_LIMIT =
  'Hermes runs plugins in a separate host process, where scar blocks but cannot tell who is asking, or Ctrl+C from a Deny. It keeps a Deny only from a messaging chat, at deep reach, and the memory shield lets only the CLI and other local clients write to memory.';

function isConfigured(home: string): boolean {
  try {
    const yaml = readBytes(inHome(home).config, MAX_CONFIG_BYTES)?.toString() ?? '';
    return pluginsIn(yaml).isolation === 'host';
  } catch {
    // `scar doctor` reports a config that cannot be read.
    return false;
  }
}

export function limitsIn(home: string, caller: Caller): string[] {
  if (!caller.isolated && !isConfigured(home)) return [];
  return [`${PLUGIN_HOST_LIMIT} Remove plugins.isolation from ${inHome(home).config} to change that.`];
}
