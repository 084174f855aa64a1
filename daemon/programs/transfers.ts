import { basename, dirname } from 'node:path/posix';
import { secrecyOf } from '../common/secrets/names.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import { Options } from './options.js';
import { each, removedTrees, type NamedEffect, type Parsed, type Program } from './program.js';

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

function meansOf(program: string, options: Options): 'copy' | 'move' | 'link' {
  if (program === 'mv') return 'move';
  return program === 'ln' || (program === 'cp' && options.has('-s --symbolic-link')) ? 'link' : 'copy';
}

/** Those of rsync's that hold for a name at any depth, unless another option can take them back. */
function excludesOf({ program, args, options }: Parsed): string[] {
  const mayBeUndone = args.includes('--delete-excluded') || options.has('--include --include-from -f --filter -F');
  if (program !== 'rsync' || mayBeUndone) return [];
  return options.values('--exclude').filter((pattern) => isKnown(pattern) && /^[^/]+\/?$/.test(pattern));
}

/** Sources, then a target. */
export function transfersOf(use: Parsed): NamedEffect[] {
  const { program, args, options } = use;
  if (program === 'rsync' && options.has('-n --dry-run')) return [];
  const sources = [...options.operands];
  const target =
    options.value('-t --target-directory') ?? (sources.length > 1 ? sources.pop() : program === 'ln' && '.');
  if (!target) return [];
  const tree = program === 'mv' || options.has('-r -R -a --recursive --archive');
  const kind = program === 'ln' && options.has('-f --force') ? 'empty' : 'write';
  const mirrors = args.some((word) => word.startsWith('--del'));
  const isMove = program === 'mv';
  const onlyIfFree = program === 'cp' && options.has('-n --no-clobber');
  const excludes = excludesOf(use);
  return sources.flatMap((source): NamedEffect[] => {
    const contents = /\/\.$/.test(source) || (program === 'rsync' && source.endsWith('/'));
    const inside = !contents && !options.has('-T --no-target-directory');
    const linksTo = program === 'ln' && options.has('-s --symbolic') ? source : undefined;
    return [
      {
        kind,
        path: target,
        tree,
        from: { path: source, inside, by: meansOf(program, options) },
        linksTo,
        onlyIfFree,
        excludes,
      },
      ...each('remove', mirrors ? [contents ? target : `${target}/${basename(source)}`] : [], { tree: true, excludes }),
      ...each('remove', isMove || options.has('--remove-source-files') ? [source] : [], { tree: true, isMove }),
    ];
  });
}

/** The effects of another program's words, which do the same. */
export function like(program: string, args: string[]): NamedEffect[] {
  return transfersOf({ program, args, options: new Options(args) });
}

const mirror = (source: string, target: string): NamedEffect[] =>
  like('rsync', ['-r', '--delete', '--', `${source}/`, target]);

/** cp, mv, ln and install. */
export const copier: Program = {
  writes: 'named',
  options: { valued: '-t --target-directory -S --suffix -m -o -g --mode --owner --group' },
  effects: transfersOf,
};

export const rsync: Program = {
  options: { valued: RSYNC_VALUED, bare: '--backup --checksum --compress --group --partial' },
  effects: transfersOf,
};

export const scp: Program = { options: { valued: '-c -D -F -i -J -l -o -P -S -X' }, effects: transfersOf };

/** The clients of a cloud's buckets, where one end is on this machine. */
export const bucketClient: Program = {
  options: { valued: `${CLOUD_VALUED} -x` },
  effects({ program, options }) {
    const group = { aws: 's3', gcloud: 'storage' }[program];
    const [verb = '', source = '', target = ''] = options.operands.slice(group ? 1 : 0);
    const isDryRun = options.has('--dryrun --dry-run') || (verb === 'rsync' && options.has('-n'));
    if (isDryRun || (group && options.operands[0] !== group)) return [];
    const isLocal = (path: string): boolean => path !== '' && !path.includes('://');
    if (verb === 'mv' && isLocal(source)) return removedTrees([source]);
    if (['cp', 'mv', 'get'].includes(verb))
      return isLocal(target) && target !== '-' ? like('cp', ['--', source, target]) : [];
    const deletes = options.has('-d --delete-removed --delete-unmatched-destination-objects');
    return ['sync', 'rsync'].includes(verb) && deletes && isLocal(target) ? mirror(source, target) : [];
  },
};

/** A remote's name starts with `name:`, so it is a path that does not exist here. */
export const rclone: Program = {
  options: { valued: '--config --include --exclude --filter --transfers --log-file' },
  effects({ options }) {
    const [verb = '', source = '', target = ''] = options.operands;
    if (options.has('-n --dry-run')) return [];
    if (verb === 'sync') return mirror(source, target);
    if (verb === 'copyto') return like('cp', ['--', source, target]);
    if (verb === 'mount') return each('mount', [target]);
    return removedTrees(['purge', 'delete', 'deletefile', 'move', 'moveto'].includes(verb) ? [source] : []);
  },
};

/** util-linux's takes two texts before the files, and Perl's takes one expression. */
export const rename: Program = {
  effects({ options }) {
    if (options.has('-n --no-act --nono --dry-run')) return [];
    const [from = '', , ...files] = options.operands;
    const isExpression = /^(s|y|tr)\W/.test(from);
    const renamed = isExpression ? options.operands.slice(1) : files.filter((file) => file.includes(from));
    return renamed.flatMap((file) => like('mv', ['-T', '--', file, `${dirname(file)}/${UNKNOWN}`]));
  },
};

export const mount: Program = {
  effects({ args }) {
    // These paths are stored, and a mount's source or an option's value may hold a password.
    const isSecretOption = (word = ''): boolean => /^--[^=]+$/.test(word) && secrecyOf(word) !== undefined;
    const words = args.filter((_, at) => !isSecretOption(args[at - 1]));
    const { operands } = new Options(words, { valued: '-o --options -t --types -p' });
    return each('mount', operands.slice(operands.length > 1 ? 1 : 0));
  },
};
