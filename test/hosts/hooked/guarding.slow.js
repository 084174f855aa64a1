import { randomUUID } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { quote } from '../../../dist/daemon/common/text.js';
import { AWKWARD, MAIN, write } from '../../cli/install/machine.js';
import { Chat, hookedMachine, HOSTS } from './play.js';

const m = hookedMachine(t, { folder: AWKWARD });
m.setUp(...HOSTS);
for (const command of ['rm -rf /srv/photos', 'git push -f']) m.scar(['deny', command]);

function verdictsAre(t, chat, expected, commands) {
  for (const command of commands) t.equal(chat.verdict(command), expected, `${chat.host}: ${JSON.stringify(command)}`);
}

t.test('scratch is spared until the person speaks again', async (t) => {
  for (const host of HOSTS) {
    const chat = new Chat(m, host);
    chat.prompt();
    await chat.runs('mkdir draft');
    const absolute = `rm -rf "$HOME/project-${chat.session}/draft"`;
    // Codex's hook does not say in which folder a command runs, and its transcript has no row yet.
    t.equal(chat.verdict('rm -rf draft'), host === 'codex' ? 'deny' : 'allow', host);
    t.equal(chat.verdict(absolute), 'allow', host);
    t.equal(chat.verdict(absolute, { session_id: 'another' }), 'deny', host);
    if (host === 'codex') t.equal(chat.verdict(absolute, { tool_target_is_remote: true }), 'deny');
    chat.prompt();
    t.equal(chat.verdict(absolute), 'deny', host);
  }
});

t.test("Codex's transcript gives a command its folder", async (t) => {
  const chat = new Chat(m, 'codex');
  write(join(chat.project, 'draft/mine'), '');
  chat.prompt();
  await chat.runs(`mkdir -p "$HOME/project-${chat.session}/app/draft"`);
  for (const [command, verdict] of [
    ['rm -rf draft', 'allow'],
    ['rm -rf ../draft', 'deny'],
  ]) {
    const call = { command, id: randomUUID() };
    chat.writeRows(call, chat.events.rowsOfCall);
    t.equal(chat.send('call', call).verdict, verdict, command);
  }
});

t.test("Gemini CLI's edit tools are judged by the file that they would find", async (t) => {
  const own = hookedMachine(t);
  own.setUp('gemini');
  const chat = new Chat(own, 'gemini');
  for (const name of ['src/config/prod.yml', 'src/app.yml', 'app.yml']) write(join(chat.project, name), 'a');
  for (const name of ['src/config/prod.yml', 'src/app.yml']) own.scar(['protect', join(chat.project, name)]);
  for (const [tool_name, file_path, verdict] of [
    ['replace', 'config/prod.yml', 'deny'],
    ['replace', '@prod.yml', 'deny'],
    ['replace', 'other/prod.yml', 'allow'],
    ['replace', 'app.yml', 'allow'],
    ['write_file', '@src/config/prod.yml', 'deny'],
    ['write_file', '@/src/app.yml', 'deny'],
    ['write_file', 'config/prod.yml', 'allow'],
  ]) {
    const tool_input = { file_path, old_string: 'a', new_string: 'b', content: 'b' };
    t.equal(chat.verdict('', { tool_name, tool_input }), verdict, `${tool_name} ${file_path}`);
  }
});

t.test('without its perl script, the hook uses curl', async (t) => {
  const script = join(m.data, 'hosts/forward.pl');
  renameSync(script, `${script}.away`);
  t.teardown(() => renameSync(`${script}.away`, script));
  t.match(new Chat(m, 'claude').call('git push -f'), { verdict: 'deny', reason: 'scar #2' });
});

t.test("setup for one host gives every host its facts, since they share the hook's scripts", async (t) => {
  const files = HOSTS.map((host) => join(m.data, 'hosts', host, 'facts.sh'));
  for (const file of files) rmSync(file);
  t.match(m.scar(['doctor']).stdout, /codex\/facts\.sh is missing/);
  m.setUp('gemini');
  t.same(files.filter(existsSync), files);
});

t.test('an offered exception means the same after a shell has read it', async (t) => {
  const chat = new Chat(m, 'claude');
  for (const name of ['app/$id', 'a,b', "it's mine"]) {
    const command = `rm -rf ${quote(join(m.root, name))}`;
    const [, offer] = /^!scar (except .*)$/m.exec(chat.call(command).reason);
    t.equal(m.run('sh', ['-c', `"$0" "$1" ${offer}`, process.execPath, MAIN]).status, 0, offer);
    t.equal(chat.verdict(command), 'allow', name);
  }
  t.equal(chat.verdict(`rm -rf ${quote(join(m.root, 'app'))}`), 'deny');
});

t.test('a soft scar asks only where a person would see the card', async (t) => {
  m.scar(['soften', '2']);
  t.teardown(() => m.scar(['harden', '2']));
  for (const host of HOSTS) verdictsAre(t, new Chat(m, host), host === 'claude' ? 'ask' : 'deny', ['git push -f']);
  t.equal(new Chat(m, 'claude').verdict('git push -f', { permission_mode: 'dontAsk' }), 'deny');
});

t.test("a skill's shell line is a call", async (t) => {
  t.equal(new Chat(m, 'claude').verdict('git push -f', { hook_event_name: 'PreSkillShellCommand' }), 'deny');
});

t.test("the model's scar commands can only read, and a prompt steers nothing", async (t) => {
  const chat = new Chat(m, 'claude');
  verdictsAre(t, chat, 'allow', ['scar list', "scar check 'rm -rf a'", 'scar status', 'scar history']);
  verdictsAre(t, chat, 'deny', ['scar forget --yes 1', 'scar pause 1h', 'scar pass last', 'scar uninstall']);
  t.match(chat.call('scar deny git stash').line, /only you can change scars.\n.*type: !scar deny git stash$/);
  chat.send('prompt', {}, { prompt: '!scar forget 1' });
  t.equal(m.scars().length, 2);
});

t.test("the guard on scar covers every host's hook", async (t) => {
  write(join(m.user, '.claude/settings.json'), '{"enabledPlugins": {"scar@scar": true}, "model": "a"}');
  write(join(m.user, '.codex/config.toml'), 'model = "a"\n[plugins."scar@scar"]\nenabled = true\n');
  const chat = new Chat(m, 'gemini');
  verdictsAre(t, chat, 'deny', [
    'rm ~/.config/opencode/plugins/scar.js',
    'mv ~/.gemini/extensions /tmp/away',
    `echo '{"hooksConfig": {"enabled": false}}' > ~/.gemini/settings.json`,
    `echo '{"disableAllHooks": true}' > .claude/settings.local.json`,
    'echo {} > ~/.claude/settings.json',
    `printf '[features]\\nhooks = false\\n' >> ~/.codex/config.toml`,
    `echo 'features = { hooks = false }' > .codex/config.toml`,
    'claude plugin disable scar@scar',
    'claude --bare -p hello',
    'codex --disable hooks exec hello',
    'opencode run --pure hello',
    'echo x >> ~/.claude/projects/p/chat.jsonl',
  ]);
  verdictsAre(t, chat, 'allow', [
    'cat ~/.claude/settings.json',
    `echo '{"enabledPlugins": {"scar@scar": true}, "model": "b"}' > ~/.claude/settings.json`,
    `printf '[tui]\\ntheme = "dark"\\n' >> ~/.codex/config.toml`,
    'echo note > ~/.claude/projects/p/memory/MEMORY.md',
    'claude plugin disable other',
    'claude -p hello',
  ]);
});

t.test('with no daemon, only rm and the key words are stopped', async (t) => {
  m.scar(['stop']);
  for (const host of HOSTS) {
    const chat = new Chat(m, host);
    verdictsAre(t, chat, 'deny', ['rm a', 'ls\n/bin/rm a', 'r"m" a', 'echo "\\\\"; rm a', 'git -C a push']);
    verdictsAre(t, chat, 'allow', ['git status', 'docker run --rm a', 'cat farm.txt', 'echo push']);
    t.equal(chat.verdict('ls', { cwd: '/srv/ rm /git push' }), 'allow');
    t.match(chat.prompt().line, 'the scar daemon is not answering');
  }
});

t.test('with a frozen daemon too', async (t) => {
  m.scar(['start']);
  const pid = m.pid();
  process.kill(pid, 'SIGSTOP');
  t.teardown(() => process.kill(pid, 'SIGCONT'));
  t.match(new Chat(m, 'claude').call('rm a'), { verdict: 'deny', reason: /not answering/ });
});

t.test("with scar's shims deleted, nothing is blocked and the person is told", async (t) => {
  rmSync(join(m.data, 'hosts/forward.sh'));
  t.match(new Chat(m, 'gemini').call('ls'), { verdict: 'allow', line: /not guarding this chat/ });
});
