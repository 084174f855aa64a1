import { parse } from 'smol-toml';
import { objectIn } from '../../common/text.js';
import { valueAt } from '../hooked/settings.js';

/** What Codex's config.toml says about scar. */
export interface CodexConfig {
  plugin: unknown;
  marketplace: unknown;
  /** The switches that turn every hook or plugin off. */
  features: unknown[];
  /** One for each of scar's hooks that the person has trusted or turned off. */
  hooks: Record<string, unknown>[];
}

export const FEATURES = ['hooks', 'codex_hooks', 'plugins'];

/** Throws if the text is not TOML. */
export function configIn(text: string): CodexConfig {
  const config = parse(text, { integersAsBigInt: 'asNeeded' });
  const states = Object.entries(objectIn(valueAt(config, ['hooks', 'state'])));
  return {
    plugin: valueAt(config, ['plugins', 'scar@scar']),
    marketplace: valueAt(config, ['marketplaces', 'scar']),
    features: FEATURES.map((name) => valueAt(config, ['features', name])),
    hooks: states
      .filter(([name]) => name.startsWith('scar@scar:'))
      .map(([name, state]) => ({ name, ...objectIn(state) })),
  };
}
