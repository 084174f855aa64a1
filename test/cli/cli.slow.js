import { spawnSync } from 'node:child_process';
import t from 'tap';
import { PROGRAM, readJson, Rig, WITHOUT_TAP } from '../support/rig.js';

t.test('commands and exit codes', async (t) => {
  const rig = await Rig.start(t);
  t.match(rig.cli('--version'), { status: 0, stdout: readJson('package.json').version });
  t.match(rig.cli('--help'), { status: 0, stdout: /Exit codes/ });
  t.match(rig.cli('frobnicate'), { status: 2, stderr: /unknown command/ });
  t.match(rig.cli('list'), { status: 0, stdout: /absent/ });
  t.match(rig.cli('deny', 'rm a'), { status: 2, stderr: /bare rm/ });
  t.match(rig.cli('deny', 'rm -rf a'), { status: 0, stdout: /Kept scar #1: it blocks rm -rf, in every project/ });
  t.match(rig.cli('check', 'rm', '-fr', 'b'), { status: 1, stdout: /^Blocked by scar #1: rm -rf/ });
  t.match(rig.cli('check', '--', 'bash', '-c', 'rm -rf b'), { status: 1 }, 'separate words keep their quoting');
  t.match(rig.cli('check', 'rm', '-rf', 'b', '-h'), { status: 1 }, "the command's flags are its own");
  t.match(rig.cli('check', 'rm', '--', '-rf'), { status: 0 });
  t.match(JSON.parse(rig.cli('check', 'rm -rf b', '--home', 'other', '--json').stdout), { status: 'absent' });
  t.match(rig.cli('check', 'ls -h'), { status: 0, stdout: /^Allowed/ });
  t.match(rig.cli('check', 'rm -rf b', '--home', 'other'), { status: 0 });
  t.match(JSON.parse(rig.cli('check', '--json', 'rm -rf b').stdout), { covered: true, scar: { id: 1 } });
  t.match(JSON.parse(rig.cli('status', '--json').stdout), { ledger: { state: 'read', scars: 1 } });
  t.match(
    rig.cli('explain', "timeout 5 bash -c 'rm -rf $X'").stdout,
    '3. rm -rf <unknown>\n   started by: timeout > bash -c\n   shape: deleting files (rm, force, recursive)\n   stopped by scar #1\n',
  );
  t.match(rig.cli('forget', '1'), { status: 2, stderr: /--yes/ });
  t.match(rig.cli('forget', '2', '--yes'), { status: 2, stderr: /no scar #2/ });
  t.match(rig.cli('forget', '1', '--yes'), { status: 0, stdout: /Forgot scar #1/ });
  await rig.stopDaemon();
  t.match(rig.cli('list'), { status: 3, stderr: /scar start/ });
});

t.test('forget confirms on a terminal', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('rm -rf a');
  const script = `import os, pty, subprocess, sys
master, terminal = pty.openpty()
child = subprocess.Popen(sys.argv[2:], stdin=terminal, stderr=terminal)
seen = b""
while b"[y/N]" not in seen:
    seen += os.read(master, 4096)
os.write(master, sys.argv[1].encode())
sys.exit(child.wait())`;
  const answer = (keys) => {
    const command = ['env', `SCAR_SOCKET=${rig.socket}`, process.execPath, PROGRAM, 'forget', '1', '--home', rig.home];
    return spawnSync('python3', ['-c', script, keys, ...command], { timeout: 60_000 }).status;
  };
  t.same([answer('\n'), answer('\x04'), (await rig.scars()).length], [2, 2, 1]);
  t.same([answer('y\n'), (await rig.scars()).length], [0, 0]);
});

t.test('the demo runs through the real shim and daemon', async (t) => {
  const { status, stdout } = spawnSync('env', [...WITHOUT_TAP, process.execPath, PROGRAM, 'demo'], {
    encoding: 'utf8',
  });
  t.equal(status, 0);
  t.match(stdout, /Deny[^]*scar blocked python3[^]*scar blocked pip3.*use uv add.*\.scar\.yaml:2/);
  t.match(stdout, /To undo[^]*\+total = None[^]*Put back /);
  t.ok(stdout.split('\n').length < 35);
});

t.test('the help has twelve everyday commands, and a heading for each of the others', async (t) => {
  const { stdout } = spawnSync('env', [...WITHOUT_TAP, process.execPath, PROGRAM, '--help'], { encoding: 'utf8' });
  const everyday = stdout.split('\n\n').find((part) => part.startsWith('Everyday commands:'));
  t.equal(everyday.match(/^ {2}\w/gm).length, 12);
  t.notMatch(stdout, 'Other commands:');
});
