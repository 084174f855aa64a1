import { Options } from '../../programs/options.js';
import type { Switches } from '../hooked/rules.js';
import { configIn, FEATURES } from './config.js';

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
