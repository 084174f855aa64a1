import { parseEnv } from 'node:util';

/** With this variable on, Hermes loads no plugin. */
export const SAFE_MODE = 'HERMES_SAFE_MODE';

export function isOn(value = ''): boolean {
  return ['1', 'true', 'yes', 'on'].includes(value.trim().toLowerCase());
}

/** The variables of a .env file. */
export function variablesIn(text: string): NodeJS.Dict<string> {
  return parseEnv(text.replace(/^\uFEFF/, '')) as NodeJS.Dict<string>;
}
