import type { Log } from '../state/sidecar.js';

// How every route refuses a request.

export const CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, internal: -32603 };

const MAX_DEPTH = 64;
const MAX_VALUES = 50_000;

export function failure(code: number, message: string, to: string | number | null = null): object {
  return { jsonrpc: '2.0', id: to, error: { code, message } };
}

/** The error's own message could quote a command, so it is left out. */
export function logInternal(log: Log, method: string, error: unknown): void {
  const frames = (error as Error).stack?.split('\n').filter((line) => line.startsWith('    at '));
  log.warn({ method, error: (error as Error).name, frames }, 'internal error');
}

/** Checked before parsing, because a few megabytes of brackets become hundreds of megabytes of objects. */
export function excessIn(body: string): string | undefined {
  let depth = 0;
  let values = 0;
  let inString = false;
  for (let at = 0; at < body.length; at++) {
    const character = body[at];
    if (character === '"') inString = !inString;
    else if (inString) at += Number(character === '\\');
    else if (character === ']' || character === '}') depth--;
    else if (character === ',' || character === '[' || character === '{') {
      if (character !== ',' && ++depth > MAX_DEPTH) return `nested more than ${MAX_DEPTH} deep`;
      if (++values > MAX_VALUES) return `more than ${MAX_VALUES} values`;
    }
  }
  return undefined;
}
