import { readBytes } from '../../common/files.js';
import type { Caller } from '../../engine/caller.js';
import { pluginsIn } from './config.js';
import { inHome } from './layout.js';

// With `plugins.isolation: host` the shim runs in a process of its own, and sees a hook's keywords and nothing else.

const MAX_CONFIG_BYTES = 4_000_000;

export const PLUGIN_HOST_LIMIT =
  'Hermes runs plugins in a separate host process, where scar blocks but cannot tell who is asking, or Ctrl+C from a Deny. It keeps a Deny only from a messaging chat, at deep reach.';

function isConfigured(home: string): boolean {
  try {
    const yaml = readBytes(inHome(home).config, MAX_CONFIG_BYTES)?.toString() ?? '';
    return pluginsIn(yaml).isolation === 'host';
  } catch {
    // `scar doctor` reports a config that cannot be read.
    return false;
  }
}

export function limitsIn(home: string, caller: Caller): string[] {
  if (!caller.isolated && !isConfigured(home)) return [];
  return [`${PLUGIN_HOST_LIMIT} Remove plugins.isolation from ${inHome(home).config} to change that.`];
}
