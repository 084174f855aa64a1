// A real systemd user manager, in private namespaces. Nothing here touches the machine's own manager or cgroups.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { eventually, MAIN, read, ROOT } from './machine.js';

const NAMESPACES = ['--mount', '--pid', '--net', '--ipc', '--uts', '--cgroup'];
const UNSHARE = [...NAMESPACES, '--fork', '--kill-child', '--mount-proc'];
const MANAGER = fileURLToPath(new URL('user-manager.sh', import.meta.url));
const UID = '4242';
const RUNTIME = `XDG_RUNTIME_DIR=/run/user/${UID}`;
const SCAR = 'node /run/package/dist/daemon/cli/main.js';
const PROJECT = '/run/home/project';

function reasonToSkip() {
  if (!existsSync('/lib/systemd/systemd')) return 'systemd is not installed';
  const probe = 'mount --make-rprivate / && mount -t tmpfs tmpfs /sys/fs/cgroup';
  const { status, stderr, error } = spawnSync('unshare', [...UNSHARE, 'sh', '-c', probe], { encoding: 'utf8' });
  return status !== 0 && `private namespaces are refused: ${error?.message ?? stderr.trim()}`;
}

/** Starts the manager. Returns a function that runs a script as its user, with no XDG_RUNTIME_DIR, as `sudo -u` does. */
async function userManager(t) {
  // As npm leaves it. The user does not own the package, and so could not do this.
  chmodSync(MAIN, 0o755);
  const outer = spawn('unshare', [...UNSHARE, 'sh', MANAGER, ROOT, process.execPath]);
  t.teardown(() => outer.kill('SIGKILL'));
  let complaints = '';
  outer.stderr.on('data', (text) => (complaints += text));
  await Promise.race([once(outer.stdout, 'data'), once(outer, 'close')]);
  if (outer.exitCode !== null) throw new Error(`The namespaces could not be prepared: ${complaints}`);
  const first = spawnSync('pgrep', ['-P', String(outer.pid)], { encoding: 'utf8' }).stdout.trim();
  const enter = ['--target', first, ...NAMESPACES, '--setuid', UID, '--setgid', UID];
  const shell = ['env', '-i', 'HOME=/run/home', 'PATH=/run/bin:/usr/bin:/bin', 'sh', '-ec'];
  return (script, input) => {
    const words = [...enter, ...shell, `umask 022; cd; ${script}`];
    const { status, stdout, stderr } = spawnSync('nsenter', words, { input, encoding: 'utf8', timeout: 90_000 });
    return { status, text: (stdout + stderr).trim() };
  };
}

/** Sends one of Gemini CLI's events to the hook that setup installed. Its setup needs no program of the host's. */
function hook(run, name, command) {
  const events = JSON.parse(read(new URL('../../hosts/hooked/events/gemini.json', import.meta.url)));
  const values = { project: PROJECT, transcript: '/run/home/chat.jsonl', command, now: new Date().toISOString() };
  const event = JSON.stringify(events[name]).replace(/@(\w+)@/g, (_, key) => values[key] ?? key);
  return JSON.parse(run('sh .gemini/extensions/scar/scar-hook.sh', event).text);
}

t.test('under a real user manager', { skip: reasonToSkip(), timeout: 300_000 }, async (t) => {
  const run = await userManager(t);
  const succeeds = (t, script) => {
    const { status, text } = run(script);
    t.equal(status, 0, script, { text });
  };
  const systemctl = (words) => run(`${RUNTIME} systemctl --user ${words}`);
  const states = () => systemctl('is-active scar.socket scar.service').text.split('\n');
  const pid = () => Number(systemctl('show --value -p MainPID scar.service').text);
  t.ok(await eventually(() => systemctl('show-environment').status === 0), 'the manager answers');

  await t.test('setup starts and enables the service', async (t) => {
    succeeds(t, `mkdir .gemini; ${RUNTIME} ${SCAR} setup --host gemini`);
    t.same(states(), ['active', 'active']);
    t.equal(systemctl('is-enabled scar.socket scar.service').text, 'enabled\nenabled');
    t.match(run(`cat /proc/${pid()}/status`).text, /NoNewPrivs:\s1\nSeccomp:\s2/, 'the hardening is in force');
    succeeds(t, `${SCAR} deny git push --force`);
  });

  await t.test('after a crash it restarts, and no call slips through meanwhile', async (t) => {
    const crashed = pid();
    if (!t.ok(crashed)) return;
    run(`mkdir ${PROJECT}; kill -9 ${crashed}`);
    // On a busy machine the hook gives up on the new daemon, and blocks by the key words.
    t.match(hook(run, 'call', 'git push -f'), { decision: 'deny' });
    t.ok(await eventually(() => /scar #1/.test(hook(run, 'call', 'git push -f').reason)));
    t.not(pid(), crashed);
  });

  await t.test('undo puts modes back, and makes a parent as the person would', async (t) => {
    succeeds(t, `${SCAR} set undo all`);
    run(`cd ${PROJECT}; mkdir -p shared gone/inner; echo a > shared/tool; echo b > gone/inner/notes
      chmod 2775 shared; chmod 4755 shared/tool`);
    const command = 'rm -r shared gone/inner/notes';
    t.notMatch(hook(run, 'call', command), { decision: 'deny' });
    run(`cd ${PROJECT}; ${command}`);
    hook(run, 'finish', command);
    run(`cd ${PROJECT}; rmdir gone/inner gone`);
    succeeds(t, `cd ${PROJECT}; ${SCAR} undo last`);
    t.equal(run(`cd ${PROJECT}; cat shared/tool gone/inner/notes`).text, 'a\nb');
    const modes = run(`cd ${PROJECT}; stat -c %a shared shared/tool gone gone/inner`).text;
    t.same(modes.split('\n'), ['2775', '4755', '755', '755']);
    t.equal(
      run('find .local/share/scar .local/state/scar .config/scar ! -type l -perm /077').text,
      '',
      "scar's files are private",
    );
  });

  await t.test('doctor, stop and start find the service without XDG_RUNTIME_DIR', async (t) => {
    t.match(run(`${SCAR} doctor`).text, 'service: a systemd user service');
    t.match(run(`XDG_RUNTIME_DIR=/run ${SCAR} doctor`).text, 'service: a systemd user service', "or with root's");
    succeeds(t, `${SCAR} stop`);
    t.same(states(), ['inactive', 'inactive']);
    t.match(run(`${SCAR} start`), { status: 0, text: /runs as a systemd user service/ });
    t.same(states(), ['active', 'active']);
  });

  await t.test('uninstall ends the daemon, and leaves no unit', async (t) => {
    const last = pid();
    succeeds(t, `${SCAR} uninstall --host all`);
    t.not(run(`kill -0 ${last}`).status, 0);
    t.equal(run('find .config/systemd .local/share/scar -name scar.service -o -name scar.socket -o -type s').text, '');
    t.not(systemctl('cat scar.service').status, 0);
  });
});
