import { hash } from 'node:crypto';

/** A short hash, stored in place of text that must not be stored. */
export function digestOf(text: string, length = 22): string {
  return hash('sha256', text, 'base64url').slice(0, length);
}
