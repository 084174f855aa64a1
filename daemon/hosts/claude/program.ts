import type { HostProgram } from '../hooked/program.js';

export const CLAUDE: HostProgram = {
  id: 'claude',
  name: 'Claude Code',
  testedVersion: '2.1.358',
  oldestVersion: '2.1.90',
  folder: { variable: 'CLAUDE_CONFIG_DIR', below: '', usual: '.claude' },
  transcriptFolder: 'projects',
  marker: 'CLAUDECODE',
  sandboxMarkers: ['SANDBOX_RUNTIME'],
};

export default CLAUDE;
