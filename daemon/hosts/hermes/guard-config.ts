import { WRITE } from '../../engine/invocation.js';
import type { Change, Changes } from '../../engine/paths/changes.js';
import type { Action } from '../../engine/request.js';
import { isKnown } from '../../engine/unknown.js';
import type { Hearing } from '../../guards/hearing.js';
import { isEnabled, pluginsIn } from './config.js';
import { inHome } from './layout.js';

const WIPERS = ['ln', 'truncate', 'shred', 'dd'];
const SPEAKS_OF_PLUGIN = /\bscar\b|\bplugins\b(?![\w.'"[\]]{0,20}(?: *\+=|append))/;
const DELETES_LINES = /(^|[\d$;])d(;|$)/;

/** Whether a call may take scar out of a config.yaml. The rest of that file is the agent's to edit. */
export function disablesInConfig(home: string, { request, analysis: { changes } }: Hearing): boolean {
  if (!changes.all.length) return false;
  const { config } = inHome(home);
  return changes.reaching(config).some((change) => {
    if (change.kind === 'remove' || WIPERS.includes(change.invocation.program)) return true;
    const now = changes.disk.text(config);
    const isEdit = request.actions.some(({ kind }) => kind === 'edit' || kind === 'patch');
    const next = now === undefined && isEdit ? undefined : resultOf(change, now, changes);
    return next === undefined ? isSuspect(change, request.actions, home) : turnsScarOff(now, next);
  });
}

/** What the file would hold, if that is known. */
function resultOf({ invocation, source }: Change, now: string | undefined, changes: Changes): string | undefined {
  const { program, args, stdin, appends } = invocation;
  if (source) {
    const isRewritten = changes.reaching(source).some(({ kind }) => kind === 'write');
    return isRewritten ? undefined : changes.disk.text(source);
  }
  if ((program !== WRITE && program !== 'tee') || !isKnown(stdin)) return undefined;
  if (!appends && !args.includes('-a')) return stdin;
  return now === undefined ? undefined : `${now}\n${stdin}`;
}

function turnsScarOff(now: string | undefined, next: string): boolean {
  try {
    return !isEnabled(pluginsIn(next), 'scar') && (now === undefined || isEnabled(pluginsIn(now), 'scar'));
  } catch {
    // Hermes loads no plugin from a config that it cannot parse.
    return true;
  }
}

/** Without the result, all there is to go by is whether the call speaks of the plugin or deletes lines blindly. */
function isSuspect({ invocation: { program, args } }: Change, actions: Action[], home: string): boolean {
  const words = actions.map(wordsIn).join(' ').replaceAll(home, '');
  return SPEAKS_OF_PLUGIN.test(words) || (program === 'sed' && args.some((word) => DELETES_LINES.test(word)));
}

function wordsIn(action: Action): string {
  if (action.kind === 'edit') return action.old;
  return action.kind === 'write' || action.kind === 'memory' ? '' : action.text;
}
