import type { HostRules } from '../guards/input.js';
import { CLAUDE_RULES } from './claude/rules.js';
import { CODEX_RULES } from './codex/rules.js';
import { GEMINI_RULES } from './gemini/rules.js';
import { HERMES_RULES } from './hermes/rules.js';
import { OPENCODE_RULES } from './opencode/rules.js';

/** A call in one host can reach another's files, so every call is judged with the rules of all of them. */
export const HOST_RULES: HostRules[] = [HERMES_RULES, CLAUDE_RULES, CODEX_RULES, OPENCODE_RULES, GEMINI_RULES];
