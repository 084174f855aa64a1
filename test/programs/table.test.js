import t from 'tap';
import { namedEffectsOf, onlyReads, writesOf } from '../../dist/daemon/programs/table.js';
import { readShell } from '../support/reading.js';

t.test('of a mount, only the folder is noted, and never a word that holds a password', async (t) => {
  for (const command of [
    'mount -t cifs //host/share /mnt/a -o username=me,password=hunter2',
    'mount_smbfs //me:hunter2@host/share /mnt/a',
    'mount /mnt/a',
    'sshfs host:/a /mnt/a -o password=hunter2',
    'rclone mount :ftp,pass=hunter2: /mnt/a --rc-pass hunter2',
  ]) {
    const [program, ...args] = command.split(' ');
    t.same(namedEffectsOf({ program, args }), [{ kind: 'mount', path: '/mnt/a' }], command);
  }
});

t.test('a file of the project is no reader, whatever its name', async (t) => {
  const conduct = (command, place) => writesOf(readShell(command, 'deep', place).invocations.at(-1));
  for (const command of ['bin/test', './ls', 'env ../tools/cat a', '/project/bin/test', '$PWD/bin/test']) {
    t.equal(conduct(command), 'anything', command);
  }
  const installed = ['test -f a', '/bin/ls', '/nix/store/x/bin/ls', 'env ~/.cargo/bin/rg a', '$PREFIX/bin/ls'];
  for (const cwd of ['/project', '/home/me', '/']) {
    for (const command of installed) t.equal(conduct(command, { cwd }), 'nothing', `${command} in ${cwd}`);
  }
});

t.test('git only reads in the forms that list', async (t) => {
  const reads = (command) => onlyReads(readShell(`git ${command}`).invocations[0]);
  const listing = [
    'branch',
    'branch -vv',
    'branch --contains a',
    'branch --list "a*"',
    'tag -l',
    'remote -v',
    'remote show a',
    'stash list',
    'config user.name',
    'config --get-all a.b',
    'worktree list',
    'reflog',
    'clean -nd',
    'merge-base a b',
  ];
  const changing = [
    'branch a',
    'branch -d a',
    'branch -u origin/a',
    'tag v1',
    'remote add a b',
    'stash',
    'stash pop',
    'config a.b c',
    'config --unset a.b',
    'worktree prune',
    'reflog expire',
    'clean -f',
    'rm --cached a',
  ];
  t.same(
    listing.filter((command) => !reads(command)),
    [],
  );
  t.same(changing.filter(reads), []);
});
