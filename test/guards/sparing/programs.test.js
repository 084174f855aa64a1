import t from 'tap';
import { conductOf, mountPointsOf } from '../../../dist/daemon/guards/sparing/programs.js';
import { readShell } from '../../support/reading.js';

t.test('of a mount, only the folder is noted, and never a word that holds a password', async (t) => {
  for (const command of [
    'mount -t cifs //host/share /mnt/a -o username=me,password=hunter2',
    'mount_smbfs //me:hunter2@host/share /mnt/a',
    'mount /mnt/a',
    'sshfs host:/a /mnt/a -o password=hunter2',
    'rclone mount :ftp,pass=hunter2: /mnt/a --rc-pass hunter2',
  ]) {
    const [program, ...args] = command.split(' ');
    t.same(mountPointsOf({ program, args }), ['/mnt/a'], command);
  }
});

t.test('a file of the project is no reader, whatever its name', async (t) => {
  const conduct = (command, place) => conductOf(readShell(command, 'deep', place).invocations.at(-1));
  for (const command of ['bin/test', './ls', 'env ../tools/cat a', '/project/bin/test', '$PWD/bin/test']) {
    t.equal(conduct(command), 'opaque', command);
  }
  const installed = ['test -f a', '/bin/ls', '/nix/store/x/bin/ls', 'env ~/.cargo/bin/rg a', '$PREFIX/bin/ls'];
  for (const cwd of ['/project', '/home/me', '/']) {
    for (const command of installed) t.equal(conduct(command, { cwd }), 'reads', `${command} in ${cwd}`);
  }
});
