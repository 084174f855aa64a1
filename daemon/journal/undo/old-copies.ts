import { createDecipheriv, createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { copiedFiles, copy, type CopiedFile, type Copy } from '../../../proto/copies.js';
import type { Change, Version } from '../../../proto/journal.js';
import { statOf } from '../../disk/look.js';
import { CHUNK_BYTES, Contents } from '../contents.js';
import type { NewStep } from '../steps.js';
import { parsed, textOf } from '../store-files.js';
import { hasSameContent, versionOf } from '../version.js';
import { withContent } from './plan.js';

// Reading a copy of version 0.3.0 as a step. Its folder holds copy.json, files.json and the enciphered bytes end to end.

/** This is added to a copy's time to give its order, which puts old copies before the journal's own steps. */
const FIRST_ORDER = -1e13;
const NAMED = { deleted: 'deleted', discarded: 'discarded', replaced: 'written' } as const;

class Damaged extends Error {}

function* bytesOf(content: number, key: string, { offset, size, digest }: CopiedFile): Generator<Buffer> {
  const counter = Buffer.alloc(16);
  counter.writeBigUInt64BE(BigInt(offset));
  const [cipher, hash] = [createDecipheriv('aes-256-ctr', Buffer.from(key, 'hex'), counter), createHash('sha1')];
  for (let done = 0; done < size;) {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - done));
    const length = readSync(content, chunk, 0, chunk.length, offset + done);
    if (!length) break;
    done += length;
    const plain = cipher.update(chunk.subarray(0, length));
    hash.update(plain);
    yield plain;
  }
  if (hash.digest('base64') !== digest) throw new Damaged();
}

function versionIn(file: CopiedFile, store: (file: CopiedFile) => string): Version {
  const { kind, mode, owner, size, modified, digest } = file;
  const inode = Number(file.inode?.split(' ')[1] ?? 0);
  const version: Version = { kind, mode, uid: owner[0], gid: owner[1], size, mtime: modified, ctime: 0, inode };
  if (kind !== 'file') return kind === 'link' ? { ...version, target: digest } : version;
  try {
    return { ...version, hash: store(file), links: file.inode ? 2 : undefined };
  } catch (error) {
    if (error instanceof Damaged) return { ...version, notKept: { reason: 'unreadable', code: 'its copy is damaged' } };
    throw error;
  }
}

function changeOf(file: CopiedFile, before: Version, { state }: Copy, order: number): Change[] {
  const { path, kind, fate, scratch, after: left } = file;
  // The inode 0 marks a version of which only the size and time are known.
  let after = left && {
    ...before,
    hash: undefined,
    target: undefined,
    size: left.size,
    mtime: left.modified,
    inode: 0,
  };
  if (!left && (state === 'open' || fate !== 'deleted')) {
    // The copy's call reported no end, so the copy holds all that the call might have taken, and not what it left.
    const stats = statOf(path);
    const now = stats ? versionOf(stats) : undefined;
    if (state === 'open' && now && hasSameContent(before, withContent(path, now, [before]))) return [];
    after = now && { ...now, hash: undefined, target: undefined, mtime: 0, inode: 0 };
  }
  const isLoss = !scratch && kind !== 'folder' && (fate === 'discarded' || (fate === 'deleted' && !after));
  return [{ path, before, after, order, named: NAMED[fate], isScratch: scratch, isLoss }];
}

export type OldCopy =
  | { step: NewStep & { id: string }; files: Change[] }
  /** The folder holds only part of a copy, which a crash has left. */
  | { isNone: true }
  /** A later scar wrote it, or its list of files is damaged. */
  | { isUnknown: true };

/** Reads one old copy, and puts its bytes safely into the journal's contents. Throws if the disk fails or is full. */
export function readOldCopy({ folder, store }: { folder: string; store: string }): OldCopy {
  const stored = parsed<{ scar_copy_version?: number }>(textOf(`${folder}/copy.json`));
  if (!stored) return { isNone: true };
  const about = copy.safeParse(stored).data;
  const listed = about && copiedFiles.safeParse(parsed(readFileSync(`${folder}/files.json`, 'utf8'))).data;
  if (!about || !listed) return { isUnknown: true };

  const { id, ts, home, host, command, chat, project, preview, state, aside } = about;
  const contents = new Contents(store);
  const order = FIRST_ORDER + Math.round(ts * 1000);
  const content = openSync(`${folder}/content`, 'r');
  try {
    const keep = (file: CopiedFile): string => {
      const hash = contents.add(bytesOf(content, listed.key, file));
      contents.flush(hash);
      return hash;
    };
    const changes = listed.files.flatMap((file) => changeOf(file, versionIn(file, keep), about, order));
    const kind = aside === undefined ? 'call' : 'undo';
    // What a forced undo replaced was newer work.
    const files = aside === false ? changes.map((change) => ({ ...change, isLoss: true })) : changes;
    const marks = { isLoss: files.some(({ isLoss }) => isLoss), isRestored: state === 'restored' };
    return {
      step: { id, ts, order, kind, home, host, command, chat, turn: '', project, label: preview, ...marks },
      files,
    };
  } finally {
    closeSync(content);
  }
}
