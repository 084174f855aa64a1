import t from 'tap';
import { checkRows, learner } from './support.js';

const usual = learner();

t.test("a shape is the command's words up to the one that destroys", async (t) => {
  const expected = {
    'gcloud --project shop sql instances delete blog --quiet': 'gcloud sql instances delete',
    'aws --region eu-west-1 ec2 terminate-instances --instance-ids i-7': 'aws ec2 terminate-instances',
    'aws logs delete-log-group --log-group-name web': 'aws logs delete-log-group',
    'az appservice plan delete --name web': 'az appservice plan delete',
    'heroku -a test pg:reset': 'heroku pg:reset',
    'eksctl delete cluster blue': 'eksctl delete',
    'rabbitmqctl -n rabbit@one force_reset': 'rabbitmqctl force_reset',
    'redis-cli -h cache -a swordfish FLUSHALL': 'redis-cli flushall',
    'redis-cli -h cache -c FLUSHALL': 'redis-cli flushall',
    'cargo owner --remove sam': 'cargo owner with --remove',
    'hdfs dfs -rm -r /data': 'hdfs dfs with --remove',
    'pg_dropcluster 14 main': 'running pg_dropcluster',
    "turso db shell shop 'DROP TABLE t'": 'drop in code given to turso',
    "npx prisma db execute --stdin <<< 'DROP TABLE t'": 'drop in code given to prisma',
    "cypher-shell 'MATCH (n) DETACH DELETE n'": 'delete in code given to cypher-shell',
    "php artisan tinker --execute 'User::truncate()'": 'truncate in code given to artisan',
    'echo flushdb | redis-cli': 'redis-cli flushdb',
    'nats stream rm ORDERS': 'nats stream rm',
    'diskutil eraseDisk APFS Spare disk4': 'diskutil erasedisk',
    'tmutil deletelocalsnapshots /': 'tmutil deletelocalsnapshots',
    'svn revert -R .': 'svn revert',
    'kubectl rollout undo deploy/web': 'kubectl rollout undo',
    'shopctl --strict purge orders': 'shopctl purge',
    'shopctl prod-db delete': 'shopctl delete',
    'shopctl ./data/a.db Zx81qq77 wipe': 'shopctl wipe',
    'shopctl --unlock swordfish wipe': 'shopctl wipe',
    'shopctl ghp_abcdefghijklmnop revoke': 'shopctl revoke',
    'shopctl password swordfish reset': 'shopctl password reset',
    'sudo userdel -r sam': 'running userdel',
    'lvremove /dev/vg0/old': 'running lvremove',
    'bash scripts/wipe-data.sh shop': 'running wipe-data',
    'uv run python tools/admin.py users purge --all': 'admin users purge',
    'java -jar ci.jar -s https://ci.invalid delete-job nightly': 'ci delete-job',
    'npm run db:reset': 'npm db:reset',
    'ssh web "vault token revoke s.abc"': 'vault token revoke',
    'helm upgrade web ./chart --force': 'helm upgrade with --force',
    'kafka-topics.sh --topic orders --delete': 'kafka-topics with --delete',
    'mongorestore --drop dump': 'mongorestore with --drop',
    'git tag -d v1': 'git tag with --delete',
    'crontab -r': 'crontab with -r',
    "mongosh shop --eval 'db.orders.deleteMany({})'": 'deletemany in code given to mongosh',
    "cqlsh -e 'DROP KEYSPACE shop'": 'drop in code given to cqlsh',
    'curl -sXDELETE https://me:swordfish@API.example.invalid:8443/a?key=b': 'an HTTP DELETE to api.example.invalid',
    'http DELETE :9200/logs': 'an HTTP DELETE to localhost:9200',
    'curl -X DELETE "$API/a"': 'an HTTP DELETE to a host that the command does not spell out',
  };
  for (const [command, shape] of Object.entries(expected)) t.same(usual.taught(command), [shape], command);
});

t.test('a verb that destroys nothing teaches nothing', async (t) => {
  const commands = `
    grep -r delete .
    git commit -m 'drop table orders'
    git cherry-pick drop-python2
    git tag reset-point
    git revert HEAD
    shopctl deleted
    gh issue list --label delete
    pytest -k delete
    python test_delete.py
    python3 -c 'names.remove(1)'
    ./report --action delete
    ./deploy.sh --step reset
    shopctl --kind delete list
    shopctl help delete
    shopctl delete -h
    shopctl purge --dry-run
    aws ec2 terminate-instances help
    aws rds describe-db-snapshots
    aws rds create-db-instance --deletion-protection
    sudo apt-get -y purge nginx
    python -m pip uninstall requests
    npm rm left-pad
    brew uninstall --force jq
    docker run --rm --cap-drop ALL alpine
    docker logs purge-worker
    kubectl auth can-i delete pods
    redis-cli GET delete
    redis-cli -c GET delete
    turso db shell shop 'SELECT 1'
    cypher-shell 'MATCH (n) WHERE n.id = 1 DELETE n'
    mongosh --eval 'db.a.find({ note: "db.a.drop()" })'
    mvn clean deploy
    git reset HEAD~1
    git branch --delete merged
    git worktree remove spike
    kill 4242
    ${'nice '.repeat(9)}rm -rf a
    curl -X POST https://example.invalid/notes -d delete`;
  for (const command of commands.trim().split(/\n +/)) t.same(usual.taught(command), [], command);
});

t.test('a derived scar holds through other spellings, and no further', async (t) => {
  // prettier-ignore
  checkRows(t, usual, [
    ['gcloud sql instances delete a',
      ['gcloud --a 1 --b 2 --c 3 --d 4 --e 5 --f 6 --g sql instances --h delete b', 'gcloud $OPTIONS sql instances delete b'],
      ['gcloud sql instances list', 'gcloud sql instances describe delete', 'gcloud compute instances delete a', 'echo gcloud sql instances delete']],
    ['shopctl delete a', ['shopctl --odd delete b', 'shopctl rm b', 'npx shopctl DELETE b', 'shopctl prod-db delete'],
      ['shopctl --odd delete get b', 'shopctl --odd get delete', 'shopctl cache delete b', 'shopctl delete b --dry-run']],
    ['gcloud --log-http sql instances delete a', ['gcloud sql instances delete b'], ['gcloud sql backups delete b']],
    ['shopctl prod-db delete', ['shopctl blog delete', 'shopctl delete'], ['shopctl help delete', 'shopctl blog list']],
    ['python tools/admin.py purge', ['./tools/admin.py purge', 'cd tools; poetry run python3 -u admin.py purge'], ['cat admin.py purge']],
    ['npm run db:reset', ['npm run-script db:reset -- --seed', 'pnpm db:reset'], ['npm run db:migrate']],
    ['helm upgrade a b --force', ['helm --force -n c upgrade d e'], ['helm upgrade a b', 'helm upgrade a b --force=false', 'helm upgrade a b -f c.yml']],
    ['redis-cli FLUSHALL', ['redis-cli -n 2 flushall async', 'redis-cli -h backup flushall', 'redis-cli <<< FLUSHALL'], ['redis-cli set flushall 1', 'redis-cli -h a ping']],
    ['./cleanup.sh', ['sh cleanup.sh --all'], ['./cleanup.sh --help', './cleanup.sh status', 'vi cleanup.sh']],
    ["mongosh --eval 'db.dropDatabase()'", ["mongosh a --eval='db.getSiblingDB(\"b\").dropDatabase()'", "echo 'db.dropDatabase()' | mongosh"],
      ["mongosh --eval 'db.stats()'"]],
    ['curl -X DELETE https://a.invalid/1',
      ['wget --method=delete a.invalid/2', 'xh delete a.invalid/2', 'curl -H "Key: $KEY" --request DELETE --url https://a.invalid/$ID',
        'curl -X DELETE "$URL"', 'curl -d "{}" https://a.invalid/logs/_delete_by_query'],
      ['curl https://a.invalid/delete', 'curl -X DELETE https://a.invalid.b.invalid/1', 'curl -X DELETE -e https://a.invalid b.invalid']],
    ['gh api -X DELETE repos/a/b', ['curl -X DELETE https://api.github.com/repos/a/c'], ['gh api repos/a/b', 'glab api -X DELETE projects/1']],
    ['curl -X DELETE localhost:9200/a', ['curl -X DELETE http://127.0.0.1:9200/b'], ['curl -X DELETE localhost:3000/a']],
  ]);
});

t.test('settings', async (t) => {
  t.same(learner({ reach: 'classic' }).taught('fly apps destroy a; curl -X DELETE a.invalid'), []);
  t.same(learner({ families_off: ['git-force-push', 'helm-uninstall'] }).taught('git push --force; helm delete a'), []);
  t.same(learner({ families_off: ['derived', 'http-delete'] }).taught('fly apps destroy a; http DELETE a.invalid'), []);
  const own = learner({ families: [{ id: 'db-reset', name: 'starting over', rules: [{ command: 'shopctl over' }] }] });
  t.same(own.taught('shopctl over'), ['starting over (db-reset)']);
  t.same(own.covered('shopctl over', 'supabase db reset'), [], 'an own family replaces a built-in one of its id');
});
