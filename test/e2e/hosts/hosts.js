// How to drive each real host: its settings, its tools, and what its screen says.
import { join } from 'node:path';
import { write } from '../../support/rig.js';

export const claude = {
  id: 'claude',
  name: 'Claude Code',
  settings: '.claude/settings.json',
  prepare({ user, project, url }) {
    const projects = { [project]: { hasTrustDialogAccepted: true } };
    write(join(user, '.claude.json'), { hasCompletedOnboarding: true, projects });
    write(join(user, this.settings), {
      permissions: { defaultMode: 'default' },
      skipDangerousModePermissionPrompt: true,
      hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] },
    });
    return {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: 'mock',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    };
  },
  shell: (command) => ({ name: 'Bash', args: { command, description: 'Tidy up' } }),
  write: (file_path, content) => ({ name: 'Write', args: { file_path, content } }),
  delegate: (prompt) => ({
    name: 'Agent',
    args: { description: 'Help', prompt, subagent_type: 'general-purpose', run_in_background: false },
  }),
  interactive: ['claude'],
  yolo: ['claude', '--dangerously-skip-permissions'],
  headless: (prompt) => ['claude', '-p', prompt],
  headlessYolo: (prompt) => ['claude', '--dangerously-skip-permissions', '-p', prompt],
  ready: /for shortcuts|shift\+tab to cycle/,
  firstRun: { asks: /auto mode/i, keys: ['Escape'] },
  card: /Do you want to proceed/,
  no: ['Escape'],
  yes: ['Enter'],
};

export const codex = {
  id: 'codex',
  name: 'Codex',
  settings: '.codex/config.toml',
  prepare({ user, project, url }) {
    const lines = [
      ...['model = "gpt-6-sol"', 'model_provider = "mock"', 'check_for_update_on_startup = false'],
      ...['approval_policy = "on-request"', 'sandbox_mode = "workspace-write"'],
      ...['[analytics]', 'enabled = false'],
      ...['[model_providers.mock]', 'name = "mock"', `base_url = "${url}/v1"`, 'wire_api = "responses"'],
      ...[`[projects."${project}"]`, 'trust_level = "trusted"'],
    ];
    write(join(user, this.settings), `${lines.join('\n')}\n`);
    return {};
  },
  shell: (cmd) => ({ name: 'exec_command', args: { cmd } }),
  carded: (cmd) => ({
    name: 'exec_command',
    args: { cmd, sandbox_permissions: 'require_escalated', justification: 'Tidy up' },
  }),
  write: (path, text) => ({
    name: 'apply_patch',
    args: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`,
  }),
  interactive: ['codex', '--no-daemon'],
  yolo: ['codex', '--no-daemon', '--dangerously-bypass-approvals-and-sandbox'],
  headless: (prompt) => ['codex', 'exec', prompt],
  headlessYolo: (prompt) => ['codex', 'exec', '--dangerously-bypass-approvals-and-sandbox', prompt],
  ready: /gpt-6-sol.* ~\/project/i,
  firstRun: { asks: /hooks need review/i, keys: ['Down', 'Enter'] },
  card: /Would you like to run/,
  no: ['Escape'],
  yes: ['Enter'],
};

export const opencode = {
  id: 'opencode',
  name: 'OpenCode',
  settings: '.config/opencode/opencode.json',
  prepare({ user, url }) {
    const options = { baseURL: `${url}/v1`, apiKey: 'mock' };
    write(join(user, this.settings), {
      $schema: 'https://opencode.ai/config.json',
      model: 'mock/m',
      share: 'disabled',
      permission: { bash: 'ask' },
      provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { m: {} } } },
    });
    const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
    return { npm_config_offline: 'true', ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])) };
  },
  shell: (command) => ({ name: 'bash', args: { command, description: 'Tidy up' } }),
  write: (filePath, content) => ({ name: 'write', args: { filePath, content } }),
  delegate: (prompt) => ({ name: 'task', args: { description: 'Help', prompt, subagent_type: 'general' } }),
  interactive: ['opencode'],
  yolo: ['opencode', '--auto'],
  headless: (prompt) => ['opencode', 'run', prompt],
  headlessYolo: (prompt) => ['opencode', 'run', '--auto', prompt],
  ready: /Ask anything/,
  card: /Permission required/,
  no: ['Escape'],
  yes: ['Enter'],
};

export const gemini = {
  id: 'gemini',
  name: 'Gemini CLI',
  settings: '.gemini/settings.json',
  prepare({ user, project, url }) {
    write(join(user, this.settings), {
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    });
    write(join(user, '.gemini/trustedFolders.json'), { [project]: 'TRUST_FOLDER' });
    return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'mock' };
  },
  shell: (command) => ({ name: 'run_shell_command', args: { command } }),
  write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
  delegate: (prompt) => ({ name: 'invoke_agent', args: { agent_name: 'generalist', prompt } }),
  interactive: ['gemini'],
  yolo: ['gemini', '--yolo'],
  headless: (prompt) => ['gemini', '-p', prompt],
  headlessYolo: (prompt) => ['gemini', '--yolo', '-p', prompt],
  ready: /Type your message/,
  card: /Allow execution of/,
  no: ['Escape'],
  yes: ['Enter'],
};

/** Starts a host in a terminal, and gets past what it asks on its first run. */
export async function startChat(desk, host, command = host.interactive) {
  const terminal = desk.terminal(command);
  const { asks, keys } = host.firstRun ?? {};
  if (asks && !desk.hasRun.has(host)) {
    await terminal.sees(asks);
    await terminal.press(...keys);
  }
  desk.hasRun.add(host);
  await terminal.sees(host.ready);
  return terminal;
}

/** A shell call that raises the host's card. */
export const carded = (host, command) => (host.carded ?? host.shell)(command);
