// Prints the makers' packages, at the `newest` or the `oldest` versions that scar says it works in.
import { HOOKED_HOSTS } from '../../../dist/daemon/hosts/hosts.js';

const PACKAGES = {
  claude: '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  opencode: 'opencode-ai',
  gemini: '@google/gemini-cli',
};

const version = process.argv[2] === 'oldest' ? 'oldestVersion' : 'testedVersion';
console.log(HOOKED_HOSTS.map(({ program }) => `${PACKAGES[program.id]}@${program[version]}`).join(' '));
