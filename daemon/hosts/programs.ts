import { CLAUDE } from './claude/program.js';
import { CODEX } from './codex/program.js';
import { GEMINI } from './gemini/program.js';
import { OPENCODE } from './opencode/program.js';

export const PROGRAMS = [CLAUDE, CODEX, OPENCODE, GEMINI];
