// Prints the makers' packages, at the versions that `scar doctor` calls tested.
import { HOOKED_HOSTS } from '../../../dist/daemon/hosts/hosts.js';

const PACKAGES = {
  claude: '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  opencode: 'opencode-ai',
  gemini: '@google/gemini-cli',
};

console.log(HOOKED_HOSTS.map(({ program: { id, testedVersion } }) => `${PACKAGES[id]}@${testedVersion}`).join(' '));
