// How stored/ was made: `node test/released/0.1.0/record.js <a built checkout of version 0.1.0>`.
// It uses that version as a person would, and keeps the files that it wrote.
import { cpSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DIRECT, GROUP, Rig, ROOT, write } from '../../support/rig.js';

const STORED = join(ROOT, 'test/released/0.1.0/stored');
const release = resolve(process.argv[2]);
const rig = Object.assign(new Rig(), { program: join(release, 'dist/daemon/cli/main.js'), shimRoot: release });

function keep(name) {
  cpSync(rig.home, join(STORED, name), { recursive: true });
  rig.newHome();
}

rmSync(STORED, { recursive: true, force: true });
rig.configure({
  trusted_users: ['telegram:77'],
  families_off: ['git-clean'],
  families: [{ id: 'queue-purge', name: 'purging a queue', rules: [{ command: 'mq purge' }] }],
  memory_shield: { enabled: true, snapshots: 5 },
});
await rig.startDaemon();

await rig.deny('rm -rf /srv/photos');
await rig.run('rm -fr /srv/films');
keep('rm-only');

await rig.deny('rm -rf /srv/photos');
await rig.as(DIRECT).deny('TOKEN=hunter2 git push -f', { surface: 'gateway', pattern_key: 'git force push' });
await rig.slash(`deny psql -c 'DROP TABLE café'`);
await rig.tool('scar_deny', { command: 'mq purge jobs' });
await rig.slash('deny git reset --hard');
await rig.slash('deny terraform destroy');
await rig.slash('forget 5');
await rig.slash('except 1 /srv/scratch');
await rig.slash('except 1 build output');
await rig.slash('expire 6 5200w');
for (const command of ['rm -fr /srv/films', 'rm -rf /srv/music', 'git push --force']) await rig.run(command);
const answer = await rig.openCard('chmod -R 777 /srv', { pattern_key: 'world-writable' });
await answer('once');

const profile = join(rig.home, 'memories/USER.md');
write(profile, 'Lives in Lisbon.\n§\nDrinks tea.\n');
await rig.as(GROUP).call('memory', { target: 'user', action: 'remove', old_text: 'Drinks tea' });
const edit = { target: 'user', action: 'replace', old_text: 'Lives in Lisbon.', content: 'Lives in Porto.' };
await rig.act('memory', edit, () => write(profile, 'Lives in Porto.\n§\nDrinks tea.\n'));
keep('everything');

cpSync(rig.config, join(STORED, 'config.json'));
await rig.dispose();
