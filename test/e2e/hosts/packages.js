// Prints the makers' packages, at the versions that `scar doctor` calls tested.
import { PROGRAMS } from '../../../dist/daemon/hosts/programs.js';

const PACKAGES = {
  claude: '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  opencode: 'opencode-ai',
  gemini: '@google/gemini-cli',
};

console.log(PROGRAMS.map(({ id, testedVersion }) => `${PACKAGES[id]}@${testedVersion}`).join(' '));
