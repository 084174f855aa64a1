import { existsSync, mkdirSync, readdirSync } from 'node:fs';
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
  t.same([everyFile(m), m.calls().filter((call) => /^(claude|codex)/.test(call))], [before, []]);

  t.equal(m.setUp('gemini', 'opencode').status, 0);
  t.notMatch(m.setUp('gemini', 'opencode').stdout, '- write');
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

t.test('on a terminal, a bare setup offers what it finds', skipWithout('python3'), async (t) => {
  const m = hookedMachine(t);
  mkdirSync(join(m.user, '.gemini'), { recursive: true });
  const answering = `import os, pty, sys
def answer(terminal):
    said = os.read(terminal, 4096)
    if b"[Y/n]" in said: os.write(terminal, b"y\\n" if b"Gemini" in said else b"n\\n")
    return said
pty.spawn(sys.argv[1:], answer)`;
  t.match(m.run('python3', ['-c', answering, process.execPath, MAIN, 'setup']).stdout, 'Found Claude Code.');
  t.same(readdirSync(join(m.data, 'hosts')).sort(), ['forward.sh', 'gemini', 'outage.awk']);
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
  t.match(faults(m, 'claude'), [{ fix: /Remove disableAllHooks/ }]);
  write(join(m.root, 'bin/claude'), '#!/bin/sh\necho 9.0.1\n');
  t.match(faults(m, 'claude version'), [{ state: 'warn', detail: /9\.0\.1 has not been tested/ }]);

  write(join(m.user, '.gemini/settings.json'), '{"hooksConfig": {"enabled": false}} // for now');
  t.match(faults(m, 'gemini'), [{ detail: /turned off/ }]);
  m.scar(['stop']);
  t.match(faults(m, 'gemini hook'), [{ detail: /no answer from the daemon/ }]);
});
