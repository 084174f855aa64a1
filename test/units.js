// tap's loader costs seconds in each process, so the test files of these folders share this one.
// .taprc leaves the same folders out. Each file still runs by itself, with `node <file>`.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
// It must come before the daemon's own files.
import './support/core-rig.js';

const FOLDERS = ['actions', 'common', 'engine', 'guards', 'programs', 'server', 'state'];

for (const folder of FOLDERS.map((name) => join(import.meta.dirname, name))) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.test.js'));
  for (const name of names.sort()) await import(join(folder, name));
}
