import type { HostProgram } from '../hooked/program.js';

export const OPENCODE: HostProgram = {
  id: 'opencode',
  name: 'OpenCode',
  testedVersion: '1.19.5',
  oldestVersion: '1.15.0',
  folder: { variable: 'XDG_CONFIG_HOME', below: 'opencode', usual: '.config/opencode' },
  marker: 'OPENCODE',
};

export default OPENCODE;
