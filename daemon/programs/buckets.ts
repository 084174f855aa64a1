import { readingsOf, type Options, type OptionSpec } from './options.js';
import { each, removedTrees, type NamedEffect, type Parsed, type Program } from './program.js';
import { like, merging, mirror } from './transfers.js';

// The clients of a cloud's storage, where one end may be on this machine.

export const CLOUD_VALUED =
  '--profile --region --endpoint-url --output --project --account -o --ca-bundle --include --exclude';

/**
 * These clients have hundreds of options. An unlisted one may or may not take a value, so every reading with the right
 * number of operands counts.
 */
function withOperands(
  options: OptionSpec,
  isRight: (operands: string[]) => boolean,
  effects: (options: Options, use: Parsed) => NamedEffect[],
): Program {
  return {
    options,
    effects(use) {
      const fitting = readingsOf(use.args, options).filter(({ operands }) => isRight(operands));
      const readings = !fitting.length || isRight(use.options.operands) ? [use.options] : fitting;
      return readings.flatMap((reading) => effects(reading, use));
    },
  };
}

const isLocal = (path: string): boolean => path !== '' && path !== '-' && !path.includes('://');

function bucketEffects(options: Options, { program }: Parsed): NamedEffect[] {
  const group = { aws: 's3', gcloud: 'storage' }[program];
  const [verb = '', ...sources] = options.operands.slice(group ? 1 : 0);
  const target = sources.length > 1 ? (sources.pop() ?? '') : '';
  const isDryRun = options.has('--dryrun --dry-run') || (verb === 'rsync' && options.has('-n'));
  if (isDryRun || (group && options.operands[0] !== group)) return [];
  const arrivals = (isLocal(target) ? sources : []).flatMap((source) => {
    if (verb === 'sync' || verb === 'rsync') {
      const deletes = options.has('-d --delete-removed --delete-unmatched-destination-objects');
      return deletes ? mirror(source, target) : merging(source, target);
    }
    if (!['cp', 'mv', 'get'].includes(verb)) return [];
    const isRecursive = options.has('-r -R --recursive');
    const bringsContents = (isRecursive && (program === 'aws' || source.endsWith('/'))) || source.endsWith('/*');
    return bringsContents
      ? merging(source, target)
      : like('cp', [...(isRecursive ? ['-r'] : []), '--', source, target]);
  });
  return [...arrivals, ...removedTrees(verb === 'mv' ? sources.filter(isLocal) : [])];
}

/** The verb is followed by two paths, or by several in a bucket and then one more. */
function bucketClient(valued: string, bare: string, verbs: number): Program {
  function isRight(operands: string[]): boolean {
    const paths = operands.slice(verbs);
    const isTransfer = /^(cp|get|mv|r?sync)$/.test(operands[verbs - 1] ?? '');
    return isTransfer && (paths.length === 2 || (paths.length > 2 && !paths.slice(0, -1).some(isLocal)));
  }
  return withOperands({ valued: `${CLOUD_VALUED} ${valued}`, bare }, isRight, bucketEffects);
}

export const aws = bucketClient(
  '--acl --storage-class --sse --sse-kms-key-id --cache-control --content-type --metadata --source-region --color ' +
    '--page-size --request-payer --cli-read-timeout --cli-connect-timeout',
  '--recursive --delete --quiet --dryrun --no-progress --only-show-errors --no-sign-request --exact-timestamps --size-only',
  2,
);

export const gcloud = bucketClient(
  '-x -s -a -L --storage-class --billing-project --verbosity --configuration --format',
  '-r -R -n -q --recursive --quiet --dry-run --delete-unmatched-destination-objects',
  2,
);

export const gsutil = bucketClient('-h -a -j -L -s -x -y -z', '-m -q -r -R -d -n -c -e -p -P', 1);

export const s3cmd = bucketClient(
  '-c --config --host --host-bucket --access_key --secret_key --limit-rate',
  '-r -f -n -v --recursive --force --dry-run --delete-removed --skip-existing',
  1,
);

export const s5cmd = bucketClient(
  '--numworkers -r --retry-count --log --credentials-file --request-payer -c --concurrency -p --part-size --storage-class',
  '--delete --dry-run --no-sign-request --size-only -n -s -u -f',
  1,
);

const RCLONE_VALUED =
  '--config --include --exclude -f --filter --include-from --exclude-from --filter-from --files-from --transfers ' +
  '--checkers --bwlimit --stats --log-file --log-level --min-age --max-age --min-size --max-size --max-depth --retries ' +
  '--timeout --backup-dir --buffer-size --tpslimit --rc-pass';
const RCLONE_BARE = '-v -q -P -n -c -u -L -l -x -M -I --verbose --progress --dry-run --checksum --fast-list --update';
const TWO_PATHS = ['bisync', 'copy', 'copyto', 'copyurl', 'mount', 'move', 'moveto', 'sync'];
const REMOVES = ['delete', 'deletefile', 'move', 'moveto', 'purge'];
const REMOTE_FILE = /^[^/:]*:.*\w\.\w{1,8}$/s;

function rcloneArrivals(verb: string, source: string, target: string): NamedEffect[] {
  if (verb === 'sync') return mirror(source, target);
  if (verb === 'bisync') return [...mirror(source, target), ...mirror(target, source)];
  if (verb === 'copyto' || verb === 'moveto') return like('cp', ['-rT', '--', source, target]);
  if (verb === 'copyurl') return each('write', [target]);
  if (verb === 'rcat') return each('write', [source]);
  if (verb === 'mount') return each('mount', [target]);
  if (verb !== 'copy' && verb !== 'move') return [];
  // Only its name says whether something on a remote is a file.
  return REMOTE_FILE.test(source) ? like('scp', ['--', source, target]) : merging(source, target);
}

/** A remote's name starts with `name:`, so it is a path that does not exist here. */
export const rclone = withOperands(
  { valued: RCLONE_VALUED, bare: RCLONE_BARE },
  ([verb = '', ...paths]) =>
    TWO_PATHS.includes(verb) ? paths.length === 2 : REMOVES.includes(verb) && paths.length === 1,
  (options) => {
    const [verb = '', source = '', target = ''] = options.operands;
    if (options.has('-n --dry-run')) return [];
    const onlyIfFree = options.has('--ignore-existing --immutable');
    const arrivals = rcloneArrivals(verb, source, target).map((effect) =>
      effect.from ? { ...effect, onlyIfFree } : effect,
    );
    return [...arrivals, ...removedTrees(REMOVES.includes(verb) ? [source] : [])];
  },
);
