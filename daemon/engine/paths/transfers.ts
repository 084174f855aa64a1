import { basename, dirname } from 'node:path/posix';
import { Options, type OptionSpec } from '../options.js';
import { UNKNOWN } from '../unknown.js';
import { removed, removedTree, type Rule, type Touch } from './touch.js';

// Programs that copy, move, link or mirror files.

export const RSYNC_VALUED =
  '-e --rsh -f --filter -B --block-size -M --remote-option -T --temp-dir -@ --modify-window --exclude --include ' +
  '--exclude-from --include-from --files-from --info --debug --stderr --backup-dir --suffix --chmod --chown --usermap ' +
  '--groupmap --checksum-choice --checksum-seed --rsync-path --max-delete --max-size --min-size --max-alloc --timeout ' +
  '--contimeout --partial-dir --compare-dest --copy-dest --link-dest --compress-choice --compress-level --skip-compress ' +
  '--copy-as --address --port --sockopts --outbuf --out-format --log-file --log-file-format --password-file --bwlimit ' +
  '--early-input --stop-after --stop-at --write-batch --only-write-batch --read-batch --protocol --iconv';
export const CLOUD_VALUED =
  '--profile --region --endpoint-url --output --project --account -o --ca-bundle --include --exclude';

const COPY: OptionSpec = { valued: '-t --target-directory -S --suffix -m -o -g' };
const OPTIONS_OF = new Map<string, OptionSpec>([
  ['rsync', { valued: RSYNC_VALUED, bare: '--backup --checksum --compress --group --partial' }],
  ['scp', { valued: '-c -D -F -i -J -l -o -P -S -X' }],
]);

function meansOf(program: string, options: Options): 'copy' | 'move' | 'link' {
  if (program === 'mv') return 'move';
  return program === 'ln' || (program === 'cp' && options.has('-s --symbolic-link')) ? 'link' : 'copy';
}

/** cp, mv, ln, install and their kin: sources, then a target. */
export const transfer: Rule = (args, program) => {
  const options = new Options(args, OPTIONS_OF.get(program) ?? COPY);
  if (program === 'rsync' && options.has('-n --dry-run')) return [];
  const sources = [...options.operands];
  const target =
    options.value('-t --target-directory') ?? (sources.length > 1 ? sources.pop() : program === 'ln' && '.');
  if (!target) return [];
  const tree = program === 'mv' || options.has('-r -R -a --recursive --archive');
  return sources.flatMap((source): Touch[] => {
    const contents = /\/\.$/.test(source) || (program === 'rsync' && source.endsWith('/'));
    const inside = !contents && !options.has('-T --no-target-directory');
    const from = { path: source, inside, by: meansOf(program, options) };
    const linksTo = program === 'ln' && options.has('-s --symbolic') ? source : undefined;
    const mirrors = args.some((word) => word.startsWith('--del'));
    const mirrored = mirrors ? [removed(contents ? target : `${target}/${basename(source)}`, true)] : [];
    const moves = program === 'mv' || options.has('--remove-source-files');
    return [
      { path: target, kind: 'write', tree, from, linksTo },
      ...mirrored,
      ...(moves ? [removed(source, true)] : []),
    ];
  });
};

function mirror(source: string, target: string): Touch[] {
  return transfer(['-r', '--delete', '--', `${source}/`, target], 'rsync');
}

/** The clients of a cloud's buckets, where one end is on this machine. */
export const bucketClient: Rule = (args, program) => {
  const options = new Options(args, { valued: `${CLOUD_VALUED} -x` });
  const group = { aws: 's3', gcloud: 'storage' }[program];
  const [verb = '', source = '', target = ''] = options.operands.slice(group ? 1 : 0);
  const isDryRun = options.has('--dryrun --dry-run') || (verb === 'rsync' && options.has('-n'));
  if (isDryRun || (group && options.operands[0] !== group)) return [];
  const isLocal = (path: string): boolean => path !== '' && !path.includes('://');
  if (verb === 'mv') return isLocal(source) ? [removedTree(source)] : [];
  const deletes = options.has('-d --delete-removed --delete-unmatched-destination-objects');
  return ['sync', 'rsync'].includes(verb) && deletes && isLocal(target) ? mirror(source, target) : [];
};

/** A remote's name starts with `name:`, so it is a path that does not exist here. */
export const rclone: Rule = (args) => {
  const options = new Options(args, { valued: '--config --include --exclude --filter --transfers --log-file' });
  const [verb = '', source = '', target = ''] = options.operands;
  if (options.has('-n --dry-run')) return [];
  if (verb === 'sync') return mirror(source, target);
  return ['purge', 'delete', 'deletefile', 'move', 'moveto'].includes(verb) ? [removedTree(source)] : [];
};

/** util-linux's takes two texts before the files, and Perl's takes one expression. */
export const rename: Rule = (args) => {
  const options = new Options(args);
  if (options.has('-n --no-act --nono --dry-run')) return [];
  const [from = '', , ...files] = options.operands;
  const isExpression = /^(s|y|tr)\W/.test(from);
  const renamed = isExpression ? options.operands.slice(1) : files.filter((file) => file.includes(from));
  return renamed.flatMap((file) => transfer(['-T', '--', file, `${dirname(file)}/${UNKNOWN}`], 'mv'));
};
