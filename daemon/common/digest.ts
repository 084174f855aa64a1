import { hash } from 'node:crypto';

/** Stands for text that must not be stored. */
export function digestOf(text: string, length = 22): string {
  return hash('sha256', text, 'base64url').slice(0, length);
}
