import { isEnabled, pluginsIn } from '../../common/hermes-config.js';
import type { Change, Changes } from '../../engine/paths/changes.js';
import { WRITE } from '../../engine/invocation.js';
import { isKnown } from '../../engine/unknown.js';
import { textOnDisk } from '../agent-files.js';
import type { Call } from '../call.js';
import { textIn } from '../file-tools.js';
import type { Home } from '../home.js';

/** Whether a call may take scar out of a config.yaml. The rest of that file is the agent's to edit. */
export function disablesInConfig({ path: home, paths: { config } }: Home, call: Call, changes: Changes): boolean {
  return changes.reaching(config).some((change) => {
    const { program, args } = change.invocation;
    if (change.kind === 'remove' || ['ln', 'truncate', 'shred', 'dd'].includes(program)) return true;
    // Without the result, all there is to go by is whether the call speaks of the plugin or deletes lines blindly.
    const words = [call.script, call.args.old_string, call.args.patch].map(textIn).join(' ').replaceAll(home, '');
    const suspect =
      /\bscar\b|\bplugins\b(?![\w.'"[\]]{0,20}(?: *\+=|append))/.test(words) ||
      (program === 'sed' && args.some((word) => /(^|[\d$;])d(;|$)/.test(word)));
    const [now, next] = [textOnDisk(config), resultOf(change, config, changes)];
    if (next === undefined) return suspect;
    try {
      return !isEnabled(pluginsIn(next), 'scar') && (now === undefined || isEnabled(pluginsIn(now), 'scar'));
    } catch {
      // Hermes loads no plugin from a config that it cannot parse.
      return true;
    }
  });
}

/** What the file would hold, if that is known. */
function resultOf({ invocation, source }: Change, config: string, changes: Changes): string | undefined {
  const { program, args, stdin, appends, trail } = invocation;
  if (source) return changes.reaching(source).some(({ kind }) => kind === 'write') ? undefined : textOnDisk(source);
  if ((program !== WRITE && program !== 'tee') || !isKnown(stdin)) return undefined;
  const partial = appends || args.includes('-a');
  const now = textOnDisk(config);
  if (now === undefined && (partial || trail[0]?.name === 'patch')) return undefined;
  return partial ? `${now}\n${stdin}` : stdin;
}
