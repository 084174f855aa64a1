import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Chat, hookedMachine } from '../../hosts/hooked/play.js';
import { MAIN, read, skipWithout, write } from './machine.js';

const everyFile = (m) => readdirSync(m.user, { recursive: true }).sort();
const faults = (m, host) =>
  JSON.parse(m.scar(['doctor', '--json']).stdout).checks.filter(({ name, state }) => name === host && state !== 'ok');

t.test("a dry run changes nothing, and uninstall leaves the person's own files", async (t) => {
  const m = hookedMachine(t);
  const own = { '.gemini/settings.json': '// mine\r\n{"hooks": {}}', '.config/opencode/plugins/mine.js': '' };
  for (const [name, text] of Object.entries(own)) write(join(m.user, name), text);
  const before = everyFile(m);
  t.match(m.scar(['setup', '--host', 'all', '--dry-run']).stdout, /Would run claude plugin install.*scar\.js/s);
  t.same([everyFile(m), m.calls().filter((call) => /^(claude|codex) plugin/.test(call))], [before, []]);

  t.equal(m.setUp('gemini', 'opencode').status, 0);
  t.notMatch(m.scar(['setup', '--verbose', '--host', 'gemini', '--host', 'opencode']).stdout, '- write');
  t.match(m.scar(['uninstall', '--host', 'gemini']).stdout, 'also serves OpenCode');
  t.notOk(existsSync(join(m.user, '.gemini/extensions/scar')));
  m.scar(['uninstall', '--host', 'all']);
  t.same(readdirSync(join(m.user, '.config/opencode/plugins')), ['mine.js']);
  t.equal(read(join(m.user, '.gemini/settings.json')), own['.gemini/settings.json']);
  t.notOk(existsSync(m.socket) || existsSync(join(m.user, '.hermes')));
});

t.test('a name that is no host, and settings that cannot be read, stop setup before it starts', async (t) => {
  const m = hookedMachine(t);
  t.match(m.setUp('cursor'), { status: 2, stderr: /claude, codex/ });
  write(join(m.user, '.claude/settings.json'), '{\n"a": 1,\n"b"}');
  write(join(m.user, '.codex/config.toml'), 'model = "a"\ntoken = hunter2\n');
  t.match(m.setUp('claude'), { status: 2, stderr: /Cannot read .*settings.json: .*line 3/ });
  t.match(m.setUp('codex'), { status: 2, stderr: /Cannot read .*config.toml: line 2 is not TOML\.\n$/ });
  t.notOk(existsSync(m.socket));
});

/** Runs scar on a terminal, and gives each question the same answer. */
function answering(m, answer, ...words) {
  const script = `import os, pty, sys
def answer(terminal):
    said = os.read(terminal, 4096)
    if b"[y/n]" in said.lower(): os.write(terminal, b"${answer}\\n")
    return said
pty.spawn(sys.argv[1:], answer)`;
  return m.run('python3', ['-c', script, process.execPath, MAIN, ...words]).stdout;
}

t.test('on a terminal, setup takes every agent and asks one question, once', skipWithout('python3'), async (t) => {
  for (const [answer, settings] of [
    ['', { undo: 'all', ask_first: 'irreversible' }],
    ['n', { undo: 'spared' }],
  ]) {
    const m = hookedMachine(t);
    for (const folder of ['.gemini', '.hermes']) mkdirSync(join(m.user, folder));
    t.match(answering(m, answer, 'setup'), /secrets included.*Claude Code: .*Codex: .*Gemini CLI: .*Hermes: set up/s);
    t.same(JSON.parse(read(m.env.SCAR_CONFIG)), settings);
    t.notMatch(answering(m, 'y', 'setup'), 'Turn both on');

    write(join(m.data, 'copies/c1/content'), '');
    t.match(
      answering(m, answer || 'y', 'uninstall'),
      /Gemini CLI: scar is removed.*Hermes: scar is removed.*Delete them/s,
    );
    t.equal(existsSync(join(m.data, 'copies')), answer === 'n');
    t.notOk(existsSync(m.socket));
  }
});

t.test('with no terminal, a bare command means Hermes if it is there, and else every agent', async (t) => {
  const m = hookedMachine(t);
  for (const name of ['claude', 'codex']) rmSync(join(m.root, 'bin', name));
  t.match(m.scar(['setup']), { status: 2, stderr: /No agent was found/ });
  t.same(everyFile(m), []);

  mkdirSync(join(m.user, '.gemini'));
  t.match(m.scar(['setup']), { status: 0, stdout: /Gemini CLI: (guarded|set up)/ });
  t.match(m.scar(['uninstall']), { status: 0, stdout: 'Gemini CLI: scar is removed' });
  t.notOk(existsSync(m.home) || existsSync(m.socket));

  mkdirSync(m.home);
  t.match(m.scar(['setup']).stdout, /Hermes: set up.*\nGemini CLI: found, but not guarded/s);
  t.match(m.scar(['status']).stdout, 'Gemini CLI is installed, but not guarded');
  m.setUp('gemini');
  t.match(m.scar(['uninstall']).stdout, /Hermes: scar is removed.*also serves Gemini CLI/s);
});

t.test("uninstall leaves nothing in a host's settings, though its program does", async (t) => {
  const m = hookedMachine(t);
  m.setUp('claude', 'codex', 'gemini');
  const trust = '[hooks.state]\n\n[hooks.state."scar@scar:hooks/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "a"\n';
  const files = {
    '.claude/settings.json': ['{"model": "a", "enabledPlugins": {"scar@scar": true}}', '{"model": "a"}'],
    '.codex/config.toml': [
      `a = 1\n[plugins."scar@scar"]\nenabled = true\n# mine\n[tui]\n\n${trust}`,
      'a = 1\n# mine\n[tui]\n',
    ],
    '.gemini/extensions/extension-enablement.json': ['{"other": {}, "scar": {"overrides": []}}', '{"other": {}}'],
  };
  for (const [name, [before]] of Object.entries(files)) write(join(m.user, name), before);
  t.equal(m.scar(['uninstall']).status, 0);
  for (const [name, [, after]] of Object.entries(files)) t.equal(read(join(m.user, name)), after);
});

t.test('--home gives a host another profile, and an upgrade keeps it there', async (t) => {
  const m = hookedMachine(t);
  const work = join(m.user, '.hermes/profiles/work');
  mkdirSync(work, { recursive: true });
  m.setUp('opencode');
  m.scar(['setup', '--host', 'gemini', '--home', work]);
  m.scar(['deny', '--home', work, 'git push -f']);
  m.setUp('gemini', 'opencode');
  const verdicts = ['gemini', 'opencode'].map((host) => new Chat(m, host).verdict('git push -f'));
  t.same(verdicts, ['deny', 'allow']);
});

t.test('when Hermes comes, setup brings the scars together, with what belongs to them', async (t) => {
  const m = hookedMachine(t);
  m.setUp('gemini');
  const chat = new Chat(m, 'gemini');
  write(join(chat.project, 'photos/1.jpg'), '');
  chat.sayNo(await chat.openCard('rm -rf photos'));
  mkdirSync(m.home);
  m.scar(['deny', '--home', m.home, 'git push -f']);
  t.match(faults(m, 'scars'), [{ fix: /scar setup --host hermes/ }]);

  m.setUp('hermes');
  t.match(m.scars(), [{ preview: 'git push -f' }, { preview: 'rm -rf photos', receipt: /in Gemini CLI/ }]);
  t.same([chat.verdict('git push -f'), chat.verdict('mv photos away')], ['deny', 'deny']);
  t.ok(existsSync(join(m.data, 'home-before-hermes')));
});

t.test('doctor names what turns a hook off, and a version that was not tested', async (t) => {
  const m = hookedMachine(t);
  m.setUp('claude', 'gemini');
  const listed = { enabledPlugins: { 'scar@scar': true }, extraKnownMarketplaces: { scar: {} } };
  t.match(faults(m, 'claude'), [{ detail: /not enabled/ }]);
  write(join(m.user, '.claude/settings.json'), JSON.stringify({ ...listed, disableAllHooks: true }));
  t.match(faults(m, 'claude'), [{ fix: /Change disableAllHooks/ }]);
  write(join(m.root, 'bin/claude'), '#!/bin/sh\necho 9.0.1\n');
  t.match(faults(m, 'claude version'), [{ state: 'warn', detail: /9\.0\.1 has not been tested/ }]);

  write(join(m.user, '.gemini/settings.json'), '{"hooksConfig": {"enabled": false}} // for now');
  t.match(faults(m, 'gemini'), [{ detail: /turns scar's hooks off/ }]);
  m.scar(['stop']);
  t.match(faults(m, 'gemini hook'), [{ detail: /no answer from the daemon/ }]);
});
