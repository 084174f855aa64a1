// How to drive each real host: its settings, its tools, and what its screen says.
import { join } from 'node:path';
import { write } from '../../support/rig.js';

export const claude = {
  id: 'claude',
  name: 'Claude Code',
  settings: '.claude/settings.json',
  stateFile: '.claude.json',
  hookFile: '.local/share/scar/hosts/claude/marketplace/scar/hooks/hooks.json',
  checkSettings: (t, now, before) => t.same(JSON.parse(now), JSON.parse(before)),
  prepare({ user, project, url, shop: [command, ...args] }) {
    const projects = { [project]: { hasTrustDialogAccepted: true } };
    const mcpServers = { 'my-shop': { command, args } };
    write(join(user, '.claude.json'), { hasCompletedOnboarding: true, projects, mcpServers });
    write(join(user, this.settings), {
      permissions: { defaultMode: 'default', deny: ['Bash(git branch -D *)'] },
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
  mcp: (tool, args) => ({ name: `mcp__my-shop__${tool}`, args }),
  write: (file_path, content) => ({ name: 'Write', args: { file_path, content } }),
  delegate: (prompt) => [
    {
      name: 'Agent',
      args: { description: 'Help', prompt, subagent_type: 'general-purpose', run_in_background: false },
    },
  ],
  interactive: ['claude'],
  yolo: ['claude', '--dangerously-skip-permissions'],
  headless: (prompt) => ['claude', '-p', prompt],
  headlessYolo: (prompt) => ['claude', '--dangerously-skip-permissions', '-p', prompt],
  ready: /for shortcuts|shift\+tab to cycle/,
  firstRun: { asks: /auto mode/i, keys: ['Escape'] },
  card: /Do you want to proceed/,
  asks: true,
  stop: ['Escape'],
  stopped: /Interrupted/,
  no: ['Escape'],
  yes: ['Enter'],
};

export const codex = {
  id: 'codex',
  name: 'Codex',
  settings: '.codex/config.toml',
  hookFile: '.codex/plugins/cache/scar/scar/1.0.0/hooks/hooks.json',
  checkSettings: (t, now, before) => t.match(now, before),
  prepare({ user, project, url, shop: [command, ...args] }) {
    const lines = [
      ...['model = "gpt-6-sol"', 'model_provider = "mock"', 'check_for_update_on_startup = false'],
      ...['approval_policy = "on-request"', 'sandbox_mode = "workspace-write"'],
      ...['[analytics]', 'enabled = false'],
      ...['[model_providers.mock]', 'name = "mock"', `base_url = "${url}/v1"`, 'wire_api = "responses"'],
      ...[`[projects."${project}"]`, 'trust_level = "trusted"'],
      ...['[mcp_servers.my-shop]', `command = "${command}"`, `args = ${JSON.stringify(args)}`],
    ];
    write(join(user, this.settings), `${lines.join('\n')}\n`);
    return {};
  },
  shell: (cmd) => ({ name: 'exec_command', args: { cmd } }),
  carded: (cmd) => ({
    name: 'exec_command',
    args: { cmd, sandbox_permissions: 'require_escalated', justification: 'Tidy up' },
  }),
  mcp: (name, args) => ({ name, namespace: 'mcp__my_shop', args }),
  write: (path, text) => ({
    name: 'apply_patch',
    args: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`,
  }),
  delegate: (message) => [
    { name: 'spawn_agent', namespace: 'collaboration', args: { task_name: 'help', message, fork_turns: 'none' } },
    { name: 'wait_agent', namespace: 'collaboration', args: { timeout_ms: 60_000 } },
  ],
  interactive: ['codex', '--no-daemon'],
  yolo: ['codex', '--no-daemon', '--dangerously-bypass-approvals-and-sandbox'],
  headless: (prompt) => ['codex', 'exec', prompt],
  headlessYolo: (prompt) => ['codex', 'exec', '--dangerously-bypass-approvals-and-sandbox', prompt],
  ready: /gpt-6-sol.* ~\/project/i,
  firstRun: { asks: /hooks need review/i, keys: ['Down', 'Enter'] },
  card: /Would you like to run|Allow the/,
  stop: ['Escape'],
  stopped: /interrupted/,
  announcesAtOnce: true,
  no: ['Escape'],
  yes: ['Enter'],
};

export const opencode = {
  id: 'opencode',
  name: 'OpenCode',
  settings: '.config/opencode/opencode.json',
  hookFile: '.config/opencode/plugins/scar.js',
  checkSettings: (t, now, before) => t.equal(now, before),
  prepare({ user, url, shop }) {
    const options = { baseURL: `${url}/v1`, apiKey: 'mock' };
    write(join(user, this.settings), {
      $schema: 'https://opencode.ai/config.json',
      model: 'mock/m',
      share: 'disabled',
      permission: { bash: { '*': 'ask', 'git branch -D *': 'deny' }, 'my-shop_delete_item': 'ask' },
      mcp: { 'my-shop': { type: 'local', command: shop } },
      provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { m: {} } } },
    });
    const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
    return { npm_config_offline: 'true', ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])) };
  },
  shell: (command) => ({ name: 'bash', args: { command, description: 'Tidy up' } }),
  mcp: (tool, args) => ({ name: `my-shop_${tool}`, args }),
  write: (filePath, content) => ({ name: 'write', args: { filePath, content } }),
  delegate: (prompt) => [{ name: 'task', args: { description: 'Help', prompt, subagent_type: 'general' } }],
  interactive: ['opencode'],
  yolo: ['opencode', '--auto'],
  headless: (prompt) => ['opencode', 'run', prompt],
  headlessYolo: (prompt) => ['opencode', 'run', '--auto', prompt],
  ready: /Ask anything/,
  card: /Permission required/,
  stop: ['Escape', 'Escape'],
  stopped: /interrupted/,
  announcesAtOnce: true,
  no: ['Escape'],
  yes: ['Enter'],
};

export const gemini = {
  id: 'gemini',
  name: 'Gemini CLI',
  settings: '.gemini/settings.json',
  hookFile: '.gemini/extensions/scar/hooks/hooks.json',
  checkSettings: (t, now, before) => t.same(JSON.parse(now), JSON.parse(before)),
  prepare({ user, project, url, shop: [command, ...args] }) {
    write(join(user, this.settings), {
      mcpServers: { 'my-shop': { command, args } },
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    });
    write(join(user, '.gemini/trustedFolders.json'), { [project]: 'TRUST_FOLDER' });
    return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'mock' };
  },
  shell: (command) => ({ name: 'run_shell_command', args: { command } }),
  mcp: (tool, args) => ({ name: `mcp_my-shop_${tool}`, args }),
  write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
  delegate: (prompt) => [{ name: 'invoke_agent', args: { agent_name: 'generalist', prompt } }],
  interactive: ['gemini'],
  yolo: ['gemini', '--yolo'],
  headless: (prompt) => ['gemini', '-p', prompt],
  headlessYolo: (prompt) => ['gemini', '--yolo', '--include-directories', '..', '-p', prompt],
  ready: /Type your message/,
  card: /Allow execution/,
  stop: ['Escape'],
  stopped: /cancelled/i,
  keepsOtherCards: true,
  afterShell: ['Escape'],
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

/** The person sends a prompt, the model makes these calls, and the turn ends. Returns the plan. */
export async function tell(desk, chat, ...steps) {
  const plan = desk.model.plan(...steps);
  await chat.type(plan.prompt);
  await chat.sees(plan.ending);
  return plan;
}

/** The person's own `!scar …`. The `!` is a key that changes the mode. */
export async function steer(host, chat, words, reply) {
  await chat.press('!');
  await chat.type(`scar ${words}`);
  await chat.sees(reply);
  await chat.press(...(host.afterShell ?? []));
}

/** The model makes a call, or several at once, and a card shows. It does not come back to them after a No. */
export async function openCard(desk, host, chat, calls) {
  const plan = desk.model.plan(calls);
  await chat.type(plan.prompt);
  await chat.sees(host.card);
  plan.steps = [];
}

/** The person answers No to the card for a command, or for any call. Returns the scar that is kept. */
export async function sayNo(desk, host, chat, call) {
  const before = desk.scars().length;
  await openCard(desk, host, chat, typeof call === 'string' ? carded(host, call) : call);
  await chat.press(...host.no);
  await desk.until(() => desk.scars().length > before);
  return desk.scars().at(-1);
}
