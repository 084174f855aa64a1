// The files that a release has stored. `@user@` in them stands for the user's home folder.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, write } from '../support/helpers.js';

export const storedBy = (version) => join(ROOT, 'test/released', version, 'stored');

export function namesIn(folder) {
  return readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
}

/** A stored file as this user would have it. As latin1, bytes that are no text stay as they are. */
export function bytesFor(user, file) {
  const path = Buffer.from(user).toString('latin1');
  return Buffer.from(readFileSync(file, 'latin1').replaceAll('@user@', path), 'latin1');
}

export function copyFor(user, from, to) {
  for (const name of namesIn(from)) write(join(to, name), bytesFor(user, join(from, name)));
}
