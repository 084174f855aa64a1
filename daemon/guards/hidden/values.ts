import { hash } from 'node:crypto';
import { Recent } from '../../common/recent.js';
import { finderOf, type FileValues, type ValueName } from '../../common/secrets/hidden.js';
import { Disk } from '../../disk/disk.js';
import { supervisor } from '../../disk/supervisor.js';
import { MAX_HIDDEN_BYTES, readHidden } from '../../engine/hidden/values.js';
import { identityOf } from '../../state/scars/receipt.js';
import type { GuardInput } from '../input.js';
import { hiddenFiles, hidesAnything, hidingsOf } from './files.js';

// A hidden file is read for each call, so that a change counts at once. It is parsed only when its bytes are new.

const MAX_BYTES_IN_ALL = 4 * MAX_HIDDEN_BYTES;
const WORK_A_BYTE = 10;
/** No host's read tool gives the model more of a file. */
const MAX_SHOWN_BYTES = 32_000_000;

export interface HiddenValues extends FileValues {
  /** The identity of the scar that hides the file. */
  scar: string;
}

/** Some lines of a file, counted from 1. */
export interface FileLines {
  path: string;
  first?: number;
  last?: number;
}

const parsed = new Recent<string, FileValues & { size: number }>(2 * MAX_BYTES_IN_ALL, ({ size }) => size + 100);

function valuesOf(path: string, bytes: Buffer): FileValues {
  const digest = hash('sha256', Buffer.concat([Buffer.from(`${path}\0`), bytes]), 'base64');
  const known = parsed.get(digest);
  if (known) return known;
  supervisor?.beforeWork?.(bytes.length * WORK_A_BYTE);
  return parsed.set(digest, { path, digest, values: readHidden(path, bytes).values, size: bytes.length });
}

/** The values in the hidden files, which this thread's redactor learns too. Undefined where no rule hides anything. */
export function hiddenValues(input: GuardInput): HiddenValues[] | undefined {
  const { active, disk } = input;
  if (!hidesAnything(active)) return undefined;
  const sized = hiddenFiles(input).map((file) => ({ ...file, size: disk.entry(disk.real(file.path)).size }));
  const files: HiddenValues[] = [];
  let bytesLeft = MAX_BYTES_IN_ALL;
  // The smallest come first, so that no large file keeps a `.env` from being read.
  for (const { path, scar, size } of sized.sort((a, b) => a.size - b.size)) {
    const bytes = disk.part(path, 0, Math.min(size, MAX_HIDDEN_BYTES, bytesLeft));
    bytesLeft -= bytes.length;
    if (bytes.length) files.push({ ...valuesOf(path, bytes), scar: identityOf(scar) });
  }
  if (files.length) finderOf(files);
  return files;
}

/** The first of these lines that holds a value. */
export function valueInLines(given: { lines: FileLines; files: FileValues[] }): {
  found?: { line: number; name: ValueName };
} {
  const { path, first = 1, last = Infinity } = given.lines;
  const disk = new Disk();
  const bytes = disk.part(path, 0, Math.min(disk.entry(disk.real(path)).size, MAX_SHOWN_BYTES));
  const allLines = bytes.toString().split('\n');
  const text = allLines.slice(first - 1, last).join('\n');
  const [found] = finderOf(given.files).wholeIn(text);
  return { found: found && { line: first + text.slice(0, found.start).split('\n').length - 1, name: found.owner } };
}

/** Which of some paths are hidden. They need not exist. */
export function hiddenAmong(paths: string[], input: GuardInput): string[] {
  const hidings = hidingsOf(input, paths);
  return paths.filter((path) => hidings.some((hiding) => hiding.hides(path)));
}
