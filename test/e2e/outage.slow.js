// Three matchers stand in for the scars during an outage: the daemon's, the shim's and the hook's. One table holds them
// to the same answers.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { HOOKED_HOSTS } from '../../dist/daemon/hosts/hosts.js';
import { readText, Rig, ROOT, until, write } from '../support/rig.js';

const DENIED = [
  'git branch -D old',
  'rsync -a --delete a/ b/',
  'aws ec2 terminate-instances --instance-ids i-1',
  'git push --force',
  'git reset --hard',
  'mkfs.ext4 /dev/sdz1',
  'chmod -R 777 a',
  'kill -9 1234567',
  `psql -c 'DROP TABLE a'`,
  'npx prisma db push --force-reset',
  'bin/rails db:drop',
  'curl -X DELETE https://api.example.org/a',
  'docker compose down -v',
];
const ALSO_STOPPED = [
  'rm a',
  '/bin/rm a',
  `r''m a`,
  'GIT push -f',
  'git "branch" -D b',
  'ls && rsync --delete-after c/ d/',
];
const STILL_RUN = [
  'git status',
  'git branch',
  'rsync -a a/ b/',
  'docker run --rm a',
  'ls form',
  'aws ec2 describe-instances',
];

/** As Claude Code names them. The last of each row says whether the call is stopped. */
const CALLS = [
  ['Bash', { command: 'echo x > app/uv.lock' }, true],
  ['Bash', { command: 'touch id_rsa' }, true],
  ['Bash', { command: 'touch db/seeds/a' }, true],
  ['Bash', { command: 'touch uv.locked grid_a other.txt' }, false],
  ['Bash', { command: 'echo x >.env' }, true],
  ['Bash', { command: `cp a "app/.E''NV"` }, true],
  ['Bash', { command: 'cat a > my\\ notes.txt' }, true],
  ['Bash', { command: 'touch content/a' }, true],
  ['Write', { file_path: '/app/.env', content: 'x' }, true],
  ['Write', { file_path: 'données.csv', content: 'x' }, true],
  ['mcp__files__move', { moves: [{ from: 'a', to: 'b' }, { paths: ['a', '.env'] }] }, true],
  ['mcp__my-shop__deleteItem', { id: 1 }, true],
  ['mcp__shell__run', { command: 'rm a' }, true],
  ['Bash', { command: 'node -p process.env.HOME; ls .envrc .env.example notes.txt' }, false],
  ['Write', { file_path: 'a.js', content: 'const { env } = process.env;' }, false],
  ['mcp__my-shop__deleteItemNote', { id: 1 }, false],
];
const HERMES_TOOLS = { Bash: 'terminal', Write: 'write_file' };

const rig = await Rig.start(t);
for (const command of DENIED) await rig.deny(command);
for (const file of ['.env', 'my notes.txt', 'données.csv', 'content']) {
  write(join(rig.project, file), 'mine');
  await rig.slash(`protect ${file}`);
}
await rig.slash('protect *.lock id_* db/seeds/** !*.txt');
await rig.slash('deny mcp__my-shop__deleteItem');
const shims = join(rig.user, 'hosts');
cpSync(join(ROOT, 'shim/hosts'), shims, { recursive: true });
for (const { id, hookFacts } of HOOKED_HOSTS) write(join(shims, id, 'facts.sh'), hookFacts);

const hookSays = (host, command) => hookSaysOf(host, 'Bash', { command });

function hookSaysOf(host, tool_name, tool_input, hook_event_name = 'PreToolUse') {
  write(join(shims, host, 'address'), `${rig.socket}\n${rig.home}\n${rig.home}/plugin-data/scar/key-words.txt\n`);
  const input = JSON.stringify({ hook_event_name, tool_name, tool_input });
  return spawnSync('sh', [join(shims, 'forward.sh')], { input, env: { ...rig.env, host, shims }, encoding: 'utf8' })
    .stdout;
}

async function agreesWithTable(t, stops) {
  for (const command of [...DENIED, ...ALSO_STOPPED]) t.ok(await stops(command), command);
  for (const command of STILL_RUN) t.notOk(await stops(command), command);
}

const shimStops = async (command) => (await rig.verdict(command)) === 'block';

async function shimAgreesOnCalls(t) {
  for (const [tool, args, isStopped] of CALLS) {
    const directive = await rig.hook('pre_tool_call', { tool_name: HERMES_TOOLS[tool] ?? tool, args });
    t.equal(directive?.action === 'block', isStopped, JSON.stringify([tool, args]));
  }
}

t.test('with ask first on, a call that gets no answer in time is blocked, with a pass', async (t) => {
  rig.configure({ ask_first: 'irreversible' });
  t.equal(await rig.verdict('make'), 'allow');
  rig.daemon.kill('SIGSTOP');
  t.match(await rig.run('make'), { action: 'block', message: /could not be checked in time/ });
  t.match(hookSays('claude', 'make all'), /Once: !scar pass last.*!scar start.*"deny"/);
  t.match(hookSaysOf('claude', '', {}, 'UserPromptSubmit'), /blocks every call.*!scar start/);
  renameSync(join(shims, 'forward.pl'), join(shims, 'unused.pl'));
  t.match(hookSays('claude', 'make all'), /could not be checked in time.*"deny"/, 'through curl too');
  renameSync(join(shims, 'unused.pl'), join(shims, 'forward.pl'));
  const turn = { session_id: 'frozen', turn_id: 'first' };
  await rig.hook('pre_llm_call', turn);
  t.match(await rig.hook('transform_llm_output', { ...turn, response_text: 'Done' }), /blocks every call.*scar start/s);
  rig.daemon.kill('SIGCONT');
  await until(() => rig.cli('pass').stdout.includes('make all'));
  t.match(await rig.slash('pass last'), /may run once.*: make$/m);
});

t.test("OpenCode's plugin blocks a call whose hook never ends", async (t) => {
  const [hook, plugin] = [join(shims, 'stuck.sh'), join(shims, 'opencode.mjs')];
  write(hook, 'exec sleep 60');
  write(plugin, readText(join(shims, 'opencode.js')).replace('@hook@', hook).replace('10_000', '100'));
  const hooks = await (await import(plugin)).Scar({ directory: rig.project });
  const call = hooks['tool.execute.before']({ tool: 'bash', sessionID: 'a' }, { args: { command: 'make' } });
  await t.rejects(call, /could not be checked in time/);
});

t.test('the daemon, with an unreadable ledger', async (t) => {
  write(rig.ledger, '{');
  await agreesWithTable(t, shimStops);
  await shimAgreesOnCalls(t);
});

t.test('the shim, with no daemon', async (t) => {
  await rig.stopDaemon();
  await agreesWithTable(t, shimStops);
  await shimAgreesOnCalls(t);
  const turn = { session_id: 'told', turn_id: 'first' };
  await rig.hook('pre_llm_call', turn);
  t.match(await rig.hook('transform_llm_output', { ...turn, response_text: 'Done' }), /Undo and ask first are off/);
});

t.test('the hook stops a banned tool and a protected name, and says what is off', async (t) => {
  for (const [tool, args, isStopped] of CALLS) {
    const { hookSpecificOutput, systemMessage } = JSON.parse(hookSaysOf('claude', tool, args));
    t.equal(hookSpecificOutput?.permissionDecision === 'deny', isStopped, JSON.stringify([tool, args]));
    if (!isStopped) t.match(systemMessage, /Undo and ask first are off/);
  }
  t.match(hookSaysOf('opencode', 'my-shop_deleteItem', {}, 'tool.execute.before'), /"deny"/);
  t.match(hookSaysOf('gemini', 'mcp_my-shop_deleteItem', {}, 'BeforeTool'), /"deny"/);
  t.match(hookSaysOf('codex', 'apply_patch', { command: '*** Begin Patch\n*** Update File: .env\n+A' }), /"deny"/);
});

for (const host of ['claude', 'a-host-without-facts']) {
  t.test(`the hook of ${host}, with no daemon`, (t) =>
    agreesWithTable(t, (command) => hookSays(host, command).includes('"deny"')),
  );
}

t.test("a project's rules hold in an outage, also after a restart, and only there", async (t) => {
  const rig = await Rig.start(t);
  const project = join(rig.user, 'mon café');
  write(join(project, '.scar.yaml'), 'rules:\n  - deny: npm publish\n  - protect: migrations\n');
  t.equal(await rig.as({ TERMINAL_CWD: project }).verdict('ls'), 'allow');
  await rig.restart();
  await rig.stopDaemon();
  const hookStops = (cwd, command) => {
    write(join(shims, 'claude/address'), `${rig.socket}\n${rig.home}\n${rig.home}/plugin-data/scar/key-words.txt\n`);
    const input = JSON.stringify({ hook_event_name: 'PreToolUse', cwd, tool_name: 'Bash', tool_input: { command } });
    const env = { ...rig.env, host: 'claude', shims };
    return spawnSync('sh', [join(shims, 'forward.sh')], { input, env }).stdout.includes('"deny"');
  };
  const calls = [
    [project, 'npm publish', true],
    [project, 'echo > migrations/1.sql', true],
    [project, 'echo > .scar.yaml', true],
    [project, 'npm test', false],
    [rig.project, `cd '${project}' && npm publish`, true],
    [rig.project, 'npm publish', false],
  ];
  for (const [cwd, command, isStopped] of calls) {
    t.equal(hookStops(cwd, command), isStopped, `the hook: ${command}`);
    t.equal((await rig.as({ TERMINAL_CWD: cwd }).verdict(command)) === 'block', isStopped, `the shim: ${command}`);
  }
});

t.test('a long call is read, and one past the limit is refused', async (t) => {
  const heredoc = (lines) => `cat > a <<'END'\n${'a "quoted" line of \\ text\n'.repeat(lines)}END\n`;
  t.notMatch(hookSays('claude', heredoc(20_000)), /"deny"/);
  t.match(hookSays('claude', `${heredoc(20_000)}rm a`), /no rm runs/);
  t.match(hookSays('claude', heredoc(200_000)), /too large to check/);
});

t.test("a Deny that is given during an outage outlasts Hermes's exit", async (t) => {
  const rig = await Rig.start(t);
  await rig.stopDaemon();
  await rig.deny('git push -f');
  const folder = join(rig.home, 'plugin-data/scar/held-denies');
  const modes = [folder, ...readdirSync(folder).map((name) => join(folder, name))].map((path) => statSync(path).mode);
  t.same(
    modes.map((mode) => mode & 0o777),
    [0o700, 0o600],
  );
  rig.python.stdin.end();
  rig.python = undefined;

  await rig.startDaemon();
  t.match(rig.cli('check', 'git push --force').stdout, /scar #1/);
  await rig.slash('forget 1');
  await rig.stopDaemon();
  await rig.startDaemon();
  t.equal(await rig.verdict('git push --force'), 'allow', 'it is taken in only once');
});
