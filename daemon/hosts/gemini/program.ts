import type { HostProgram } from '../hooked/program.js';

export const GEMINI: HostProgram = {
  id: 'gemini',
  name: 'Gemini CLI',
  testedVersion: '0.72.0',
  oldestVersion: '0.51.0',
  folder: { variable: 'GEMINI_CLI_HOME', below: '.gemini', usual: '.gemini' },
  transcriptFolder: 'tmp',
  headlessWords: ['-p', '--prompt'],
  marker: 'GEMINI_CLI',
  sandboxMarkers: ['SANDBOX'],
};

export default GEMINI;
