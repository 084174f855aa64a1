import { CLAUDE_ADAPTER } from './claude/adapter.js';
import { CODEX_ADAPTER } from './codex/adapter.js';
import { GEMINI_ADAPTER } from './gemini/adapter.js';
import { OPENCODE_ADAPTER } from './opencode/adapter.js';

export const ADAPTERS = [CLAUDE_ADAPTER, CODEX_ADAPTER, OPENCODE_ADAPTER, GEMINI_ADAPTER];
