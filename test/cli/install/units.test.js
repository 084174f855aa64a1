import { existsSync, mkdirSync, copyFileSync, cpSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { AWKWARD, eventually, machine, parsePlist, ROOT, skipWithout, write } from './machine.js';

/** The files that setup would write, by path, and the command that they should hold. */
function render(m, kind, { node = process.execPath, root = ROOT } = {}) {
  const units = pathToFileURL(join(root, 'dist/daemon/cli/install/units.js'));
  const script = `const units = await import(process.argv[1]);
    console.log(JSON.stringify([units.${kind}Files(), [process.execPath, ...units.serveArguments]]))`;
  const [files, command] = JSON.parse(m.run(node, ['--input-type=module', '-e', script, units.href]).stdout);
  for (const [file, text] of Object.entries(files)) write(file, text);
  return { files, command };
}

const verify = (m, files, extra) =>
  m.run('systemd-analyze', ['--user', 'verify', ...Object.keys(files)], { XDG_RUNTIME_DIR: m.root, ...extra });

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
  for (const part of ['dist', 'systemd', 'package.json'])
    cpSync(join(ROOT, part), join(root, part), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  const node = join(m.user, 'node');
  copyFileSync(process.execPath, node);
  const { files, command } = render(m, 'systemd', { node, root });
  const verified = verify(m, files);
  t.same([verified.status, verified.stderr], [0, '']);
  const unit = asSystemdReads(m, files);
  t.same(unit.command, ['/bin/sh', '-c', 'exec "$@"', 'scar', ...command]);
  t.same(command.slice(0, 2), [node, join(root, 'dist/daemon/cli/main.js')]);
  for (const name of ['SCAR_SOCKET', 'SCAR_CONFIG', 'HERMES_HOME']) {
    t.ok(unit.variables.includes(`${name}=${m.env[name]}`), name);
  }
  t.ok(Object.values(files)[0].includes(`\nListenStream=${m.socket.replace('%', '%%')}\n`));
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
