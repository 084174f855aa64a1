// The files that scar expects a command to change, against those that the real program changes in a scratch folder.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { Disk } from '../../dist/daemon/disk/disk.js';
import { isWithin } from '../../dist/daemon/disk/paths.js';
import { Effects, mayOverwrite, picks } from '../../dist/daemon/engine/effects.js';
import { Budget } from '../../dist/daemon/engine/limits.js';
import { readShell } from '../support/reading.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'scar-')));
const [home, cwd] = [join(scratch, 'home'), join(scratch, 'home/project')];
t.teardown(() => rmSync(scratch, { recursive: true }));
delete process.env.XDG_CONFIG_HOME;

function sh(command, folder = cwd) {
  const env = { PATH: process.env.PATH, HOME: home };
  const { status, stderr } = spawnSync('sh', ['-ec', command], { cwd: folder, env, encoding: 'utf8' });
  if (status) throw new Error(`${command}: ${stderr}`);
}

function contents() {
  const paths = readdirSync(cwd, { recursive: true }).filter((name) => !/(^|\/)\.git(\/|$|modules)/.test(name));
  const files = paths.filter((name) => statSync(join(cwd, name)).isFile());
  return new Map(files.sort().map((name) => [name, readFileSync(join(cwd, name))]));
}

function expectedOf(command, names) {
  const disk = new Disk();
  const { invocations } = readShell(command, 'deep', { cwd, disk, variables: { HOME: home } });
  const { all } = new Effects(invocations, new Budget().spend, disk);
  const alters = (effect, file) =>
    isWithin(file, effect.real) && picks(effect, file) && !effect.leaves?.(file) && mayOverwrite(effect, file, disk);
  return names.filter((name) => all.some((effect) => alters(effect, join(cwd, name))));
}

/** A command may come with the files that scar also expects, since it cannot tell that they stay. */
function compare(program, setUp, commands) {
  const skip = spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0 && `${program} is not installed`;
  t.test(program, { skip }, async (t) => {
    sh('rm -rf home saved && mkdir -p home/project', scratch);
    sh(`${setUp}\ncp -a "$HOME" ../../saved`);
    for (const [command, ...doubted] of commands.map((each) => [each].flat())) {
      sh('rm -rf home && cp -a saved home', scratch);
      const before = contents();
      const expected = expectedOf(command, [...before.keys()]);
      sh(command);
      const isChanged = (name) =>
        !existsSync(join(cwd, name)) || !before.get(name).equals(readFileSync(join(cwd, name)));
      t.same(expected, [...[...before.keys()].filter(isChanged), ...doubted].sort(), command);
    }
  });
}

const REPOSITORY = `git config --global user.name a; git config --global user.email a@example.org
  git config --global protocol.file.allow always; mkdir -p ~/.config/git; echo .envrc > ~/.config/git/ignore
  git init -q ../lib; (cd ../lib; echo a > a; git add .; git commit -qm a)
  git init -q; git submodule add -q ../lib sub; mkdir -p d/e; echo .env > .gitignore
  for f in a.py b.txt d/a.py d/e/b.py d/clean.py staged touched; do echo a > $f; done; git add .; git commit -qm a
  for f in a.py b.txt d/a.py d/e/b.py staged added sub/a .env .envrc u.csv d/u.csv d/e/u.log; do echo mine >> $f; done
  git add staged added; touch touched; git init -q nested; echo a > nested/a`;

// prettier-ignore
compare('git', REPOSITORY, [
  'git reset --hard', 'git reset --hard --recurse-submodules', 'git checkout -- .', 'git checkout HEAD -- .', 'git checkout -f',
  'git restore .', 'git restore -SW .', 'git restore -s HEAD .', 'git checkout-index -fa', 'git read-tree --reset -u HEAD',
  "git restore '*.py'", "git restore 'd/*.py'", "git restore ':(glob)d/*.py'", "git restore ':(icase)B.TXT'", "git restore . ':!d'",
  "git restore ':^*.py'", "cd d && git restore ':(top)b.txt'", "cd d && git restore ':/'", "cd d && git restore . ':(exclude)e'",
  'git clean -f', 'git clean -fd', 'git clean -fdx', 'git clean -ffd', "git clean -f '*.csv'", "git clean -fd ':!*.csv'",
  'git reset --hard && git clean -fd', 'git reset -q && git clean -fd', 'git add u.csv && git reset --hard',
  "git rm -f '*.py'", 'git rm -rf d', 'git rm -f sub', 'git stash', 'git stash -u', "git stash push -- '*.py'",
  'git submodule update', 'git submodule update --force', 'git submodule deinit -f sub', 'git submodule deinit -f --all',
  'git submodule foreach git reset --hard', "git submodule foreach 'git checkout .'",
]);

const BRANCHES = `git config --global user.name a; git config --global user.email a@example.org; git init -qb main
  echo a > a; echo a > b; git add .; git commit -qm a; git worktree add -q trees/old; echo trees > .git/info/exclude
  git checkout -qb other; echo theirs > a; echo theirs > conf; git add .; git commit -qm b
  git checkout -q main; echo ours > a; git commit -qam c`;

// A tracked file with no changes loses nothing in a move, so it is the same in both commits here.
// prettier-ignore
compare('git', `${BRANCHES}; git checkout other -- a; git commit -qm d; echo mine > conf; echo mine > notes`, [
  'git reset --hard other', 'git checkout -f other', 'git switch -f other', 'git read-tree --reset -u other',
  'git worktree remove old', 'git worktree remove trees/old', 'cd trees && git worktree remove -f old',
]);

for (const verb of ['merge', 'rebase', 'cherry-pick']) {
  const inConflict = `${BRANCHES}; git checkout other -- conf; git commit -qm d; git ${verb} other || true
    echo resolved > a; echo mine > b; git add b; echo mine > notes`;
  const ways = verb === 'merge' ? ['--abort'] : ['--abort', '--skip'];
  // The folder has been copied, so git must look at its files again first.
  compare(
    'git',
    inConflict,
    ways.map((way) => `git status; git ${verb} ${way}`),
  );
}

const TREES = `mkdir -p src/d dst/d dst/src/d; for f in a .env d/b; do echo new > src/$f; echo mine > dst/$f; echo mine > dst/src/$f; done
  for f in extra d/extra src/extra; do echo mine > dst/$f; done; echo mine > .env`;

// prettier-ignore
compare('cp', TREES, [
  'cp -a src dst', 'cp -a src/. dst', 'cd src && cp -a . ../dst', 'cd src && cp -a ./ ../dst', 'cp src/a dst',
]);

// Its "remote" shell runs rsync in ../remote.
const RSYNC = `${TREES}; mkdir ../remote; echo new > ../remote/.env; printf 'a\\n.env\\nd/b\\n' > ../list
  printf 'shift; cd ~/remote; exec "$@"' > ../rsh`;

// prettier-ignore
compare('rsync', RSYNC, [
  'rsync -a src dst', 'rsync -at src/ dst', 'cd src && rsync -a . ../dst', 'rsync -a --delete src/ dst', 'rsync -a --delete src dst',
  'rsync -a --delay-updates src/ dst', 'rsync -a --delete src/* dst/', 'rsync -aR src/d/b dst', 'rsync -aR src/./d/b dst',
  'rsync -aR --delete src/ dst', 'rsync --files-from=../list src dst', 'rsync --ignore-existing src/a dst',
  "rsync -t -e 'sh ../rsh' prod:.env .",
]);

// prettier-ignore
compare('rclone', TREES, [
  'rclone copy src dst', 'rclone copy src/a dst', 'rclone copyto src/a dst/extra', 'rclone move src dst', 'rclone moveto src/a dst/extra',
  'rclone sync --checkers 2 --bwlimit 10M src dst', 'rclone --stats 1m --log-level ERROR sync src dst',
  'rclone sync --low-level-retries 2 --no-traverse src dst', 'rclone delete --max-backlog 10 dst/d', 'rclone sync -n src dst',
]);

// prettier-ignore
compare('tar', 'mkdir d; echo new > d/a; tar cf d.tar d; echo mine > d/a; echo mine > a.tgz', [
  'tar cfz a.tgz d', 'tar czf a.tgz d', 'tar cCf d a.tgz a', 'tar xfC d.tar . d/a', 'tar tf d.tar',
]);

// prettier-ignore
compare('gzip', 'echo new | gzip > a.gz; echo mine > a; echo mine > b', ['gunzip -f a.gz', 'gunzip -f *.gz', 'gzip -dkf a.gz', 'gzip -kf a', 'gunzip -cf a.gz']);

// prettier-ignore
compare('zstd', 'echo new | zstd > a.zst; echo mine > a; echo mine > b', ['zstd -df a.zst', 'zstd -f a -o b', 'zstd -f a', 'zstd -t a.zst']);

// Storing uses no key, so no agent is started.
// prettier-ignore
compare('gpg', 'echo new | gpg --no-autostart --store > a.gpg; echo mine > a; echo mine > b', [
  'gpg --batch --yes a.gpg', 'gpg --batch --yes -o b -d a.gpg', 'gpg --batch -d a.gpg',
]);

// prettier-ignore
compare('sqlite3', "sqlite3 a.db 'create table t(a); insert into t values (1)'; sqlite3 b.db 'create table u(a)'; echo 2 > rows", [
  ...['select * from t', 'delete from t', 'replace into t values (2)', 'create index i on t(a)', 'pragma user_version = 1',
    'pragma foreign_keys = on', 'explain delete from t', '.import rows t', '.backup b.db', '.schema', 'analyze',
    'with w as (select 1) update t set a = 5'].map((sql) => `sqlite3 a.db '${sql}'`),
  ['sqlite3 b.db "attach \'a.db\' as a; delete from a.t"', 'b.db'],
]);
