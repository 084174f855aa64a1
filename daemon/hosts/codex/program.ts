import type { HostProgram } from '../hooked/program.js';

export const CODEX: HostProgram = {
  id: 'codex',
  name: 'Codex',
  testedVersion: '0.177.3',
  oldestVersion: '0.147.0',
  folder: { variable: 'CODEX_HOME', below: '', usual: '.codex' },
  transcriptFolder: 'sessions',
  headlessWords: ['exec', 'e'],
  marker: 'CODEX_THREAD_ID',
  modelMarker: 'CODEX_TOOL_CALL_ID',
  sandboxMarkers: ['CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
};

export default CODEX;
