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

t.test('a reader is known by its name only where the system keeps it', async (t) => {
  const conduct = (command) => conductOf(readShell(command).invocations.at(-1));
  for (const command of ['test -f a', '/usr/bin/test -f a', '/bin/ls', 'env /opt/homebrew/bin/cat a']) {
    t.equal(conduct(command), 'reads', command);
  }
  for (const command of ['bin/test', './ls', 'env ../tools/cat a', '/project/bin/test', '/usr/bin/../../project/ls']) {
    t.equal(conduct(command), 'opaque', command);
  }
});
