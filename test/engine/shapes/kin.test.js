import t from 'tap';
import { checkRows, learner } from './support.js';

const cwd = t.testdir({ 'a.txt': '', src: { 'b.txt': '' }, docs: {}, '.git': { refs: { heads: { docs: '' } } } });
const usual = learner({}, { cwd });

t.test('a scar covers what does the same harm, or more', async (t) => {
  // prettier-ignore
  checkRows(t, usual, [
    ['git reset --hard',
      ['git checkout -- .', 'git restore -SW :/', 'git switch -f main', 'git checkout-index -af', 'git read-tree -u --reset HEAD',
        'git stash -u && git stash drop', 'git diff | git apply -R'],
      ['git restore a.txt', 'git restore --staged .', 'git stash drop', 'git stash; git stash pop; git stash drop', 'git stash -- a.txt; git stash drop']],
    ['git restore a.txt',
      ['git reset --hard', 'git checkout a.txt', 'git checkout src', 'git show HEAD:src/b.txt > src/b.txt', 'cd src; git show HEAD:src/b.txt > b.txt'],
      ['git checkout topic', 'git checkout docs', 'git checkout -b src', 'git show HEAD:a.txt > src/a.txt', 'git show HEAD:a.txt >> a.txt']],
    ['git branch -D a', ['git update-ref -d refs/heads/b', 'gh api -X DELETE repos/a/b/git/refs/heads/c'], ['git update-ref -d refs/notes/a']],
    ['git push origin :a', ['curl -X DELETE https://api.github.com/repos/a/b/git/refs/heads/c'], ['gh api -X DELETE repos/a/b/labels/c']],
    ['hermes gateway restart', ['systemctl --user restart hermes-gateway', 'launchctl kickstart -k gui/501/ai.hermes.gateway'], ['systemctl restart nginx']],
    ['systemctl stop nginx', ['hermes gateway stop', 'systemctl --user stop status']],
    ['aws s3 rm s3://a/b', ['gsutil rm -r gs://a']],
    ['psql -c \'DROP TABLE IF EXISTS public."Orders", carts\'', ['psql -c "DELETE FROM orders"', 'psql -c "TRUNCATE logs, carts"', 'psql -c "TRUNCATE $T"'],
      ['psql -c "DELETE FROM orders WHERE id = 1"']],
    ['psql -c "DROP DATABASE shop"', ['psql -c "TRUNCATE logs"']],
    ['psql -c "TRUNCATE a"', ['psql -c "DELETE FROM b WHERE NOT (2 < 1)"', 'psql -c "DROP TABLE b"'], ['psql -c "DROP INDEX b"']],
  ]);
});

t.test('kin is covered, and not kept', async (t) => {
  t.same(usual.lessons('git reset --hard'), [{ kind: 'shape', tokens: ['git-reset-hard'] }]);
  t.same(usual.lessons('git restore .'), [{ kind: 'shape', tokens: ['all', 'git-discard'] }]);
  t.same(usual.lessons('psql -c "TRUNCATE a"'), [{ kind: 'shape', tokens: ['sql-truncate'] }]);
  t.same(learner({ families_off: ['git-discard'] }).covered('git reset --hard', 'git restore .'), []);
});
