import { UNKNOWN } from '../common/unknown.js';
import { hasWildcard } from '../common/wildcard.js';
import { Options } from './options.js';
import { each, removedTrees, type NamedEffect, type Parsed, type Program } from './program.js';

// The programs that pack, compress or encrypt files.

const TAR_VALUED_LETTERS = 'bCfFgHIKLNTVX';
const TAR_VALUED = `${[...TAR_VALUED_LETTERS].map((letter) => `-${letter}`).join(' ')} --directory --file --exclude`;

/** In `tar cfz a.tgz d`, the letters take the following words as their values, in order. */
function withDashes([first = '', ...others]: string[]): string[] {
  if (first.startsWith('-')) return [first, ...others];
  const options = [...new Set(first)].flatMap((letter) => [
    `-${letter}`,
    ...others.splice(0, TAR_VALUED_LETTERS.includes(letter) ? 1 : 0),
  ]);
  return [...options, ...others];
}

export function tarOptions(args: string[]): Options {
  return new Options(withDashes(args), { valued: TAR_VALUED });
}

/** What an archive holds is not known, only where it lands. */
export const tar: Program = {
  effects({ args }) {
    const options = tarOptions(args);
    const folder = options.value('-C --directory') ?? '.';
    const members = (options.operands.length ? options.operands : [UNKNOWN]).map((name) => `${folder}/${name}`);
    if (options.has('-x --extract')) return each('write', options.has('-O') ? [] : members);
    const packed = options.operands.map((path) => (path.startsWith('/') ? path : `${folder}/${path}`));
    return [
      ...each(
        options.has('-c --create') ? 'write' : 'edit',
        options.has('-c -r -u --create') ? options.values('-f --file') : [],
      ),
      ...removedTrees(options.has('--remove-files') ? packed : []),
    ];
  },
};

export const unzip: Program = {
  options: { valued: '-d' },
  effects: ({ options }) => [
    ...each('create', options.values('-d'), { folder: 'with parents' }),
    ...each('write', [`${options.value('-d') ?? '.'}/${UNKNOWN}`]),
  ],
};

const TARBALL = /\.t(?:gz|bz2?|xz|zst)$/;

/** Only by force does a compressor replace the file that it would make. */
function forcedOutputsOf({ program, options }: Parsed, ending: string): NamedEffect[] {
  if (!options.has('-f --force') || options.has('-c -l -t --stdout --list --test')) return [];
  const unpacks = /^[bg]?un/.test(program) || options.has('-d --decompress --uncompress');
  if (!unpacks) return options.operands.map((path) => ({ kind: 'write', path: path + ending }));
  return options.operands.flatMap((path): NamedEffect[] => {
    if (!path.endsWith(ending)) return each('write', TARBALL.test(path) ? [path.replace(TARBALL, '.tar')] : []);
    return each('write', [path.slice(0, -ending.length)], { onlyBeside: hasWildcard(path) ? ending : undefined });
  });
}

/** A compressor such as gzip, which removes the file that it has packed or unpacked. */
export function compressor(ending: string): Program {
  return {
    effects(use) {
      const { options } = use;
      const keeps = options.has('-c -k -l -t --stdout --keep --list --test');
      const removals = each('remove', keeps ? [] : options.operands, { tree: options.has('-r --recursive') });
      return [...forcedOutputsOf(use, ending), ...removals];
    },
  };
}

/** zstd and lz4 keep what they are given. */
export function keepingCompressor(ending: string): Program {
  return {
    options: { valued: '-o' },
    effects(use) {
      const { options } = use;
      const outputs = options.has('-o') ? each('write', options.values('-o')) : forcedOutputsOf(use, ending);
      return [...outputs, ...removedTrees(options.has('--rm') ? options.operands : [])];
    },
  };
}

/** An archiver that removes its sources when it is given this option. They follow `skipped` other operands. */
export function packsAway(option: string, skipped: number): Program {
  return {
    effects: ({ options, args }) =>
      removedTrees(options.has(option) || args.includes(option) ? options.operands.slice(skipped) : []),
  };
}

const ENCRYPTED = /\.(?:gpg|pgp|asc)$/;

function gpgOutputsOf(options: Options): string[] {
  if (options.has('-o --output')) return options.values('-o --output').filter((path) => path !== '-');
  const ending = options.has('-a --armor') ? '.asc' : '.gpg';
  if (options.has('-c -e -s --symmetric --encrypt --sign')) return options.operands.map((path) => path + ending);
  // With no command, gpg decrypts into the name without its ending.
  const hasCommand = options.flags.some(({ name }) => /^-d$|^--(decrypt$|verify|import|list|show|dry-run)/.test(name));
  const encrypted = hasCommand ? [] : options.operands.filter((path) => ENCRYPTED.test(path));
  return encrypted.map((path) => path.replace(ENCRYPTED, ''));
}

export const gpg: Program = {
  options: {
    valued:
      '-o --output -r --recipient -u --local-user --homedir --passphrase-file --passphrase-fd --pinentry-mode --cipher-algo',
  },
  effects: ({ options }) =>
    gpgOutputsOf(options).map((path) => ({ kind: options.operands.includes(path) ? 'edit' : 'write', path })),
};
