import { isUtf8 } from 'node:buffer';
import { structuredPatch } from 'diff';
import type { Version } from '../../../proto/journal.js';
import { redact } from '../../common/redact.js';
import { Contents } from '../contents.js';
import { bytesOf } from '../git/blob-ids.js';
import { hasSameContent } from '../version.js';

// The lines that differ between two versions of a file.

const MAX_BYTES = 1_000_000;
const COMPARING_MS = 2000;

export interface DiffOrder {
  store: string;
  files: { path: string; before?: Version; after?: Version }[];
  /** The paths of which nothing is to be shown. */
  hidden: string[];
  /** Secrets are to be masked. */
  masks: boolean;
  /** No further file is compared once there are so many lines. */
  maxLines: number;
}

export type FileDiff =
  | { lines: string[] }
  | { notShown: 'same' | 'binary' | 'too-large' | 'not-kept' | 'too-different' | 'only-secrets' | 'hidden' };

function textsOf(sides: Buffer[], masks: boolean): string[] {
  const texts = sides.map((bytes) => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1'));
  // A carriage return is shown only where it is the difference.
  const isCrLf = texts.every((text) => !text.includes('\n') || text.includes('\r\n'));
  const plain = texts.map((text) => text.replaceAll('\r\n', isCrLf ? '\n' : '^M\n'));
  return masks ? plain.map(redact) : plain;
}

function diffOf({ path, before, after }: DiffOrder['files'][number], contents: Contents, masks: boolean): FileDiff {
  const versions = [before, after].map((version) => (version?.kind === 'folder' ? undefined : version));
  if (hasSameContent(versions[0], versions[1])) return { notShown: 'same' };
  if (versions.some((version) => version && version.size > MAX_BYTES)) return { notShown: 'too-large' };
  const bytesIn = (version?: Version): Buffer | [] =>
    version ? (bytesOf(path, version, contents) ?? []) : Buffer.of();
  const sides = versions.flatMap(bytesIn);
  if (sides.length < 2 || before?.notKept?.reason === 'shredded') return { notShown: 'not-kept' };
  if (sides.some((bytes) => bytes.includes(0))) return { notShown: 'binary' };

  const [old = '', now = ''] = textsOf(sides, masks);
  const patch = structuredPatch('', '', old, now, undefined, undefined, { context: 3, timeout: COMPARING_MS });
  if (!patch) return { notShown: 'too-different' };
  if (!patch.hunks.length) return { notShown: masks && old ? 'only-secrets' : 'same' };
  const rangeOf = (start: number, length: number): string => `${length ? start : start - 1},${length}`;
  return {
    lines: patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${rangeOf(oldStart, oldLines)} +${rangeOf(newStart, newLines)} @@`,
      ...lines,
    ]),
  };
}

/** In the order of the files, and for as many of them as fit. */
export function diffFiles({ store, files, hidden, masks, maxLines }: DiffOrder): FileDiff[] {
  const contents = new Contents(store);
  const hiddenPaths = new Set(hidden);
  const diffs: FileDiff[] = [];
  let lines = 0;
  for (const file of files) {
    if (lines >= maxLines) break;
    const diff: FileDiff = hiddenPaths.has(file.path) ? { notShown: 'hidden' } : diffOf(file, contents, masks);
    diffs.push(diff);
    lines += 2 + ('lines' in diff ? diff.lines.length : 0);
  }
  return diffs;
}
