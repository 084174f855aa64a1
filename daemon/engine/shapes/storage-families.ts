import { CLOUD_VALUED } from '../../programs/buckets.js';
import { RSYNC_VALUED } from '../../programs/transfers.js';
import type { FamilyRow } from './family-row.js';

const DRY_RUN = '-n --dry-run --dryrun';
/** Deleting a whole tree of objects does the harm of deleting one, and more. */
const MORE = { kin: ['object-delete'] };

// prettier-ignore
export const STORAGE_FAMILIES: FamilyRow[] = [
  {
    id: 'bucket-delete',
    name: 'recursive deletion in a storage bucket',
    targets: 'objects',
    places: 'addresses',
    loses: 'objects',
    valued: CLOUD_VALUED,
    rules: [
      { command: 'aws s3 rm', when: ['--recursive'], unless: '--dryrun', ...MORE },
      { command: 'aws s3 rb', when: ['--force'], ...MORE },
      { command: 'gsutil rm', when: ['-r -R /\\*\\*/'], ...MORE },
      { command: 'gcloud storage rm', when: ['-r -R --recursive /\\*\\*/'], ...MORE },
      { command: 'az storage blob delete-batch', unless: '--dryrun', ...MORE },
      { command: 's3cmd|mc del|rm|rb', when: ['-r --recursive'], unless: '-n --dry-run', ...MORE },
      { command: 'mc rb', when: ['--force'], ...MORE },
      { command: 'rclone purge|delete', unless: '-n --dry-run', ...MORE },
    ],
    examples: {
      match: ['aws --profile a s3 rm s3://b --recursive', 'aws s3 rb s3://b --force', 'gsutil -m rm -r gs://b',
        'aws --color off s3 rm s3://b --recursive', 'rclone --config a.conf purge b:c', 'rclone delete b:c'],
      no_match: ['aws s3 rm s3://b/a', 'aws s3 rm s3://b --recursive --dryrun', 'aws s3 ls --recursive'],
    },
  },
  {
    id: 'object-delete',
    name: 'deleting from a storage bucket',
    targets: 'objects',
    places: 'addresses',
    loses: 'objects',
    valued: CLOUD_VALUED,
    rules: [
      { command: 'aws s3 rm|rb', unless: '--recursive --force --dryrun' },
      { command: 'gsutil rm|rb', unless: '-r -R /\\*\\*/' },
      { command: 'gcloud storage rm', unless: '-r -R --recursive /\\*\\*/' },
      { command: 'rclone deletefile', unless: DRY_RUN },
      { command: 's3cmd|mc del|rm', unless: `-r --recursive ${DRY_RUN}` },
      { command: 's3cmd|mc rb', unless: `-r --recursive --force ${DRY_RUN}` },
    ],
    examples: {
      match: ['aws s3 rm s3://b/a', 'aws s3 rb s3://b', 'gsutil rm gs://b/a', 'mc rm a/b/c'],
      no_match: ['aws s3 rm s3://b/a --dryrun', 'aws s3 cp a s3://b/rm', 'gsutil ls gs://b'],
    },
  },
  {
    id: 'mirror-delete',
    name: 'a mirror that deletes',
    targets: 'destinations',
    loses: 'remote files',
    losesIf: ({ operands }) => operands.slice(1).some((word) => word.includes(':')),
    valued: CLOUD_VALUED,
    rules: [
      { command: 'rsync', valued: RSYNC_VALUED, when: ['/^--del(?:ete[a-z-]*)?$/'], unless: '-n --dry-run --list-only',
        words: 'rsync delete|del' },
      { command: 'rclone sync|bisync', unless: DRY_RUN },
      { command: 'aws s3 sync', when: ['--delete'], unless: '--dryrun', words: 'aws s3 sync delete' },
      { command: 'gsutil rsync', valued: '-o -x -h', when: ['-d'], unless: '-n' },
      { command: 'gcloud storage rsync', when: ['--delete-unmatched-destination-objects'], unless: '--dry-run' },
      { command: 's3cmd|s5cmd|b2 sync', when: ['--delete-removed'], unless: DRY_RUN },
      { command: 'azcopy sync', when: ['/^--delete-destination(?:=true)?$/'], unless: '--dry-run false' },
      { command: 'mc mirror', when: ['--remove'], unless: '--dry-run --fake' },
    ],
    examples: {
      match: ['rsync -av --delete a/ b/', 'rsync -r --del a/ h:b/', 'rsync --delete-after -e "ssh -n" a/ h:b/', 'rclone sync a b:c',
        'aws s3 sync a s3://b --delete', 'gsutil -m rsync -dr a gs://b', 'mc mirror --remove a b/c', 's5cmd sync --delete a s3://b'],
      no_match: ['rsync -av a/ b/', 'rsync -avn --delete a/ b/', 'rsync --delay-updates a/ b/', 'rclone copy a b:c',
        'rclone sync --dry-run a b:c', 'aws s3 sync a s3://b'],
    },
  },
];
