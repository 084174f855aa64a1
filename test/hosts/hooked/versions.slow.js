// What keeps scar on, or says that it is off, in the versions and settings that people really have.
import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { read, write } from '../../cli/install/machine.js';
import { Chat, hookedMachine } from './play.js';

const CLAUDE_HOOKS = 'hosts/claude/marketplace/scar/hooks';
const ENABLED = { enabledPlugins: { 'scar@scar': true }, extraKnownMarketplaces: { scar: {} } };

const pretend = (m, host, version) => write(join(m.root, 'bin', host), `#!/bin/sh\necho ${version}\n`);
const checkNamed = (m, wanted) =>
  JSON.parse(m.scar(['doctor', '--json']).stdout).checks.find(({ name }) => name === wanted);
const hooksIn = (m, file) => JSON.parse(read(join(m.data, CLAUDE_HOOKS, file))).hooks;

t.test('Claude Code gets the events that it knows, and more after an upgrade', async (t) => {
  const m = hookedMachine(t);
  pretend(m, 'claude', '2.1.90');
  m.setUp('claude');
  t.same(hooksIn(m, 'newer.json'), {});

  const chat = Object.assign(new Chat(m, 'claude'), { variables: { AI_AGENT: 'claude-code_2-1-358_harness' } });
  chat.send('prompt', {}, { hook_event_name: 'SessionStart' });
  t.same(Object.keys(hooksIn(m, 'newer.json')), ['PostToolBatch', 'Interrupt', 'PreSkillShellCommand']);

  const hooks = hooksIn(m, 'hooks.json');
  const eventsOf = (tool) => ['PreToolUse', 'PostToolUse'].filter((event) => tool.match(hooks[event][0].matcher));
  for (const tool of ['Bash', 'ExitWorktree', 'mcp__my-shop__delete_item']) t.equal(eventsOf(tool).length, 2);
  t.same(['Read', 'Grep', 'Glob'].map(eventsOf), [['PreToolUse'], ['PostToolUse'], []], 'a read waits for one hook');
});

t.test("doctor fails below the oldest version, and on a project's own switch", async (t) => {
  const m = hookedMachine(t);
  pretend(m, 'claude', '2.1.89');
  m.setUp('claude', 'gemini');
  write(join(m.user, '.claude/settings.json'), JSON.stringify(ENABLED));
  t.match(checkNamed(m, 'claude version'), { state: 'fail', detail: 'older than 2.1.90' });
  t.match(checkNamed(m, 'codex'), { state: 'warn', detail: 'installed, but scar is not set up' });

  write(join(m.root, '.claude/settings.local.json'), '{"disableAllHooks": true}');
  write(join(m.root, '.gemini/settings.json'), '{"hooksConfig": {"disabled": ["scar"]}}');
  t.match(checkNamed(m, 'claude'), { state: 'fail', detail: 'settings.local.json turns' });
  t.match(checkNamed(m, 'gemini'), { state: 'fail', fix: 'hooksConfig.disabled' });
});

t.test("only a host's own tool call counts as its last, and that outlasts a restart", async (t) => {
  const m = hookedMachine(t);
  m.setUp('gemini');
  t.match(checkNamed(m, 'gemini calls'), { state: 'warn' });
  t.match(checkNamed(m, 'gemini calls'), { state: 'warn' }, "doctor's own call does not count");
  new Chat(m, 'gemini').call('ls');
  m.setUp('gemini');
  t.match(checkNamed(m, 'gemini calls'), { state: 'ok' });
  t.match(m.scar(['status']).stdout, 'Guarding Gemini CLI (last call');
});

t.test("a chat's first hook starts the daemon, unless the person has stopped it", async (t) => {
  const m = hookedMachine(t);
  m.setUp('gemini');
  process.kill(m.pid(), 'SIGKILL');
  const chat = new Chat(m, 'gemini');
  t.equal(chat.prompt().line, undefined);
  t.equal(chat.verdict('rm a'), 'allow');
  m.scar(['stop']);
  t.match(chat.prompt().line, 'not answering');
});

t.test('in a sandbox, the program names the real cause', async (t) => {
  const { status, stderr } = hookedMachine(t).scar(['list'], { CODEX_SANDBOX_NETWORK_DISABLED: '1' });
  t.match({ status, stderr }, { status: 3, stderr: "agent's sandbox" });
  t.notMatch(stderr, 'scar start');
});

t.test("Codex's plugin is byte for byte that of 0.2.0, since a change voids its trust", async (t) => {
  const m = hookedMachine(t);
  m.setUp('codex');
  const folder = join(m.data, 'hosts/codex/marketplace');
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  const text = names
    .sort()
    .map((name) => name + read(join(folder, name)).replaceAll(m.data, ''))
    .join('');
  t.equal(
    createHash('sha256').update(text).digest('hex'),
    '7f970fbc68f3a81f349516833f9e1e35dbb451ec255a642c80311fc98794cc9d',
  );
});
