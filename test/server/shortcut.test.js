// The main thread does a short job itself, and must never set foot on a mount that could keep it waiting.
import t from 'tap';
import { UNKNOWN } from '../../dist/daemon/common/unknown.js';
import { statOf } from '../../dist/daemon/disk/look.js';
import { supervised } from '../../dist/daemon/disk/supervisor.js';
import { foreignPoints, mountsIn } from '../../dist/daemon/server/mounts.js';

const row = (device, point, type) => `30 1 ${device} / ${point} rw,relatime shared:1 - ${type} source rw`;
const foreignIn = (...rows) => [...foreignPoints(mountsIn(`${rows.join('\n')}\n`), '/home/me')];
const ROOT_DISK = row('8:1', '/', 'ext4');

t.test('the disks of / and of the home are not foreign, wherever they are mounted', async (t) => {
  t.same(foreignIn(ROOT_DISK, row('8:2', '/home', 'xfs'), row('8:2', '/srv/bound', 'xfs')), []);
  t.same(foreignIn(ROOT_DISK, row('0:30', '/tmp', 'tmpfs')), []);
});

t.test('every other mount is, also inside the home', async (t) => {
  const others = [row('0:51', '/home/me/nas', 'nfs4'), row('8:17', '/media/usb\\040stick', 'vfat')];
  t.same(foreignIn(ROOT_DISK, ...others), ['/home/me/nas', '/media/usb stick']);
});

t.test('an automounter that holds the home does not vouch for its other points', async (t) => {
  t.same(foreignIn(ROOT_DISK, row('0:40', '/home', 'autofs'), row('0:40', '/net', 'autofs')), ['/net']);
});

t.test('a folder that is not known is not looked up, so its call stays on the main thread', async (t) => {
  const looked = [];
  const found = supervised({ beforeLook: (path) => looked.push(path) }, () => [statOf(`${UNKNOWN}/a`), statOf('/')]);
  t.equal(found[0], null);
  t.same(looked, ['/']);
});
