import { each, type NamedEffect, type Program } from './program.js';

// Programs that change the files which a patch on their input names.

const PATCH_HEADER = /^\*\*\* (Update|Delete) File: (.+)/gm;

/** Limit: only git's own `a/` is taken off a name, whatever `-p` says. */
export function effectsOfDiff(diff = ''): NamedEffect[] {
  const lines = diff.split('\n').map((line) => line.split('\t', 1)[0] ?? '');
  return lines.flatMap((line, at) => {
    const next = lines[at + 1] ?? '';
    if (!line.startsWith('--- ') || !next.startsWith('+++ ') || line === '--- /dev/null') return [];
    return each(next === '+++ /dev/null' ? 'remove' : 'edit', [line.replace(/^--- (a\/)?/, '')]);
  });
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
