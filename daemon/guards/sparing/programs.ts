import { secrecyOf } from '../../common/secrets/names.js';
import { WRITE, type Invocation } from '../../engine/invocation.js';
import { Options } from '../../engine/options.js';
import { touchesOf } from '../../engine/paths/touches.js';

// What a program's own words say about the files that it makes. A wrong row here can only cost the agent a claim.

const set = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

const READERS = set(`
  : [ [[ awk basename cat cd cmp column comm cut date declare df diff dirname du echo egrep exit export false fgrep file
  find fold grep head hexdump id jq less local ls md5sum more nl od paste popd printenv printf ps pushd pwd read readlink
  realpath return rev rg seq set sha256sum shift shopt sleep stat strings tac tail test tr trap tree true type uname unset
  wait wc which whoami xargs xxd`);

const GIT_READERS = set(`
  blame cat-file describe diff grep log ls-files ls-tree rev-list rev-parse shortlog show status`);

/** Each of these can put the person's files back under names that were free a moment ago. */
const GIT_RESTORERS = set(`
  am bisect checkout checkout-index cherry-pick lfs merge pull read-tree rebase reset restore revert sparse-checkout
  stash submodule switch`);

const EXPLICIT = set(`${WRITE} chmod cp ln mkdir mktemp mv rm rmdir sed sort tee touch truncate uniq unlink`);

/** These write a file only when an option or operand says so. */
const FILTERS = set('sed sort tee uniq');

/** `explicit` changes only the paths in its words, `opaque` may change any, and `restores` brings back old work. */
export type Conduct = 'reads' | 'explicit' | 'opaque' | 'restores';

export function conductOf({ program, args, mayBeNamesake }: Invocation): Conduct {
  if (program === 'git') return conductOfGit(args[0] ?? '');
  // With a suffix, `sed -i` leaves a backup that it does not name.
  if (program === 'sed' && args.some((word) => /^(-i|--in-place=)./.test(word))) return 'opaque';
  if (EXPLICIT.has(program)) return 'explicit';
  return READERS.has(program) && !mayBeNamesake ? 'reads' : 'opaque';
}

export function onlyReads(invocation: Invocation): boolean {
  const conduct = conductOf(invocation);
  if (conduct !== 'explicit') return conduct === 'reads';
  return FILTERS.has(invocation.program) && !touchesOf(invocation).length;
}

function conductOfGit(subcommand: string): Conduct {
  if (GIT_RESTORERS.has(subcommand)) return 'restores';
  if (subcommand === 'rm' || subcommand === 'mv') return 'explicit';
  return GIT_READERS.has(subcommand) ? 'reads' : 'opaque';
}

export interface NewFolder {
  path: string;
  /** Missing folders above it are made too. */
  parents: boolean;
}

/** The folders that an invocation makes, as it spells them. Files are in `touchesOf`. */
export function foldersMadeBy({ program, args }: Invocation): NewFolder[] {
  const withParents = (paths: string[]): NewFolder[] => paths.map((path) => ({ path, parents: true }));
  if (program === 'mkdir') {
    const options = new Options(args, { valued: '-m --mode' });
    return options.operands.map((path) => ({ path, parents: options.has('-p --parents') }));
  }
  if (program === 'venv' || program === 'virtualenv') {
    return withParents(new Options(args, { valued: '--prompt -p --python' }).operands);
  }
  if (program === 'unzip') return withParents(new Options(args, { valued: '-d' }).values('-d'));
  if (program !== 'git') return [];
  const valued = '-b --branch --depth -o --origin -c --config --filter --reference --template -j --jobs';
  const [subcommand, first, second] = new Options(args, { valued }).operands;
  if (subcommand === 'init' && first) return withParents([first]);
  return subcommand === 'clone' && second ? withParents([second]) : [];
}

/** The folders on which an invocation mounts something. */
export function mountPointsOf({ program, args }: Invocation): string[] {
  const mounts = /^(mount|sshfs$|bindfs$)/.test(program) || (program === 'rclone' && args.includes('mount'));
  if (!mounts) return [];
  // These paths are stored, and a mount's source or an option's value may hold a password.
  const words = args.filter((_, at) => !isSecretOption(args[at - 1] ?? ''));
  const { operands } = new Options(words, { valued: '-o --options -t --types -p' });
  return operands.length > 1 ? operands.slice(program === 'rclone' ? 2 : 1) : operands;
}

function isSecretOption(word: string): boolean {
  return word.startsWith('--') && !word.includes('=') && secrecyOf(word) !== undefined;
}
