import t from 'tap';
import { FAMILIES } from '../../../dist/daemon/engine/shapes/families.js';
import { keyWordsIn, keyWordsOf } from '../../../dist/daemon/engine/shapes/key-words.js';
import { learner } from './support.js';

const isSuspect = (lists, command) => keyWordsIn([command], lists) !== undefined;

const UNRELATED = [
  'git status', 'git commit -m work', 'git branch', 'git switch main', "psql -c 'select 1'", 'curl https://example.invalid/a',
  'chmod +x run.sh', 'chown me a', 'docker ps', 'docker compose up', 'kubectl get pods', 'systemctl status nginx', 'pkill node',
  'rsync -av a b', 'aws s3 ls', 'terraform apply', 'npx prisma db push', 'python manage.py migrate', 'ls -l', 'npm test',
]; // prettier-ignore

/** These hide their words, or need a second command to be what they are. */
const UNSPELLED = ['unlink a', 'git show HEAD:a.txt > a.txt', 'git diff | git apply -R'];

for (const { id, examples } of FAMILIES) {
  t.test(id, async (t) => {
    const lists = keyWordsOf({ kind: 'shape', tokens: [id] }, []);
    t.ok(lists.flat().every((word) => /^[a-z\d_]+$/.test(word)));
    t.same(
      examples.match.filter((command) => !isSuspect(lists, command) && !UNSPELLED.includes(command)),
      [],
    );
    t.same(
      UNRELATED.filter((command) => isSuspect(lists, command)),
      [],
    );
  });
}

t.test("kin, derived shapes and families of one's own", async (t) => {
  const families = [{ id: 'vacuum', name: 'a vacuum', rules: [{ command: 'psql', sql: '^vacuum full' }] }];
  const { lessons } = learner({ families });
  for (const [denied, suspect, free] of [
    ['git reset --hard', 'git restore .', 'git checkout main'],
    ['psql -c "VACUUM FULL"', 'psql <<< "vacuum full a"', 'psql -l'],
    ['aws rds delete-db-snapshot', 'aws --region a rds delete-db-snapshot', 'aws rds describe-db-snapshots'],
    ['shopctl prod-db rm', 'shopctl blog delete', 'shopctl prod-db list'],
    ['helm upgrade a --force', 'helm --force upgrade b', 'helm upgrade a'],
    ["mongosh --eval 'db.dropDatabase()'", "echo 'db.dropDatabase()' | mongosh", 'mongosh'],
    ['curl -X DELETE https://a.invalid/1', 'curl -XDELETE a.invalid/2', 'curl https://a.invalid/1'],
    ['gh api -X DELETE repos/a/b', 'gh api --method DELETE repos/c/d', 'gh api repos/a/b'],
  ]) {
    const lists = lessons(denied).flatMap((pattern) => keyWordsOf(pattern, families));
    t.same(
      [denied, suspect, free].map((command) => isSuspect(lists, command)),
      [true, true, false],
      denied,
    );
  }
});

t.test('a rule with a wildcard, or for a program with several names', async (t) => {
  for (const [program, operands, suspect, free] of [
    ['mv', ['/srv/shop*'], 'mv /srv/shop2 a', 'mv a b'],
    ['cat', ['*.pem'], 'cat key.pem', 'cat a.txt'],
    ['cat', ['logs/day[12]'], 'cat logs/day1', 'cat a.txt'],
    ['mkfs', [], 'mke2fs /dev/sdb1', 'make'],
  ]) {
    const lists = keyWordsOf({ kind: 'words', program, subcommands: [], options: [], operands }, []);
    t.same([isSuspect(lists, suspect), isSuspect(lists, free)], [true, false], suspect);
  }
});
