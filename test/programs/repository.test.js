// Real git writes each form of repository, and says what is in it.
import { execSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Disk } from '../../dist/daemon/disk/disk.js';
import { Repository } from '../../dist/daemon/programs/git/repository.js';
import { write } from '../support/helpers.js';

const FILES = `mkdir -p src/deep && touch 'src/a b.ts' src/é.ts src/deep/${'n'.repeat(200)} && seq 150 | xargs touch`;
const COMMIT = 'git add . && git -c user.name=a -c user.email=a@example.org commit -qm one && git branch docs';
const FORMS = {
  'version 2': ['', ':'],
  'version 3': ['', 'touch new && git add -N new'],
  'version 4': ['', 'git update-index --index-version 4'],
  'a split index': ['', 'git update-index --split-index && git rm -q 7 99 && echo a > 8 && touch new && git add 8 new'],
  'SHA-256': ['--object-format=sha256', ':'],
  'packed refs': ['', 'git gc -q'],
  'a linked worktree': ['', 'git worktree add -q side && git gc -q && git -C side rm -q 7', 'side'],
};

for (const [name, [options, change, folder = '']] of Object.entries(FORMS)) {
  t.test(name, async (t) => {
    const home = realpathSync(t.testdir());
    const sh = (command, cwd) =>
      execSync(command, { cwd, env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8' });
    sh(`git init -q ${options} . && ${FILES} && ${COMMIT} && ${change}`, home);
    const top = join(home, folder);
    const repository = Repository.around(join(top, 'src/deep'), new Disk());
    t.equal(repository.top, top);
    t.same([...repository.tracked.keys()].sort(), sh('git ls-files -z', top).split('\0').filter(Boolean).sort());
    t.same(
      ['docs', 'doc', 'src'].map((branch) => repository.hasBranch(branch)),
      [true, false, false],
    );
  });
}

t.test('a damaged index tracks nothing', async (t) => {
  const top = realpathSync(t.testdir());
  write(join(top, '.git/index'), 'DIRC\0\0\0\x02\x7f\x7f\x7f\x7fshort');
  t.equal(Repository.around(top, new Disk()).tracked.size, 0);
});
