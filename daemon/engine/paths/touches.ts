import { basename, dirname } from 'node:path/posix';
import { WRITE, type Invocation } from '../invocation.js';
import { Options } from '../options.js';
import { AWK } from '../shell/programs/awk.js';
import { downloadTargets } from '../shell/programs/printers.js';
import { UNKNOWN } from '../unknown.js';

/** A path that a call would change. It is absolute, and may hold globs, `..` and UNKNOWN. */
export interface Touch {
  path: string;
  /** A write goes through a final symlink; a removal takes the link itself. */
  kind: 'write' | 'remove';
  /** All that lies under the path changes too. */
  tree?: boolean;
  /** What is copied or moved there. If the path is a folder it may land inside, under its own name. */
  from?: { path: string; inside: boolean; by: 'copy' | 'move' | 'link' };
  /** The path becomes a symlink to this. */
  linksTo?: string;
}

type Rule = (args: string[], program: string) => Touch[];

const written = (path: string): Touch => ({ path, kind: 'write' });
const removed = (path: string, tree = false): Touch => ({ path, kind: 'remove', tree });

const removedTree = (path: string): Touch => removed(path, true);

function operands(touch: (path: string) => Touch, valued = '', skip = 0): Rule {
  return (args) => new Options(args, { valued }).operands.slice(skip).map((path) => touch(path));
}

const rm: Rule = (args) => {
  const options = new Options(args);
  return options.operands.map((path) => removed(path, options.has('-r -R --recursive')));
};

function meansOf(program: string, options: Options): 'copy' | 'move' | 'link' {
  if (program === 'mv') return 'move';
  return program === 'ln' || (program === 'cp' && options.has('-s --symbolic-link')) ? 'link' : 'copy';
}

/** cp, mv, ln, install and their kin: sources, then a target. */
const transfer: Rule = (args, program) => {
  const isSync = program === 'rsync' || program === 'scp';
  const valued = isSync ? '-e -f -P --exclude --include --filter' : '-t --target-directory -S --suffix -m -o -g';
  const options = new Options(args, { valued: program === 'rsync' ? valued.replace(' -P', '') : valued });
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

/** sed, perl and ruby with -i. The first operand is the script unless an option gave one. */
function inPlace(script: string, others: string): Rule {
  return (args) => {
    const options = new Options(args, { valued: `${script} ${others}`, attached: '-i -M -m -F' });
    return options.has('-i --in-place') ? options.operands.slice(options.has(script) ? 0 : 1).map(written) : [];
  };
}

function optionValues(names: string): Rule {
  return (args) => new Options(args, { valued: names }).values(names).map(written);
}

/** What an archive holds is not known, only where it lands. */
const tar: Rule = ([first = '', ...others]) => {
  const options = new Options([first.startsWith('-') ? first : `-${first}`, ...others], {
    valued: '-C --directory -f --file',
  });
  const folder = options.value('-C --directory') ?? '.';
  const members = options.operands.length ? options.operands : [UNKNOWN];
  if (options.has('-x --extract')) return options.has('-O') ? [] : members.map((name) => written(`${folder}/${name}`));
  const taken = options.has('--remove-files') ? options.operands.map((path) => removed(path, true)) : [];
  return [...(options.has('-c -r -u --create') ? options.values('-f --file').map(written) : []), ...taken];
};

/** Where `git stash` takes the untracked files too. */
function stashedUntracked(args: string[]): string[] {
  const options = new Options(args, { valued: '-m --message' });
  const [verb = 'push', ...paths] = args[0]?.startsWith('-') ? ['push', ...options.operands] : options.operands;
  if (!options.has('-u --include-untracked -a --all') || !['push', 'save'].includes(verb)) return [];
  return verb === 'push' && paths.length ? paths : ['.'];
}

const git: Rule = ([subcommand, ...args]) => {
  const options = new Options(args, { valued: '-e --exclude -s --source -b' });
  if (options.has('--cached --staged -n --dry-run')) return [];
  if (subcommand === 'restore' || subcommand === 'checkout') return options.operands.map(written);
  if (subcommand === 'worktree' && ['remove', 'move'].includes(args[0] ?? ''))
    return options.operands.slice(1, 2).map(removedTree);
  if (subcommand === 'clean' && options.operands.length) return options.operands.map(removedTree);
  if (subcommand === 'clean') return [options.has('-d') ? removedTree('.') : removed('*')];
  if (subcommand === 'stash') return stashedUntracked(args).map(removedTree);
  return subcommand === 'rm' ? rm(args, 'rm') : subcommand === 'mv' ? transfer(args, 'mv') : [];
};

/** A mode that shuts the owner out of a folder takes all that is under it. */
const chmod: Rule = (args) => {
  const { operands: words } = new Options(args);
  const tree = /^0?[0-5][0-7]{2}$|^[ua]+-/.test(words[0] ?? '');
  return words.map((path) => ({ path, kind: 'write', tree }));
};

const compress: Rule = (args) => {
  const options = new Options(args);
  if (options.has('-c -k -l -t --stdout --keep --list --test')) return [];
  return options.operands.map((path) => removed(path, options.has('-r --recursive')));
};

/** A remote's name starts with `name:`, so it is a path that does not exist here. */
const rclone: Rule = (args) => {
  const options = new Options(args, { valued: '--config --include --exclude --filter --transfers --log-file' });
  const [verb = '', source = '', target = ''] = options.operands;
  if (options.has('-n --dry-run')) return [];
  if (verb === 'sync') return transfer(['-r', '--delete', '--', `${source}/`, target], 'rsync');
  return ['purge', 'delete', 'deletefile', 'move', 'moveto'].includes(verb) ? [removedTree(source)] : [];
};

/** util-linux's takes two texts before the files, and Perl's takes one expression. */
const rename: Rule = (args) => {
  const options = new Options(args);
  if (options.has('-n --no-act --nono --dry-run')) return [];
  const [from = '', , ...files] = options.operands;
  const isExpression = /^(s|y|tr)\W/.test(from);
  const renamed = isExpression ? options.operands.slice(1) : files.filter((file) => file.includes(from));
  return renamed.flatMap((file) => transfer(['-T', '--', file, `${dirname(file)}/${UNKNOWN}`], 'mv'));
};

const awk: Rule = (args) => {
  const options = new Options(args, AWK);
  return options.values('-i --include').includes('inplace') ? options.operands.map(written) : [];
};

const yq: Rule = (args) => (new Options(args).has('-i --inplace') ? operands(written, '', 1)(args, 'yq') : []);

const TABLE: [string, Rule][] = [
  [WRITE, (args) => args.map(written)],
  ['rm', rm],
  ['rmdir', operands(removed)],
  ['trash trash-put trash-cli', operands(removedTree)],
  ['cp mv ln install rsync scp', transfer],
  ['tee sponge ed ex vi vim nvim nano emacs patch dos2unix chown chgrp chattr setfacl', operands(written)],
  ['truncate touch shred', operands(written, '-s --size -r --reference -n -d -t')],
  ['sed gsed', inPlace('-e --expression -f --file', '-l')],
  ['perl ruby', inPlace('-e -E', '-I -r')],
  ['awk gawk', awk],
  ['yq', yq],
  ['sort iconv', optionValues('-o --output')],
  ['uniq', operands(written, '-f -s -w', 1)],
  ['dd', (args) => args.filter((word) => word.startsWith('of=')).map((word) => written(word.slice(3)))],
  ['curl wget', (args, program) => downloadTargets(program, args).map(written)],
  ['gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz lzma unlzma lzip compress uncompress', compress],
  ['zstd unzstd lz4', (args) => (args.includes('--rm') ? operands(removedTree, '-o')(args, 'zstd') : [])],
  ['tar', tar],
  ['rclone', rclone],
  ['unzip', (args) => [written(`${new Options(args, { valued: '-d' }).value('-d') ?? '.'}/${UNKNOWN}`)]],
  ['git', git],
  ['chmod', chmod],
  ['zip', (args) => (new Options(args).has('-m --move') ? operands(removedTree, '', 1)(args, 'zip') : [])],
  ['7z 7za 7zz', (args) => (args.includes('-sdel') ? operands(removedTree, '', 2)(args, '7z') : [])],
  ['rename', rename],
  ['gio', ([verb, ...args]) => (verb === 'trash' || verb === 'remove' ? operands(removedTree)(args, 'gio') : [])],
];

const RULES = new Map(TABLE.flatMap(([programs, rule]) => programs.split(' ').map((name) => [name, rule] as const)));

/** The paths on this machine that an invocation writes, moves or removes. Reading and copying out do not count. */
export function touchesOf({ program, args, cwd, remote }: Invocation): Touch[] {
  const absolute = (path: string): string =>
    path.startsWith('/') || path.startsWith(UNKNOWN) ? path : `${cwd}/${path}`;
  const touches = remote ? [] : (RULES.get(program)?.(args, program) ?? []).filter(({ path }) => path !== '');
  for (const touch of touches) {
    // Removing an unknown name threatens the working folder most of all.
    touch.path = touch.kind === 'remove' && touch.path === UNKNOWN ? `${cwd}/${UNKNOWN}` : absolute(touch.path);
    if (touch.from) touch.from.path = absolute(touch.from.path);
  }
  return touches;
}
