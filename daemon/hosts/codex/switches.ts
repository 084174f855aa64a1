import { parse } from 'smol-toml';
import { objectIn } from '../../common/text.js';
import { Options } from '../../programs/options.js';
import type { Switches } from '../hooked/rules.js';
import { valueAt } from '../hooked/settings.js';

/** For a setting given with `-c`, whose value need not be TOML. */
const ABOUT_SCAR = /scar@scar|marketplaces\W+scar\b|^\W*features\b[^]*\b(codex_)?(hooks|plugins)\b/;

function scarsPart(config: string): string {
  try {
    return JSON.stringify(configIn(config));
  } catch {
    return 'unreadable';
  }
}

function dropsScar(args: string[]): boolean {
  const options = new Options(args, { valued: '-c --config --disable --enable' });
  if (options.has('--help -h')) return false;
  const [group, ...words] = options.operands;
  const disabled = [...options.values('--disable'), ...(group === 'features' && words[0] === 'disable' ? words : [])];
  return (
    options.has('--ignore-user-config') ||
    disabled.some((feature) => FEATURES.includes(feature)) ||
    options.values('-c --config').some((setting) => ABOUT_SCAR.test(setting)) ||
    (group === 'plugin' && words.includes('remove') && words.some((word) => /^scar(@|$)/.test(word)))
  );
}

export const CODEX_SWITCHES: Switches = {
  plugin: ['plugins/cache/scar'],
  settings: { 'config.toml': scarsPart },
  projectSettings: { '.codex/config.toml': scarsPart },
  transcripts: /^sessions\//,
  variables: [],
  dropsScar,
};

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
