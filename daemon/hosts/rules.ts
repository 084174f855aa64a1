import type { HostRules } from '../guards/hearing.js';
import { HERMES_RULES } from './hermes/rules.js';

/** A call in one host can reach another's files, so every call is judged with the rules of all of them. */
export const HOST_RULES: HostRules[] = [HERMES_RULES];
