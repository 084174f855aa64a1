import { CLAUDE_PLUGIN } from './claude/plugin.js';
import { CODEX_PLUGIN } from './codex/plugin.js';
import { GEMINI_PLUGIN } from './gemini/plugin.js';
import { OPENCODE_PLUGIN } from './opencode/plugin.js';

export const PLUGINS = [CLAUDE_PLUGIN, CODEX_PLUGIN, OPENCODE_PLUGIN, GEMINI_PLUGIN];
