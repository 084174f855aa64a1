import { chmodSync, cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { VERSION } from '../../../dist/daemon/common/locations.js';
import { machine, read, write } from './machine.js';

/** Asserts the exit code, and exactly which checks are in the given state. */
function finds(t, m, state, names) {
  const { status, stdout } = m.scar(['doctor', '--json']);
  const { ok, checks } = JSON.parse(stdout);
  const found = checks.filter((check) => check.state === state);
  t.same(found.map(({ name }) => name).sort(), names.sort(), `${state}: ${names}`);
  t.ok(found.every(({ fix }) => fix));
  const failed = state === 'fail' && names.length > 0;
  t.same([status, ok], [failed ? 1 : 0, !failed]);
}

t.test('with nothing installed and no daemon', async (t) => {
  const m = machine(t);
  finds(t, m, 'fail', ['daemon', 'socket', 'shim', 'enabled']);
  t.match(m.scar(['doctor']).stdout, /^fail {2}daemon: .*\n +Run `scar start`/);
});

t.test('a deny list that has not been taken over, and a rules file', async (t) => {
  const m = machine(t);
  m.scar(['setup']);
  const list = join(m.env.HOME, '.claude/settings.json');
  write(list, '{"permissions": {"deny": ["Bash(npm publish:*)", "WebFetch"]}}');
  t.match(m.scar(['doctor']).stdout, /warn {2}deny list: .* has 1 rule .*\n.*scar import \S+settings\.json$/m);

  m.scar(['import', list]);
  write(join(m.home, 'scripts/release.sh'), 'npm publish');
  write(
    join(m.home, 'cron/jobs.json'),
    '{"jobs": [{"id": "1a", "name": "release", "script": "release.sh", "enabled": true}]}',
  );
  const { stdout } = m.scar(['doctor']);
  t.notMatch(stdout, 'deny list');
  t.match(stdout, /rules: 1 in \S+rules\.yaml/);
  t.match(stdout, /The cron job release runs npm publish/);

  const [, rules] = /rules: 1 in (\S+)/.exec(stdout);
  write(rules.replace(/yaml$/, 'yml'), 'rules: []');
  t.match(m.scar(['doctor']).stdout, /warn {2}rules: A rules file is not read\.\n.*rules\.yml do not hold/);
});

t.test('each fault of an installation', async (t) => {
  const m = machine(t);
  m.scar(['setup']);
  m.scar(['deny', 'rm -rf foo']);
  write(m.env.SCAR_CONFIG, '{}');
  finds(t, m, 'fail', []);
  const faults = [
    ['settings', m.env.SCAR_CONFIG, '{"max_scars": "many"}'],
    ['ledger', m.env.SCAR_CONFIG, '{"max_scars": 1}'],
    ['ledger', join(m.home, 'plugin-data/scar/ledger.json'), '{'],
    ['shim', join(m.home, 'plugins/scar/plugin.yaml'), 'name: scar\nversion: 0.0.1\n'],
    ['enabled', join(m.home, 'config.yaml'), 'plugins: {enabled: [scar], disabled: [scar]}'],
    ['enabled', join(m.home, 'config.yaml'), 'plugins: ['],
    ['address', join(m.home, 'plugin-data/scar/daemon.json'), JSON.stringify({ socket: join(m.root, 'old') })],
    ['address', join(m.home, 'plugin-data/scar/daemon.json'), '[]'],
  ];
  for (const [name, file, text] of faults) {
    const good = read(file);
    write(file, text);
    finds(t, m, 'fail', [name]);
    write(file, good);
  }
  for (const [path, bad, good] of [
    [m.socket, 0o666, 0o600],
    [dirname(m.socket), 0o777, 0o700],
  ]) {
    chmodSync(path, bad);
    finds(t, m, 'fail', ['socket']);
    chmodSync(path, good);
  }

  write(join(m.home, 'config.yaml'), 'plugins: {enabled: [scar, approval-ledger, memory-shield]}');
  write(join(m.home, 'profiles/work/config.yaml'), '');
  write(m.env.SCAR_CONFIG, '{"memory_shield": {"enabled": true}}');
  finds(t, m, 'warn', ['approval log', 'memory shield', 'profile', 'program', 'hermes calls']);
});

t.test('what only the daemon can report', async (t) => {
  const m = machine(t);
  write(join(m.home, 'config.yaml'), 'plugins: {enabled: [scar, approval-ledger, memory-shield]}');
  await m.impostor({
    protocol: 1,
    version: `${VERSION}-old`,
    tcp: { port: null, problem: 'The port is taken.' },
    settings: { file: 'settings.json', problem: null },
    approval_log: true,
    memory_shield: false,
    ledger: { file: 'ledger.json', state: 'read', scars: 2, full: false, unsaved: 1, problem: 'The disk is full.' },
  });
  finds(t, m, 'fail', ['version', 'tcp', 'ledger', 'shim']);
  const { stdout } = m.scar(['doctor']);
  t.match(stdout, /The port is taken.*The disk is full.*warn {2}approval log/s);
  t.notMatch(stdout, 'memory shield');
});

t.test('a cron job whose script a scar would stop is named', async (t) => {
  const m = machine(t);
  m.scar(['setup']);
  m.scar(['deny', 'git push --force']);
  write(join(m.home, 'scripts/push.sh'), 'git push -f');
  write(join(m.home, 'cron/jobs.json'), '{"jobs": [{"id": "a1", "name": "nightly", "script": "push.sh"}]}');
  t.match(m.scar(['doctor']).stdout, /warn {2}cron job: .*nightly.*push\.sh.*\n.*hermes cron pause a1/);
});

t.test('every profile is looked at', async (t) => {
  const m = machine(t);
  m.scar(['setup']);
  m.scar(['deny', 'rm -rf foo']);
  const profile = (name, file) => join(m.home, 'profiles', name, file);
  const clone = (name, parts) => {
    for (const part of parts) cpSync(join(m.home, part), profile(name, part), { recursive: true });
  };
  const whole = ['config.yaml', 'plugins', 'plugin-data'];
  clone('bare', ['config.yaml']);
  clone('empty', ['config.yaml', 'plugins', 'plugin-data/scar/daemon.json']);
  for (const name of ['fine', 'safe', 'codex', 'old', 'apart']) clone(name, whole);
  write(profile('safe', '.env'), 'A=1\r\nexport HERMES_SAFE_MODE="true"\r\n');
  write(profile('codex', 'config.yaml'), 'plugins: {enabled: [scar]}\nmodel: {openai_runtime: codex_app_server}');
  write(profile('apart', 'config.yaml'), 'plugins: {enabled: [scar], isolation: host}');
  write(profile('old', 'plugins/scar/plugin.yaml'), 'name: scar\nversion: 0.1.0\n');

  const { status, stdout } = m.scar(['doctor'], { HERMES_SAFE_MODE: '1' });
  t.equal(status, 1);
  t.match(stdout, /fail {2}safe mode: This shell.*\n.*unset HERMES_SAFE_MODE/);
  t.match(stdout, /fail {2}profile: bare: The shim is not installed.*\n.*scar setup --home \S+bare/);
  t.match(stdout, /warn {2}profile: empty: This profile has no scars.*\n.*scar import --home \S+empty/);
  t.match(stdout, /fail {2}profile: safe: .* safe mode.*\n.*HERMES_SAFE_MODE/);
  t.match(stdout, /fail {2}profile: codex: .*Codex runtime.*\n.*model.openai_runtime/);
  t.match(stdout, /fail {2}profile: old: The shim is version 0.1.0, and the daemon is/);
  t.match(stdout, /warn {2}profile: apart: Hermes runs plugins in a separate host/);
  t.notMatch(stdout, 'profile: fine');

  const [, fix] = /`scar (import --home \S+empty \S+)`/.exec(stdout);
  t.match(m.scar(fix.split(' ')).stdout, /Imported 1 scar/);
  t.notMatch(m.scar(['doctor']).stdout, 'profile: empty', 'the fix cures it');
});
