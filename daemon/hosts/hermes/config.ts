import { parse } from 'yaml';
import { z } from 'zod';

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
const sections = z.object({ plugins: plugins.catch(plugins.parse({})), model });
const config = sections.catch(sections.parse({}));

/** It hands the turn to Codex, whose tools fire no hook. */
export const CODEX_RUNTIME = 'codex_app_server';

export type Plugins = z.infer<typeof plugins>;

/** Hermes's config.yaml, read as Hermes reads it: YAML 1.1, last duplicate key winning. */
function configIn(yaml: string): z.infer<typeof config> {
  const options = { version: '1.1', uniqueKeys: false, intAsBigInt: true, logLevel: 'error' } as const;
  return config.parse(parse(yaml, options));
}

export const pluginsIn = (yaml: string): Plugins => configIn(yaml).plugins;
export const runtimeIn = (yaml: string): string => configIn(yaml).model.openai_runtime;

export function isEnabled({ enabled, disabled }: Plugins, name: string): boolean {
  return enabled.includes(name) && !disabled.includes(name);
}
