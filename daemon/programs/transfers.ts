import { basename, dirname } from 'node:path/posix';
import { secrecyOf } from '../common/secrets/names.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import { Options } from './options.js';
import { each, type NamedEffect, type Parsed, type Program } from './program.js';

// Programs that copy, move, link or mirror files.

export const RSYNC_VALUED =
  '-e --rsh -f --filter -B --block-size -M --remote-option -T --temp-dir -@ --modify-window --exclude --include ' +
  '--exclude-from --include-from --files-from --info --debug --stderr --backup-dir --suffix --chmod --chown --usermap ' +
  '--groupmap --checksum-choice --checksum-seed --rsync-path --max-delete --max-size --min-size --max-alloc --timeout ' +
  '--contimeout --partial-dir --compare-dest --copy-dest --link-dest --compress-choice --compress-level --skip-compress ' +
  '--copy-as --address --port --sockopts --outbuf --out-format --log-file --log-file-format --password-file --bwlimit ' +
  '--early-input --stop-after --stop-at --write-batch --only-write-batch --read-batch --protocol --iconv';

function meansOf(program: string, options: Options): 'copy' | 'move' | 'link' {
  if (program === 'mv') return 'move';
  return program === 'ln' || (program === 'cp' && options.has('-s --symbolic-link')) ? 'link' : 'copy';
}

/** rsync's exclusions that hold for a name at any depth. There are none if another option could take them back. */
function excludesOf({ program, args, options }: Parsed): string[] {
  const mayBeUndone = args.includes('--delete-excluded') || options.has('--include --include-from -f --filter -F');
  if (program !== 'rsync' || mayBeUndone) return [];
  return options.values('--exclude').filter((pattern) => isKnown(pattern) && /^[^/]+\/?$/.test(pattern));
}

/** `host:.env` is a file called `.env`, in a folder that this machine does not have. */
function withHostAsFolder(program: string, source: string): string {
  const [start = ''] = source.split('/', 1);
  const pathAt = ['rsync', 'scp'].includes(program) ? start.lastIndexOf(':') + 1 : 0;
  return pathAt && pathAt < start.length ? `${source.slice(0, pathAt)}/${source.slice(pathAt)}` : source;
}

/** Whether what a source folder holds is copied, and not the folder itself. A Mac may have either kind of cp. */
function bringsContents({ program, options }: Parsed, source: string): boolean[] {
  if (program !== 'mv' && program !== 'ln' && /(?:^|\/)\.\.?\/?$/.test(source)) return [true];
  if (program === 'rsync') return [/[/:]$/.test(source) || options.has('--files-from')];
  return program === 'cp' && source.endsWith('/') && process.platform === 'darwin' ? [true, false] : [false];
}

/** With `rsync -R` and `cp --parents`, a source keeps its folders, from any `/./` on. */
function foldersKeptOf({ program, options }: Parsed, source: string): string | undefined {
  const keeps =
    program === 'rsync' ? options.has('-R --relative') && !options.has('--files-from') : options.has('--parents');
  const path = source.replace(/^[^/:]*:/, '');
  return keeps ? path.slice(path.indexOf('/./') + 1) : undefined;
}

function arrivalsOf(use: Parsed, typed: string, target: string): NamedEffect[] {
  const { program, args, options } = use;
  const source = withHostAsFolder(program, typed);
  const tree = program === 'mv' || options.has('-r -R -a --recursive --archive --files-from');
  const kind = program === 'ln' && options.has('-f --force') ? 'empty' : 'write';
  const mirrors =
    args.some((word) => /^--del(?:ete[a-z-]*)?$/.test(word)) && options.has('-r -a -d --recursive --archive --dirs');
  const onlyIfFree = options.has(program === 'cp' ? '-n --no-clobber' : '--ignore-existing');
  const linksTo = program === 'ln' && options.has('-s --symbolic') ? source : undefined;
  const excludes = excludesOf(use);
  const kept = foldersKeptOf(use, source);
  return bringsContents(use, source).flatMap((contents): NamedEffect[] => {
    const path = kept === undefined ? target : `${target}/${contents ? kept : dirname(kept)}`;
    const inside = !contents && (program === 'rsync' || !options.has('-T --no-target-directory'));
    const from = { path: source, inside, by: meansOf(program, options) };
    const mirrored = mirrors ? [contents ? path : `${path}/${basename(source)}`] : [];
    return [
      { kind, path, tree, from, linksTo, onlyIfFree, excludes },
      ...each('remove', mirrored, { tree: true, mirrors, excludes }),
    ];
  });
}

/** The effects of a command line that has sources and then a target. */
function transfersOf(use: Parsed): NamedEffect[] {
  const { program, options } = use;
  if (program === 'rsync' && options.has('-n --dry-run')) return [];
  const sources = [...options.operands];
  const named = program === 'rsync' || program === 'scp' ? undefined : options.value('-t --target-directory');
  const target = named ?? (sources.length > 1 ? sources.pop() : program === 'ln' && '.');
  if (!target) return [];
  const isMove = program === 'mv';
  return sources.flatMap((source) => [
    ...arrivalsOf(use, source, target),
    ...each('remove', isMove || options.has('--remove-source-files') ? [source] : [], { tree: true, isMove }),
  ]);
}

/** The effects of an equivalent cp, scp or rsync command line, for a program that works as one of those does. */
export function like(program: string, args: string[]): NamedEffect[] {
  return transfersOf({ program, args, options: new Options(args) });
}

export function mirror(source: string, target: string): NamedEffect[] {
  return like('rsync', ['-r', '--delete', '--', `${source}/`, target]);
}

/** What a folder holds is copied into the target, and so is a single file. */
export function merging(source: string, target: string): NamedEffect[] {
  return [{ kind: 'write', path: target, tree: true, from: { path: source, inside: 'if a file', by: 'copy' } }];
}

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

/** A Mac's copier, which also packs with -c and unpacks with -x. */
export const ditto: Program = {
  options: { valued: '--arch --bom --zlibcompressionlevel' },
  effects({ options }) {
    const [sources, target = ''] = [options.operands.slice(0, -1), options.operands.at(-1)];
    if (options.has('-c -x')) return each('write', [options.has('-x') ? `${target}/${UNKNOWN}` : target]);
    return sources.flatMap((source) => merging(source, target));
  },
};

/** util-linux's `rename` takes two texts before the files, and Perl's takes one expression. */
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
