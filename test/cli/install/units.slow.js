import { existsSync, mkdirSync, copyFileSync, cpSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { AWKWARD, eventually, machine, parsePlist, ROOT, skipWithout, write } from './machine.js';

/** The files that setup would write, by path, and the command that they should hold. */
function render(m, kind, { node = process.execPath, root = ROOT } = {}) {
  const units = pathToFileURL(join(root, 'dist/daemon/cli/install/units.js'));
  const script = `const units = await import(process.argv[1]);
    console.log(JSON.stringify([units.${kind}Files(), units.serveArguments]))`;
  const [files, words] = JSON.parse(m.run(node, ['--input-type=module', '-e', script, units.href]).stdout);
  for (const [file, text] of Object.entries(files)) write(file, text);
  const [launcher] = Object.keys(files);
  return { files, command: ['/bin/sh', launcher, ...words] };
}

function installIn(root) {
  for (const part of ['dist', 'systemd', 'launchd', 'package.json', 'daemon/cli/install/launch.sh']) {
    cpSync(join(ROOT, part), join(root, part), { recursive: true });
  }
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
}

const verify = (m, files, extra) =>
  m.run('systemd-analyze', ['--user', 'verify', ...Object.keys(files).slice(1)], { XDG_RUNTIME_DIR: m.root, ...extra });

/** The service's command and variables, as systemd itself read them. */
function asSystemdReads(m, files) {
  const dump = verify(m, files, { SYSTEMD_LOG_LEVEL: 'debug' }).stdout;
  const words = m.run('sh', ['-c', `printf '%s\\n' ${/Command Line: (.*)/.exec(dump)[1]}`]).stdout;
  return {
    // systemd turns $$ into $ only when it runs the command.
    command: words.replaceAll('$$', '$').trimEnd().split('\n'),
    variables: [...dump.matchAll(/\tEnvironment: (.*)/g)].map((match) => match[1]),
  };
}

t.test('systemd accepts the units, and reads awkward paths as they are', skipWithout('systemd-analyze'), async (t) => {
  const m = machine(t, { folder: AWKWARD });
  // Node cannot load modules from a path with a backslash.
  const root = join(m.root, AWKWARD.replace('\\', ''), 'scar');
  installIn(root);
  const node = join(m.user, 'node');
  copyFileSync(process.execPath, node);
  const { files, command } = render(m, 'systemd', { node, root });
  const verified = verify(m, files);
  t.same([verified.status, verified.stderr], [0, '']);
  const unit = asSystemdReads(m, files);
  t.same(unit.command, command);
  t.match(m.run('/bin/sh', [command[1], '--version']), { status: 0, stdout: /^\d+\.\d+/ }, 'the launcher runs scar');
  for (const name of ['SCAR_SOCKET', 'SCAR_CONFIG', 'HERMES_HOME']) {
    t.ok(unit.variables.includes(`${name}=${m.env[name]}`), name);
  }
  t.ok(Object.values(files)[1].includes(`\nListenStream=${m.socket.replace('%', '%%')}\n`));
});

t.test('the first call starts the command of the service unit', skipWithout('systemd-socket-activate'), async (t) => {
  const m = machine(t, { folder: AWKWARD });
  const { command, variables } = asSystemdReads(m, render(m, 'systemd').files);
  mkdirSync(dirname(m.socket), { mode: 0o700 });
  const settings = variables.flatMap((variable) => ['-E', variable.replaceAll('\\', '\\\\')]);
  const activator = m.spawn('systemd-socket-activate', ['-l', m.socket, ...settings, ...command]);
  t.ok(await eventually(() => existsSync(m.socket)));
  t.notOk(existsSync(m.log), 'nothing has run yet');
  t.equal(m.scar(['status']).status, 0);
  t.equal(m.pid(), activator.pid);
  t.ok(existsSync(m.log));
});

t.test('the plist parses, and holds awkward paths as they are', async (t) => {
  const m = machine(t, { folder: AWKWARD });
  const { files, command } = render(m, 'launchd');
  const job = parsePlist(files[join(m.user, 'Library/LaunchAgents/scar.sidecar.plist')]);
  t.same(job.ProgramArguments, command);
  t.hasStrict(job, { Label: 'scar.sidecar', KeepAlive: true, RunAtLoad: true, StandardErrorPath: m.log });
  t.hasStrict(job.EnvironmentVariables, { SCAR_SOCKET: m.socket, HERMES_HOME: m.home });
});

t.test('the service outlives the Node that installed it', async (t) => {
  const m = machine(t);
  const version = (name) => join(m.user, '.nvm/versions/node', name);
  const root = join(version('v20.17.0'), 'lib/node_modules/scar-sidecar');
  const node = join(version('v20.17.0'), 'bin/node');
  installIn(root);
  mkdirSync(dirname(node));
  copyFileSync(process.execPath, node);
  const { files, command } = render(m, 'launchd', { node, root });
  t.notMatch(Object.values(files)[1], 'v20.17.0', 'the job names no version');
  const launch = (PATH) => m.run('/bin/sh', [command[1], '--version'], { PATH });

  renameSync(version('v20.17.0'), version('v22.1.0'));
  mkdirSync(join(version('v18.0.0'), 'bin'), { recursive: true });
  symlinkSync('/bin/false', join(version('v18.0.0'), 'bin/node'));
  t.equal(launch('/nowhere').status, 0, 'another version beside it is found, and one that is unfit is passed over');
  rmSync(join(version('v22.1.0'), 'bin'), { recursive: true });
  t.equal(launch(dirname(process.execPath)).status, 0, 'so is one on PATH');
  rmSync(version('v22.1.0'), { recursive: true });
  t.match(launch(dirname(process.execPath)), { status: 1, stderr: /package has been removed/ });
});
