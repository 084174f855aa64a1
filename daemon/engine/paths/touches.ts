import { WRITE, type Invocation } from '../invocation.js';
import { Options } from '../options.js';
import { AWK } from '../shell/readers/awk.js';
import { downloadTargets } from '../shell/readers/printers.js';
import { UNKNOWN } from '../unknown.js';
import { git } from './git-touches.js';
import { operands, removed, removedTree, rm, written, type Rule, type Touch } from './touch.js';
import { bucketClient, rclone, rename, transfer } from './transfers.js';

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
  const inFolder = (path: string): string => (path.startsWith('/') ? path : `${folder}/${path}`);
  const taken = options.has('--remove-files') ? options.operands.map(inFolder).map(removedTree) : [];
  return [...(options.has('-c -r -u --create') ? options.values('-f --file').map(written) : []), ...taken];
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
  ['aws gcloud gsutil s3cmd s5cmd', bucketClient],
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
export function touchesOf({ program, args, cwd, remote, repository }: Invocation): Touch[] {
  const absolute = (path: string): string =>
    path.startsWith('/') || path.startsWith(UNKNOWN) ? path : `${cwd}/${path}`;
  const touches = remote
    ? []
    : (RULES.get(program)?.(args, program, repository) ?? []).filter(({ path }) => path !== '');
  for (const touch of touches) {
    // Removing an unknown name threatens the working folder most of all.
    touch.path = touch.kind === 'remove' && touch.path === UNKNOWN ? `${cwd}/${UNKNOWN}` : absolute(touch.path);
    if (touch.from) touch.from.path = absolute(touch.from.path);
  }
  return touches;
}
