import type { Switches } from '../hooked/rules.js';

export const OPENCODE_SWITCHES: Switches = {
  plugin: ['plugins/scar.js'],
  // No setting turns off a plugin that lies in that folder.
  settings: {},
  projectSettings: {},
  variables: ['OPENCODE_PURE'],
  dropsScar: (args) => args.includes('--pure') || args[0] === 'uninstall',
};
