import { UNKNOWN } from '../common/unknown.js';
import { each, removedTrees, type EffectKind, type NamedEffect, type Program } from './program.js';

// The programs that write, remove, pack or make files.

const BLANK_DEVICES = /^if=\/dev\/(null|zero|u?random)$/;
/** A sed script that deletes every line. */
const DELETES_ALL = /^(1,\$|\/\.?\*?\/|\/\^\/)?d$/;
export const STREAMS = /^\/dev\/(?:null|std(?:out|err)|tty|fd\/\d+)$/;

export function onOperands(kind: EffectKind, valued = '', more: Partial<NamedEffect> = {}): Program {
  return { options: { valued }, effects: ({ options }) => each(kind, options.operands, more) };
}

function textInto(paths: string[], appends: boolean | undefined, text = UNKNOWN): NamedEffect[] {
  const files = paths.filter((path) => !STREAMS.test(path));
  return each(appends ? 'append' : text.trim() ? 'write' : 'empty', files, { text });
}

export const redirect: Program = {
  writes: 'named',
  effects: ({ args, appends, stdin }) => textInto(args, appends, stdin),
};

export const tee: Program = {
  writes: 'named',
  effects: ({ options, stdin }) => textInto(options.operands, options.has('-a --append'), stdin),
};

export const rm: Program = {
  writes: 'named',
  effects: ({ options }) => each('remove', options.operands, { tree: options.has('-r -R --recursive') }),
};

export const mkdir: Program = {
  writes: 'named',
  options: { valued: '-m --mode' },
  effects: ({ options }) =>
    each('create', options.operands, { folder: options.has('-p --parents') ? 'with parents' : 'alone' }),
};

export const mktemp: Program = {
  writes: 'named',
  options: { valued: '-p --suffix' },
  effects: ({ options, makes }) =>
    each('create', makes ? [makes] : [], { folder: options.has('-d --directory') ? 'alone' : undefined }),
};

/** sed, perl and ruby with -i, and a Mac's sed with -I. The first operand is the script unless an option gave one. */
export function inPlace(script: string, others: string, edits = '-i'): Program {
  return {
    options: { valued: `${script} ${others}`, attached: `${edits} -M -m -F` },
    effects({ options, args, program }) {
      const files = options.has(`${edits} --in-place`) ? options.operands.slice(options.has(script) ? 0 : 1) : [];
      return each(program === 'sed' && args.some((word) => DELETES_ALL.test(word)) ? 'empty' : 'edit', files);
    },
  };
}

export const sed: Program = {
  ...inPlace('-e --expression -f --file', '-l', '-i -I'),
  // With a suffix, `sed -i` leaves a backup that it does not name.
  writes: ({ options }) => (options.value('-i -I --in-place') ? 'anything' : 'named'),
};

export const awk: Program = {
  writes: 'named',
  options: { valued: '-F -v -f -e -i --field-separator --assign --file --source --include' },
  effects: ({ options }) => each('edit', options.values('-i --include').includes('inplace') ? options.operands : []),
};

export const yq: Program = {
  effects: ({ options }) => each('edit', options.has('-i --inplace') ? options.operands.slice(1) : []),
};

export const openssl: Program = {
  effects: ({ args }) =>
    each(
      'write',
      args.filter((_, at) => ['-out', '-keyout'].includes(args[at - 1] ?? '')),
    ),
};

export const toOutput: Program = {
  writes: 'named',
  options: { valued: '-o --output' },
  effects({ options }) {
    const output = options.values('-o --output');
    return each(output.some((path) => options.operands.includes(path)) ? 'edit' : 'write', output);
  },
};

export const uniq: Program = {
  writes: 'named',
  options: { valued: '-f -s -w' },
  effects: ({ options }) => each('write', options.operands.slice(1)),
};

export const truncate: Program = {
  writes: 'named',
  options: { valued: '-s --size -r --reference' },
  effects: ({ options }) => each(/^[+>]/.test(options.value('-s --size') ?? '') ? 'append' : 'empty', options.operands),
};

export const dd: Program = {
  effects({ args }) {
    const outputs = args.filter((word) => word.startsWith('of=')).map((word) => word.slice('of='.length));
    return each(args.some((word) => BLANK_DEVICES.test(word)) ? 'empty' : 'write', outputs);
  },
};

/** chmod, chown and their kin, whose first operand says what to set. */
export const setsAttributes: Program = {
  writes: 'named',
  effects({ options, args, program }) {
    // `chmod -x a` has its mode among the options.
    const isSetByOption = options.has('--reference') || args.some((word) => /^-[rwxXi]+$/.test(word));
    const [setting = '', ...paths] = isSetByOption ? ['', ...options.operands] : options.operands;
    // A mode that shuts the owner out of a folder takes all that is under it.
    return each('attributes', paths, { tree: program === 'chmod' && /^0?[0-5][0-7]{2}$|^[ua]+-/.test(setting) });
  },
};

export const gio: Program = {
  effects: ({
    options: {
      operands: [verb, ...paths],
    },
  }) => removedTrees(verb === 'trash' || verb === 'remove' ? paths : []),
};

/** A formatter, which rewrites the files that it is given if it has one of these options. */
export function formatter(rewrites: string): Program {
  return { effects: ({ options }) => each('edit', options.has(rewrites) ? options.operands : []) };
}
