import { parse } from 'yaml';
import { z } from 'zod';

const names = z.array(z.string()).catch([]);
const section = z.record(z.string(), z.unknown()).optional().catch(undefined);
const entry = z.object({ settings: section, config: section }).catch({});
const plugins = z.object({ enabled: names, disabled: names, entries: z.record(z.string(), entry).catch({}) });
const config = z.object({ plugins }).catch({ plugins: { enabled: [], disabled: [], entries: {} } });

export type Plugins = z.infer<typeof plugins>;

/** The `plugins` section of Hermes's config.yaml, read as Hermes reads it: YAML 1.1, last duplicate key winning. */
export function pluginsIn(yaml: string): Plugins {
  const options = { version: '1.1', uniqueKeys: false, intAsBigInt: true, logLevel: 'error' } as const;
  return config.parse(parse(yaml, options)).plugins;
}

export function isEnabled({ enabled, disabled }: Plugins, name: string): boolean {
  return enabled.includes(name) && !disabled.includes(name);
}
