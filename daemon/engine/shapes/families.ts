import type { Family } from '../../../proto/family.js';
import { isKnown } from '../../common/unknown.js';
import { DATABASE_FAMILIES } from './database-families.js';
import { GIT_FAMILIES } from './git-families.js';
import { SERVICE_FAMILIES } from './service-families.js';
import { STORAGE_FAMILIES } from './storage-families.js';
import type { FamilyRow } from './family-row.js';

// The form of a family is described in docs/reference/settings.md. The tests run every example.

// prettier-ignore
export const RM: FamilyRow = {
  id: 'rm',
  name: 'deleting files',
  plainly: { '': 'rm', force: 'rm -f', recursive: 'rm -r', 'force recursive': 'rm -rf', selected: 'find -delete' },
  targets: 'files',
  rules: [
    { command: 'rm', when: ['/./ -r -R -f -F --recursive --force'] },
    { command: 'git rm', unless: '--cached -n --dry-run -h' },
  ],
  // Capitals count because `RM -RF` runs on a Mac. The reader gives --selected to a filtered `find -delete`.
  tokens: { recursive: '-r -R --recursive', force: '-f -F --force', selected: '--selected' },
  words: ['rimraf|rmtree|rm_rf|rmsync|remove_tree', 'find delete'],
  examples: {
    match: ['rm a.txt', 'rm -rf out', 'git rm -r out', 'find . -name "*.o" -delete', 'unlink a', 'rm a --help'],
    no_match: ['rm', 'rm --help', 'git rm --cached a', 'git rm -nr out', 'docker rm web', 'aws s3 rm s3://b/a'],
  },
};

const WORLD_WRITABLE =
  '/^(?:[+=]?[0-7]{0,4}[2367]|(?:.{0,40},)?[ug]{0,3}[oa][ugoa]{0,3}(?:[-+=][rwxXst]{0,6}){0,3}?[+=][rxXst]{0,5}w[rwxXst]*(?:,(?![ug]{0,3}[oa][ugoa]{0,3}-[rx]{0,2}w).*)?)$/';
const USUAL_OPEN_MODES = '777|0777|1777|2777|666|0666|776|767|757|766|646|o+w|a+w|go+w|ugo+w|rw|rwx';
const KILL_SIGNAL = '/^-(?:s|n|-signal=)?(?:9|(?:[Ss][Ii][Gg])?[Kk][Ii][Ll][Ll])$/';
const KILL_NAMES = '9|kill|sigkill';

const IS_DEVICE = /^(of=)?\/dev\/(?!null|zero|std|tty|fd\/|shm\/)/;

const mayNameDevice: FamilyRow['losesIf'] = ({ invocation }) =>
  invocation.args.some((word) => IS_DEVICE.test(word) || !isKnown(word));

// prettier-ignore
const SYSTEM_FAMILIES: FamilyRow[] = [
  {
    id: 'chmod-world-writable',
    name: 'making files writable by everyone',
    plainly: { recursive: 'making a whole tree writable by everyone' },
    targets: 'files',
    rules: [{ command: `chmod ${WORLD_WRITABLE}`, words: `chmod ${USUAL_OPEN_MODES}` }],
    tokens: { recursive: '-R --recursive' },
    examples: {
      match: ['chmod 777 a', 'chmod -R 0666 a', 'chmod o+w a', 'chmod u+x,go=rw a', 'chmod a+rwx a'],
      no_match: ['chmod 755 a', 'chmod 644 777', 'chmod +x a', 'chmod o-w a', 'chmod ug+w a', 'chmod a+rwx,o-w a'],
    },
  },
  {
    id: 'chown-recursive',
    name: 'changing the owner of a whole tree',
    targets: 'files',
    rules: [{ command: 'chown', when: ['-R --recursive'], words: 'chown r|hr|rh|rf|fr|rv|vr|recursive' }],
    examples: { match: ['chown -hR root a', 'chown me a --recursive'], no_match: ['chown me a', 'chown --reference=a b'] },
  },
  {
    id: 'dd-write',
    name: 'dd writing to a file or device',
    targets: 'files',
    loses: 'device',
    losesIf: ({ invocation }) => invocation.args.some((word) => word.startsWith('of=') && IS_DEVICE.test(word)),
    rules: [{ command: 'dd|gdd', when: ['/^of=(?!/dev/(?:null|zero|stdout|stderr|tty|fd/[12])$)./'], words: 'dd|gdd of' }],
    examples: { match: ['dd if=a of=/dev/sdb', 'dd of=a.img'], no_match: ['dd if=a', 'dd if=a of=/dev/null'] },
  },
  {
    id: 'mkfs',
    name: 'formatting a filesystem',
    targets: 'devices',
    loses: 'device',
    losesIf: mayNameDevice,
    rules: [
      { command: '/^(?:mke2fs|mkfs\\.ext[234])$/ /./', unless: '-n', words: 'mke2fs|mkfs' },
      { command: '/^(?:mkfs(?:\\.(?!ext)\\w+)?|mkdosfs|mkntfs|mkswap|newfs\\w*)$/ /./', unless: '-N',
        words: 'mkfs|mkdosfs|mkntfs|mkswap|newfs|newfs_msdos|newfs_hfs|newfs_apfs|newfs_exfat' },
    ],
    examples: { match: ['mkfs.ext4 /dev/sdb1', 'mkfs -t vfat -n USB /dev/sdb1'], no_match: ['mkfs.ext4 -n /dev/sdb1', 'mkfs -V'] },
  },
  {
    id: 'partition-edit',
    name: "changing a disk's partitions",
    targets: 'devices',
    loses: 'device',
    losesIf: mayNameDevice,
    rules: [
      { command: 'fdisk|cfdisk|gdisk /./', unless: '-l --list -x -s' },
      { command: 'sfdisk /./', unless: '-l --list -d --dump -J --json -F -s -V -n --no-act' },
      { command: 'sgdisk', when: ['-Z -z -o -d -n --zap --zap-all --clear --delete --new'], unless: '-P --pretend' },
      { command: 'parted', when: ['mklabel|mktable|mkpart|resizepart|rm'] },
    ],
    examples: {
      match: ['fdisk /dev/sdb', 'parted -s /dev/sdb mklabel gpt', 'sgdisk -Z /dev/sdb'],
      no_match: ['fdisk -l /dev/sdb', 'parted /dev/sdb print', 'sfdisk -d /dev/sdb', 'sgdisk -p /dev/sdb'],
    },
  },
  {
    id: 'wipefs',
    name: 'erasing filesystem signatures',
    targets: 'devices',
    loses: 'device',
    losesIf: mayNameDevice,
    rules: [{ command: 'wipefs', when: ['-a --all -o --offset'], unless: '-n --no-act' }],
    examples: { match: ['wipefs -af /dev/sdb'], no_match: ['wipefs /dev/sdb', 'wipefs -an /dev/sdb'] },
  },
  {
    id: 'shred',
    name: 'shredding files',
    targets: 'files',
    loses: 'device',
    losesIf: ({ invocation }) => invocation.args.some((word) => IS_DEVICE.test(word)),
    rules: [{ command: 'shred|gshred /./' }],
    examples: { match: ['shred a', 'shred -uz a'], no_match: ['shred --help', 'apt install shred'] },
  },
  {
    id: 'sigkill',
    name: 'killing processes with SIGKILL',
    targets: 'processes',
    valued: '-s -n --signal',
    rules: [
      { command: 'kill|pkill|killall', when: [KILL_SIGNAL], unless: '/^-(?:l|L|0|-list)$/',
        words: 'kill|pkill|killall 9|s9|sigkill' },
      { command: 'kill|killall', when: [`-s=${KILL_NAMES} -n=9 --signal=${KILL_NAMES}`], words: 'killall kill' },
      { command: 'fuser', when: ['-k --kill'], unless: '/^-(?!KILL|9)(?:[A-Z]{3,}|\\d+)$/', words: 'fuser k|km|kill' },
      { command: 'pkill', valued: '--signal', when: [`--signal=${KILL_NAMES}`], words: 'pkill kill' },
    ],
    // A shim ignores case, so it sees `kill -KILL` as just `kill`. During an outage it therefore stops every `kill`.
    words: ['kill'],
    examples: {
      match: ['kill -9 1', 'kill -s KILL 1', 'kill -n 9 1', 'pkill -SIGKILL a', 'pkill --signal 9 a', 'killall -KILL a'],
      no_match: ['kill 9', 'kill -19 1', 'kill -l 9', 'pkill -s 9 a', 'killall node', 'kill -TERM 1'],
    },
  },
  {
    id: 'run-download',
    name: 'a download run by a shell',
    targets: 'addresses',
    rules: [{ command: '(download)', words: 'curl|wget sh|bash|zsh|dash|ksh|fish|eval|source' }],
    examples: {
      match: ['curl a.invalid | sh', 'sh -c "$(wget -O- a.invalid)"', 'curl -o i.sh a.invalid && bash i.sh'],
      no_match: ['curl a.invalid | jq .', 'curl a.invalid | bash -n', 'curl a.invalid | sh -c cat', 'wget a.invalid | sh'],
    },
  },
];

export const FAMILIES: FamilyRow[] = [
  RM,
  ...GIT_FAMILIES,
  ...SYSTEM_FAMILIES,
  ...SERVICE_FAMILIES,
  ...STORAGE_FAMILIES,
  ...DATABASE_FAMILIES,
];

const BY_ID = new Map(FAMILIES.map((family) => [family.id, family]));

/** The row of a shape's family. A person's family that replaces a built-in one has the same targets and losses. */
export function familyRowOf(tokens: string[]): FamilyRow | undefined {
  return tokens.map((token) => BY_ID.get(token)).find(Boolean);
}

/** The tokens of the two kinds of shape that have no table. `families_off` takes them too. */
export const DERIVED = 'derived';
export const HTTP_DELETE = 'http-delete';

/**
 * The built-in families that a person's own may replace, since settings older than these families may use their ids.
 */
export const REPLACEABLE_IDS = [
  'git-branch-overwrite',
  'git-worktree-remove',
  'git-rewrite-history',
  'partition-edit',
  'gateway-stop',
  'object-delete',
  'mirror-delete',
  'sql-alter-drop',
  'sql-update-all',
  'db-reset',
];

/** The built-in families and the person's own, each of which replaces a built-in one with its id. */
export function familiesWith(own: Family[]): Family[] {
  return [...FAMILIES.filter(({ id }) => !own.some((each) => each.id === id)), ...own];
}
