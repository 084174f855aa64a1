import t from 'tap';
import { mountPointsOf } from '../../../dist/daemon/guards/sparing/programs.js';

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
