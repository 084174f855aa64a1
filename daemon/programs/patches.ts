import { each, type NamedEffect, type Program } from './program.js';

// Programs that change the files which a patch on their input names.

/** The names above a hunk of a unified diff. */
const DIFF_HEADER = /^--- ([^\t\n]+)(?:\t.*)?\n\+\+\+ ([^\t\n]+)/gm;
const PATCH_HEADER = /^\*\*\* (Update|Delete) File: (.+)/gm;

/** Limit: only git's own `a/` is taken off a name, whatever `-p` says. */
export function effectsOfDiff(diff = ''): NamedEffect[] {
  return [...diff.matchAll(DIFF_HEADER)].flatMap(([, old = '', fresh]) =>
    each(fresh === '/dev/null' ? 'remove' : 'edit', old === '/dev/null' ? [] : [old.replace(/^a\//, '')]),
  );
}

export const patch: Program = {
  effects({ options, stdin }) {
    if (options.has('--dry-run')) return [];
    return options.operands.length ? each('edit', options.operands) : effectsOfDiff(stdin);
  },
};

/** Codex's own tool, when the model runs it from the shell. */
export const applyPatch: Program = {
  effects: ({ args, stdin = '' }) =>
    [...(args[0] ?? stdin).matchAll(PATCH_HEADER)].flatMap(([, verb, path = '']) =>
      each(verb === 'Delete' ? 'remove' : 'edit', [path.trim()]),
    ),
};
