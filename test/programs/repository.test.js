// Real git writes each form of repository, and says what is in it.
import { execSync, spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Disk } from '../../dist/daemon/disk/disk.js';
import { Repository } from '../../dist/daemon/programs/git/repository.js';
import { write } from '../support/helpers.js';

const FILES = `mkdir -p src/deep && touch 'src/a b.ts' src/é.ts src/deep/${'n'.repeat(200)} && seq 150 | xargs touch`;
const COMMIT =
  'git add . && git -c user.name=a -c user.email=a@example.org commit -qm one && git branch docs && git branch src && git branch -qD src';
/** Commits so alike that git packs their trees as deltas. */
const HISTORY = 'for n in 1 2 3; do echo $n > 5 && git -c user.name=a -c user.email=a@example.org commit -qam $n; done';
const MANY_BRANCHES = `seq 400 | sed 's|.*|create refs/heads/a& HEAD|' | git update-ref --stdin`;
const FORMS = {
  'version 2': ['', ':'],
  'version 3': ['', 'touch new && git add -N new'],
  'version 4': ['', 'git update-index --index-version 4'],
  'a split index': ['', 'git update-index --split-index && git rm -q 7 99 && echo a > 8 && touch new && git add 8 new'],
  'SHA-256': ['--object-format=sha256', ':'],
  'packed refs': ['', `${HISTORY} && git gc -q`],
  'deltas by id': ['', `${HISTORY} && git -c repack.useDeltaBaseOffset=false repack -adq`],
  reftable: ['--ref-format=reftable', `${MANY_BRANCHES} && git switch -qc topic`],
  'a worktree with a reftable': ['--ref-format=reftable', 'git worktree add -q side', 'side'],
  'a linked worktree': ['', 'git worktree add -q side && git gc -q && git -C side rm -q 7', 'side'],
};
const HAS_REFTABLE = spawnSync('git', ['init', '-h']).stdout.includes('ref-format');

for (const [name, [options, change, folder = '']] of Object.entries(FORMS)) {
  const skip = options.includes('reftable') && !HAS_REFTABLE && 'a reftable needs git 2.45';
  t.test(name, { skip }, async (t) => {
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
    t.equal(repository.currentBranch, sh('git branch --show-current', top).trim());
    t.equal(repository.indexEntry(join(top, '8')).id, sh('git rev-parse :8', top).trim());
    for (const revision of change.includes(HISTORY) ? ['HEAD', 'HEAD^', '@~2', 'docs'] : ['HEAD']) {
      const held = ['5', 'src/é.ts'].map((name) => repository.heldBy(revision, join(top, name)).id);
      t.same(held, sh(`git rev-parse ${revision}:5 ${revision}:src/é.ts`, top).trim().split('\n'), revision);
    }
    t.same(
      [repository.heldBy('HEAD', join(top, 'new')), repository.heldBy('gone', join(top, '5'))],
      ['nothing', 'unknown'],
    );
  });
}

t.test('a damaged index tracks nothing', async (t) => {
  const top = realpathSync(t.testdir());
  write(join(top, '.git/index'), 'DIRC\0\0\0\x02\x7f\x7f\x7f\x7fshort');
  t.equal(Repository.around(top, new Disk()).tracked.size, 0);
});
