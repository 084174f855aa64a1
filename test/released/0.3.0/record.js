// How stored/ was made: `node test/released/0.3.0/record.js <a built checkout of version 0.3.0>`.
// It uses that version as a person would, and keeps the files that it wrote.
import { cpSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { HookedChat } from '../../support/chats.js';
import { readText, Rig, write } from '../../support/rig.js';
import { namesIn, storedBy } from '../stored.js';

const STORED = storedBy('0.3.0');
const release = resolve(process.argv[2]);
const rig = Object.assign(new Rig(), {
  program: join(release, 'dist/daemon/cli/main.js'),
  shimRoot: release,
  chat: 'recorded',
});
rig.configure({ undo: 'all', undo_limits: { days: 30 } });
await rig.startDaemon();

function type(...words) {
  const { status, stderr } = rig.cli(...words);
  if (status) throw new Error(stderr);
}

rig.bash(`git init -q && mkdir -p backups docs photos/empty && echo a > backups/a && echo a > docs/a && echo A=1 > .env
  echo beach > photos/beach.txt && printf '\\377\\000' > photos/raw.bin && echo date > photos/sort.sh
  chmod 750 photos/sort.sh && ln -s beach.txt photos/best && echo mine > notes.txt`);
await rig.agentRuns('rm -r photos');
await rig.agentRuns('echo theirs > notes.txt');

type('protect', '.env', '--why', 'it holds the live keys');
const claude = new HookedChat(rig, rig.project, 'claude');
await claude.deny(claude.shellCall('git push --force origin main'));
type('deny', '--why', 'use uv add', 'pip install');
type('deny', '--here', 'npm run test:slow');
await rig.deny('rm -rf backups');
type('narrow', '5');
type('except', '5', 'backups/old');
await rig.deny(`psql -c 'DROP TABLE users'`);
type('deny', 'git reset --hard');
type('soften', '7');
type('deny', 'terraform destroy');
type('expire', '8', '5200w');
type('deny', 'mcp__github__delete_repository');
type('except', 'all', 'node_modules');
await rig.deny('./deploy.sh --now live');
await rig.agentWrites('tidy.sh', 'pip install rich');
await rig.run('pip install rich');

rmSync(STORED, { recursive: true, force: true });
type('export', join(rig.user, 'export.json'));
cpSync(join(rig.user, 'export.json'), join(STORED, 'export.json'));
cpSync(rig.config, join(STORED, 'config.json'));
cpSync(rig.home, join(STORED, 'home'), { recursive: true });
cpSync(readText(`${rig.socket}.copies`), join(STORED, 'copies'), { recursive: true });
for (const path of namesIn(STORED).map((name) => join(STORED, name))) {
  if (!path.endsWith('/content')) write(path, readText(path).replaceAll(rig.user, '@user@'));
}
await rig.dispose();
