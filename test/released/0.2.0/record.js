// How stored/ was made: `node test/released/0.2.0/record.js <a built checkout of version 0.2.0>`.
// It uses that version as a person would, and keeps the files that it wrote.
import { cpSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { HookedChat } from '../../support/chats.js';
import { readText, Rig, ROOT, write } from '../../support/rig.js';

const STORED = join(ROOT, 'test/released/0.2.0/stored');
const release = resolve(process.argv[2]);
const rig = Object.assign(new Rig(), {
  program: join(release, 'dist/daemon/cli/main.js'),
  shimRoot: release,
  chat: 'recorded',
});
rig.configure({});
await rig.startDaemon();

rig.bash('mkdir uploads docs && echo a > uploads/a && echo a > docs/a && echo a > notes.txt');
await rig.deny('rm -rf uploads');
await rig.deny('gcloud beta sql instances delete shop');
await rig.deny('curl -X DELETE https://api.example.org/items/1');
await rig.deny('systemctl stop postgresql');
await rig.deny(`psql -c 'DROP TABLE users'`);
await rig.slash('deny npm run test:slow');
await rig.slash('deny git reset --hard');
await rig.slash('soften 7');
await rig.slash('except all node_modules');
const claude = new HookedChat(rig, rig.project, 'claude');
await claude.deny(claude.shellCall('git push --force origin main'));
await claude.deny(claude.shellCall('rm notes.txt'));
await rig.deny('./deploy.sh --now live');
await rig.agentWrites('tidy.sh', 'rm -rf /srv/a');
await rig.run('rm -rf docs');

rmSync(STORED, { recursive: true, force: true });
cpSync(rig.home, STORED, { recursive: true });
for (const path of readdirSync(STORED, { recursive: true }).map((name) => join(STORED, name))) {
  if (statSync(path).isFile()) write(path, readText(path).replaceAll(rig.user, '@user@'));
}
await rig.dispose();
