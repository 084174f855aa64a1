import type { Caller } from '../../../proto/caller.js';
import { readBytes } from '../../common/files.js';
import { inHome } from './layout.js';

// With `plugins.isolation: host` the shim runs in a process of its own, and sees a hook's keywords and nothing else.

const MAX_CONFIG_BYTES = 4_000_000;

export const PLUGIN_HOST_LIMIT =
  'Hermes runs plugins in a separate host process, where scar blocks but cannot tell who is asking, or Ctrl+C from a Deny. It keeps a Deny only from a messaging chat, at deep reach.';

async function isConfigured(home: string): Promise<boolean> {
  try {
    const yaml = readBytes(inHome(home).config, MAX_CONFIG_BYTES)?.toString() ?? '';
    // The YAML parser is large, so the main thread loads it only when it must.
    return yaml.includes('isolation') && (await import('./config.js')).pluginsIn(yaml).isolation === 'host';
  } catch {
    // `scar doctor` reports a config that cannot be read.
    return false;
  }
}

export async function limitsIn(home: string, caller: Caller): Promise<string[]> {
  if (!caller.plugin_host && !(await isConfigured(home))) return [];
  return [`${PLUGIN_HOST_LIMIT} Remove plugins.isolation from ${inHome(home).config} to change that.`];
}
