// The stored files of version 0.2.0, against today's daemon. 0.2.0/record.js says where they come from.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readJson, Rig } from '../support/rig.js';
import { bytesFor, copyFor, namesIn, storedBy } from './stored.js';

const STORED = storedBy('0.2.0');
const rig = await Rig.start(t);
rig.chat = 'recorded';
copyFor(rig.user, STORED, rig.home);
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
  for (const name of namesIn(STORED).filter((each) => !each.endsWith('key-words.txt'))) {
    t.same(readFileSync(join(rig.home, name)), bytesFor(rig.user, join(STORED, name)), name);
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
