import { Options } from '../../programs/options.js';
import { valuesAt, type Switches } from '../hooked/rules.js';

const SETTINGS = valuesAt(
  ['hooksConfig', 'enabled'],
  ['hooksConfig', 'disabled'],
  ['extensions', 'disabled'],
  ['admin', 'extensions'],
);

function dropsScar(args: string[]): boolean {
  const options = new Options(args, { valued: '-e --extensions --scope' });
  if (options.has('--help -h')) return false;
  const chosen = options.values('-e --extensions').flatMap((names) => names.split(','));
  if (chosen.length && !chosen.includes('scar')) return true;
  const [group = '', verb = '', ...names] = options.operands;
  const namesScar = options.has('--all') || names.includes('scar');
  return /^extensions?$/.test(group) && ['disable', 'uninstall'].includes(verb) && namesScar;
}

export const GEMINI_SWITCHES: Switches = {
  plugin: ['extensions/scar'],
  settings: { 'settings.json': SETTINGS, 'extensions/extension-enablement.json': valuesAt(['scar']) },
  projectSettings: { '.gemini/settings.json': SETTINGS },
  transcripts: /^[^/]+\/chats\//,
  variables: [],
  dropsScar,
};
