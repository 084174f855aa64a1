import { existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync, chmodSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { AWKWARD, isRunning, machine, read, write } from './machine.js';

const CONFIG = '# mine\napprovals:\n  mode: off\nplugins:\n  enabled: [other]\n';
const everyFile = (m) => readdirSync(m.user, { recursive: true }).sort();
const changes = (m, program) =>
  m.calls().filter((call) => call.startsWith(program) && !/ (show-|print|cat)/.test(call));

function succeeds(t, result) {
  t.same([result.status, result.stderr], [0, ''], 'succeeds', { stdout: result.stdout });
  return result.stdout;
}

t.test('with no service manager: set up, upgrade, uninstall', async (t) => {
  const m = machine(t, { folder: AWKWARD });
  const [config, shim] = [join(m.home, 'config.yaml'), join(m.home, 'plugins/scar')];
  write(join(m.user, 'dotfiles.yaml'), CONFIG);
  chmodSync(join(m.user, 'dotfiles.yaml'), 0o640);
  symlinkSync(join(m.user, 'dotfiles.yaml'), config);

  const said = succeeds(t, m.scar(['setup']));
  for (const words of ['background process', 'gateway restart', 'Hermes: guarded', 'Three things to try']) {
    t.match(said, words);
  }
  t.equal(read(config), CONFIG.replace('other', 'other, scar'));
  t.same([lstatSync(config).isSymbolicLink(), statSync(config).mode & 0o777], [true, 0o640]);
  t.same(JSON.parse(read(join(m.home, 'plugin-data/scar/daemon.json'))), { socket: m.socket });
  succeeds(t, m.scar(['deny', 'rm -rf foo']));

  const first = m.pid();
  write(join(shim, 'dropped.py'), '');
  t.notMatch(succeeds(t, m.scar(['setup'])), 'original');
  const second = m.pid();
  t.same([isRunning(first), isRunning(second)], [false, true], 'the daemon was restarted');
  t.notOk(existsSync(join(shim, 'dropped.py')));
  t.equal(read(config), CONFIG.replace('other', 'other, scar'));

  t.match(succeeds(t, m.scar(['uninstall', '--dry-run'])), 'Would remove');
  t.ok(isRunning(second) && existsSync(shim));
  succeeds(t, m.scar(['uninstall']));
  t.notOk(isRunning(second) || existsSync(shim));
  t.equal(read(config), CONFIG);
  t.match(read(join(m.home, 'plugin-data/scar/ledger.json')), 'rm -rf foo');
  succeeds(t, m.scar(['uninstall']));
  t.same(changes(m, 'hermes'), []);
});

t.test('with systemd', async (t) => {
  const m = machine(t, { manager: 'systemctl' });
  succeeds(t, m.scar(['start']));
  const byHand = m.pid();
  t.match(succeeds(t, m.scar(['setup'])), 'loginctl enable-linger');
  t.notOk(isRunning(byHand), 'the service takes over from a background daemon');
  t.notMatch(succeeds(t, m.scar(['setup'], { STUB_LINGER: 'yes' })), 'linger');
  t.match(succeeds(t, m.scar(['stop'], { SCAR_SOCKET: join(m.root, 'other') })), 'No daemon', 'not its socket');
  for (const command of ['stop', 'start', 'uninstall']) succeeds(t, m.scar([command]));
  const verbs = 'reload enable start  stop reload enable start  stop  stop start  stop disable reload'.split(/ +/);
  t.same(
    changes(m, 'systemctl'),
    verbs.map((verb) => `systemctl --user ${verb === 'reload' ? 'daemon-reload' : `${verb} scar.socket scar.service`}`),
  );
  t.same(readdirSync(join(m.user, '.config/systemd/user')), []);
});

t.test('with launchd', async (t) => {
  const m = machine(t, { manager: 'launchctl', folder: AWKWARD });
  t.match(succeeds(t, m.scar(['setup'])), 'LaunchAgent');
  for (const command of ['setup', 'stop', 'start', 'uninstall']) succeeds(t, m.scar([command]));
  const verbs = changes(m, 'launchctl').map((call) => call.split(' ')[1]);
  t.equal(verbs.join(' '), 'enable bootstrap bootout enable bootstrap bootout bootout bootstrap bootout');
  t.same(readdirSync(join(m.user, 'Library/LaunchAgents')), []);
  t.equal(m.pid(), undefined);
});

t.test('a service that does not start leaves Hermes without a shim', async (t) => {
  const m = machine(t, { manager: 'systemctl' });
  t.match(m.scar(['setup'], { STUB_FAILS: 'start' }), { status: 2, stderr: /systemctl --user start.*Refused/ });
  t.same(readdirSync(m.home), []);
  t.match(m.scar(['uninstall'], { STUB_MANAGER: '' }).stdout, 'still installed as a systemd user service');
});

t.test('the original plugin is kept where Hermes will not load it', async (t) => {
  const m = machine(t);
  write(join(m.home, 'plugins/scar/plugin.yaml'), 'name: scar\nversion: first\n');
  write(join(m.home, 'plugins/scar.bak/plugin.yaml'), 'name: scar\n');
  write(join(m.home, 'plugins/other/plugin.yaml'), 'name: [broken');
  write(join(m.home, 'plugin-data/scar/original-plugin/older'), '');
  t.notMatch(succeeds(t, m.scar(['uninstall', '--verbose'])), '- remove', 'it is not ours to remove');
  t.match(succeeds(t, m.scar(['setup'])), 'original scar plugin');
  t.same(readdirSync(join(m.home, 'plugins')), ['other', 'scar']);
  const copy = join(m.home, 'plugin-data/scar/original-plugin-newer');
  t.match(read(join(copy, 'plugin.yaml')), 'first');
  t.match(succeeds(t, m.scar(['uninstall'])), copy);
});

t.test('profiles share the daemon, and a hand-written address stays', async (t) => {
  const m = machine(t);
  const work = join(m.root, 'work');
  const [address, byHand] = [join(work, 'plugin-data/scar/daemon.json'), '{"port": 1234, "token_file": "/abs"}'];
  write(address, byHand);
  succeeds(t, m.scar(['setup', '--home', 'work']));
  write(join(work, 'plugins/scar/plugin.yaml'), 'name: scar\nversion: 0.0.1\n');
  t.match(m.scar(['setup']), { status: 1, stdout: `scar setup --home ${work}` }, 'names the profile left behind');
  const pid = m.pid();
  t.match(succeeds(t, m.scar(['uninstall'])), `also serves ${work}`);
  t.ok(isRunning(pid));
  succeeds(t, m.scar(['uninstall', '--home', work]));
  t.notOk(isRunning(pid));
  t.equal(read(address), byHand);
});

t.test('setup upgrades every profile that calls this daemon, and exits as doctor would', async (t) => {
  const m = machine(t);
  const work = join(m.home, 'profiles/work');
  mkdirSync(work, { recursive: true });
  succeeds(t, m.scar(['setup', '--home', work]));
  write(join(work, 'plugins/scar/plugin.yaml'), 'name: scar\nversion: 0.0.1\n');
  t.match(succeeds(t, m.scar(['setup'])), 'The memory shield is on');
  t.equal(m.scar(['doctor']).status, 0);
  for (const command of ['setup', 'doctor']) {
    t.match(m.scar([command], { HERMES_SAFE_MODE: '1' }), { status: 1, stdout: 'safe mode' }, command);
  }
});

t.test('setup puts scar on PATH, or gives the line that does', async (t) => {
  const m = machine(t);
  const PATH = `${m.env.PATH}:/some/node_modules/.bin`;
  const [line] = /^export PATH=.*/m.exec(succeeds(t, m.scar(['setup'], { PATH })));
  t.match(m.run('sh', ['-c', `${line}; scar setup`]), { status: 0, stdout: /^(?![^]*PATH)/ });
  succeeds(t, m.scar(['uninstall']));
  t.same(readdirSync(join(m.user, '.local/bin')), []);

  write(join(m.user, '.local/bin/scar'), 'another program');
  for (const command of ['setup', 'uninstall']) succeeds(t, m.scar([command]));
  t.equal(read(join(m.user, '.local/bin/scar')), 'another program');
});

t.test('a dry run changes nothing', async (t) => {
  const m = machine(t, { manager: 'systemctl' });
  t.match(succeeds(t, m.scar(['setup', '--dry-run'])), /Would write .*scar.service.*Would enable scar/s);
  t.same([everyFile(m), changes(m, '')], [['.hermes'], []]);
});

t.test('bad input is refused in one line, before any change', async (t) => {
  const m = machine(t, { manager: 'systemctl' });
  const [badYaml, badAddress] = [join(m.user, 'yaml'), join(m.user, 'address')];
  write(join(badYaml, 'config.yaml'), 'a: [');
  write(join(badAddress, 'plugin-data/scar/daemon.json'), '{port: 1}');
  mkdirSync(join(m.user, 'two\nlines'));
  const before = everyFile(m);
  const cases = [
    [/newline/, [], { SCAR_CONFIG: join(m.user, 'a\nb') }],
    [/newline/, [], { SCAR_CONFIG: join(m.user, 'a\nb'), STUB_MANAGER: 'launchctl' }],
    [/newline/, ['--home', join(m.user, 'two\nlines')]],
    [/too long.*SCAR_SOCKET/, [], { SCAR_SOCKET: join(m.user, 'é'.repeat(50)) }],
    [/ends in a space/, [], { SCAR_SOCKET: join(m.user, 's ') }],
    [/is not a folder/, ['--home', join(m.user, 'typo')]],
    [/config.yaml.*line 1/, ['--home', badYaml]],
    [/daemon.json is not/, ['--home', badAddress]],
  ];
  for (const [cause, words, env] of cases) {
    const { status, stderr } = m.scar(['setup', ...words], env);
    t.match({ status, stderr, lines: stderr.trim().split('\n').length }, { status: 2, stderr: cause, lines: 1 });
  }
  t.same([everyFile(m), changes(m, '')], [before, []]);
});
