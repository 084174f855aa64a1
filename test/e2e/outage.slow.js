// Three matchers stand in for the scars during an outage: the daemon's, the shim's and the hook's. One table holds them
// to the same answers.
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Rig, ROOT, write } from '../support/rig.js';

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

const rig = await Rig.start(t);
for (const command of DENIED) await rig.deny(command);
const shims = join(rig.user, 'hosts');
cpSync(join(ROOT, 'shim/hosts'), shims, { recursive: true });

function hookSays(host, command) {
  write(join(shims, host, 'address'), `${rig.socket}\n${rig.home}\n${rig.home}/plugin-data/scar/key-words.txt\n`);
  const input = JSON.stringify({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } });
  return spawnSync('sh', [join(shims, 'forward.sh')], { input, env: { ...rig.env, host, shims }, encoding: 'utf8' })
    .stdout;
}

async function agreesWithTable(t, stops) {
  for (const command of [...DENIED, ...ALSO_STOPPED]) t.ok(await stops(command), command);
  for (const command of STILL_RUN) t.notOk(await stops(command), command);
}

const shimStops = async (command) => (await rig.verdict(command)) === 'block';

t.test('the daemon, with an unreadable ledger', async (t) => {
  write(rig.ledger, '{');
  await agreesWithTable(t, shimStops);
});

t.test('the shim, with no daemon', async (t) => {
  await rig.stopDaemon();
  await agreesWithTable(t, shimStops);
});

for (const host of ['claude', 'a-new-host']) {
  t.test(`the hook of ${host}, with no daemon`, (t) =>
    agreesWithTable(t, (command) => hookSays(host, command).includes('"deny"')),
  );
}

t.test('a long call is read, and one past the limit is refused', async (t) => {
  const heredoc = (lines) => `cat > a <<'END'\n${'a "quoted" line of \\ text\n'.repeat(lines)}END\n`;
  t.notMatch(hookSays('claude', heredoc(20_000)), /"deny"/);
  t.match(hookSays('claude', `${heredoc(20_000)}rm a`), /no rm runs/);
  t.match(hookSays('claude', heredoc(200_000)), /too large to check/);
});
