// The shim, the hook and the stored files of version 0.2.0, against today's daemon. 0.2.0/record.js says where they come from.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readJson, readText, Rig, ROOT, write } from '../support/rig.js';

const RELEASED = join(ROOT, 'test/released/0.2.0');
const STORED = join(RELEASED, 'stored');
const rig = await Rig.start(t);
Object.assign(rig, { shimRoot: RELEASED, chat: 'recorded' });
const files = readdirSync(STORED, { recursive: true }).filter((name) => statSync(join(STORED, name)).isFile());
const storedText = (name) => readText(join(STORED, name)).replaceAll('@user@', rig.user);
for (const name of files) write(join(rig.home, name), storedText(name));
rig.bash(
  'mkdir uploads docs && echo a > uploads/a && echo a > docs/a && echo a > notes.txt && echo "rm -rf /srv/a" > tidy.sh',
);

t.test('every stored file opens whole, and reading changes none', async (t) => {
  t.match(await rig.rpc('status', { home: rig.home }), {
    ledger: { state: 'read', scars: 9 },
    problems: { length: 0 },
  });
  const listed = (await rig.tool('scar_list')).scars;
  t.has(listed, readJson(rig.ledger).scars);
  t.match(listed[0], { places: [join(rig.project, 'uploads')], spare: true, stops: 1 });
  t.match(listed[7].receipt, /you pressed deny in Claude Code/);
  for (const name of files.filter((each) => !each.endsWith('key-words.txt'))) {
    t.equal(readText(join(rig.home, name)), storedText(name), name);
  }
});

t.test('no scar is weaker, and the chat is remembered', async (t) => {
  const expected = {
    'mv uploads /tmp/old': 'block',
    'mv docs /tmp/old': 'block',
    'rm notes.txt': 'block',
    'gcloud beta sql instances delete blog': 'block',
    'gcloud sql instances delete blog': 'block',
    'curl -X DELETE https://api.example.org/items/2': 'block',
    'systemctl restart nginx': 'block',
    'psql -c "TRUNCATE users"': 'block',
    'psql -c "TRUNCATE orders"': 'allow',
    'npm run build': 'block',
    'git reset --hard': 'ask',
    'git push -f origin topic': 'block',
    'rm -rf node_modules': 'allow',
    './deploy.sh live --now': 'ask',
    'sh tidy.sh': 'block',
  };
  const verdicts = {};
  for (const command of Object.keys(expected)) verdicts[command] = await rig.verdict(command);
  t.same(verdicts, expected);
});

t.test('its shim learns, passes and spares', async (t) => {
  await rig.deny('terraform destroy');
  const { message } = await rig.run('tofu destroy');
  await rig.slash(/\/scar (pass \w+)/.exec(message)[1]);
  t.same([await rig.verdict('tofu destroy'), await rig.verdict('tofu destroy')], ['allow', 'block']);
  await rig.agentRuns('mkdir out');
  t.equal(await rig.verdict('rm -rf out'), 'allow');
  t.equal(readJson(rig.ledger).scar_ledger_version, 4);
});

t.test('its hook reaches the daemon, and reads the key words without one', async (t) => {
  const shims = join(rig.user, 'hosts');
  cpSync(join(RELEASED, 'shim/hosts'), shims, { recursive: true });
  const hook = (host, hook_event_name, tool_name, command) => {
    write(join(shims, host, 'address'), `${rig.socket}\n${rig.home}\n${rig.home}/plugin-data/scar/key-words.txt\n`);
    const input = JSON.stringify({
      hook_event_name,
      session_id: 's',
      cwd: rig.project,
      tool_name,
      tool_input: { command },
    });
    return spawnSync('sh', [join(shims, 'forward.sh')], { input, env: { ...rig.env, host, shims }, encoding: 'utf8' })
      .stdout;
  };
  const hosts = [
    ['claude', 'PreToolUse', 'Bash'],
    ['codex', 'PreToolUse', 'Bash'],
    ['gemini', 'BeforeTool', 'run_shell_command'],
    ['opencode', 'tool.execute.before', 'bash'],
  ];
  for (const host of hosts) {
    t.match(hook(...host, 'git push -f'), /"deny".*BLOCKED by scar #8/, host[0]);
    t.notMatch(hook(...host, 'git status'), /deny/);
  }
  await rig.stopDaemon();
  for (const host of hosts) t.match(hook(...host, 'git push -f'), /no call with the words/, host[0]);
});
