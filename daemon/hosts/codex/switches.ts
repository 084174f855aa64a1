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
  transcripts: /./,
  variables: [],
  dropsScar,
};

/** What Codex's config.toml says about scar. */
export interface CodexConfig {
  plugin: unknown;
  marketplace: unknown;
  /** The settings that it gives which can turn scar's hooks off, and whether each leaves them on. */
  switches: [setting: string, isOn: boolean][];
  /** One for each of scar's hooks that the person has trusted or turned off. */
  hooks: Record<string, unknown>[];
}

const FEATURES = ['hooks', 'codex_hooks', 'plugins'];

/** Throws if the text is not TOML. */
export function configIn(text: string): CodexConfig {
  const config = parse(text, { integersAsBigInt: 'asNeeded' });
  const states = Object.entries(objectIn(valueAt(config, ['hooks', 'state'])));
  const own = states.filter(([name]) => name.startsWith('scar@scar:'));
  const switches: [keys: string[], off: boolean][] = [
    ...FEATURES.map((name): [string[], boolean] => [['features', name], false]),
    ...own.map(([name]): [string[], boolean] => [['hooks', 'state', name, 'enabled'], false]),
    [['plugins', 'scar@scar', 'enabled'], false],
    [['allow_managed_hooks_only'], true],
  ];
  const given = switches.filter(([keys]) => valueAt(config, keys) !== undefined);
  return {
    plugin: valueAt(config, ['plugins', 'scar@scar']),
    marketplace: valueAt(config, ['marketplaces', 'scar']),
    switches: given.map(([keys, off]) => [keys.join('.'), valueAt(config, keys) !== off]),
    hooks: own.map(([name, state]) => ({ name, ...objectIn(state) })),
  };
}
