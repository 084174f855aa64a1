// Installs the last commit as a user would. It needs the npm registry, so `npm test` leaves it out.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { WITHOUT_TAP } from '../../support/helpers.js';
import { machine, ROOT, write } from './machine.js';

t.setTimeout(1_200_000);
const folder = mkdtempSync(join(tmpdir(), 'scar-package-'));
t.teardown(() => rmSync(folder, { recursive: true, force: true }));

const env = { ...process.env, npm_config_audit: 'false', npm_config_prefer_offline: 'true' };
const run = (cwd, program, ...words) =>
  execFileSync('env', [...WITHOUT_TAP, program, ...words], { cwd, env, stdio: 'pipe' });
const clone = join(folder, 'clone');
run(folder, 'git', 'clone', ROOT, clone);

function works(t, program) {
  const m = machine(t);
  for (const command of ['demo', 'setup', 'doctor', 'logs', 'uninstall']) {
    const { status, stdout, stderr } = m.run(program, [command]);
    t.equal(status, 0, `scar ${command}`, { stdout, stderr });
    if (command === 'setup') t.ok(existsSync(join(m.home, 'plugins/scar/skills')));
  }
  for (const STUB_MANAGER of ['systemctl', 'launchctl']) {
    t.equal(m.run(program, ['setup', '--dry-run'], { STUB_MANAGER }).status, 0, `has the files for ${STUB_MANAGER}`);
  }
}

t.test('from a git URL', async (t) => {
  const project = join(folder, 'from git');
  write(join(project, 'package.json'), '{}');
  run(project, 'npm', 'install', `git+file://${clone}`);
  works(t, join(project, 'node_modules/.bin/scar'));
});

t.test('from a git URL, globally', async (t) => {
  const prefix = join(folder, 'global from git');
  run(folder, 'npm', 'install', '--global', '--prefix', prefix, `git+file://${clone}`);
  works(t, join(prefix, 'bin/scar'));
});

t.test("with the README's one command", async (t) => {
  const m = machine(t);
  // npm keeps its own settings and cache.
  const npm = ['userconfig', 'cache'].map((name) => [
    `npm_config_${name}`,
    `${run(clone, 'npm', 'config', 'get', name)}`.trim(),
  ]);
  const said = execFileSync('env', [...WITHOUT_TAP, 'npm', 'run', 'setup'], {
    cwd: clone,
    env: { ...env, ...Object.fromEntries(npm), ...m.env },
    encoding: 'utf8',
  });
  t.match(said, 'Hermes: guarded');
  t.match(m.run(join(m.user, '.local/bin/scar'), ['status']), { status: 0, stdout: 'Guarding Hermes' });
});

t.test('from npm pack', async (t) => {
  run(clone, 'npm', 'pack', '--pack-destination', folder);
  rmSync(clone, { recursive: true });
  const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz'));
  const prefix = join(folder, 'from pack');
  run(folder, 'npm', 'install', '--global', '--prefix', prefix, `./${tarball}`);
  works(t, join(prefix, 'bin/scar'));
});
