import { rulesFor } from '../hooked/rules.js';
import { OPENCODE } from './program.js';

export const OPENCODE_RULES = rulesFor(OPENCODE, {
  plugin: ['plugins/scar.js'],
  // No setting turns off a plugin that lies in that folder.
  settings: {},
  projectSettings: {},
  variables: ['OPENCODE_PURE'],
  dropsScar: (args) => args.includes('--pure') || args[0] === 'uninstall',
});
