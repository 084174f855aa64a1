import { basename } from 'node:path/posix';
import type { Disk } from '../../disk/disk.js';
import { Cursor, unlessDamaged } from './cursor.js';

// The refs of a repository that keeps them in tables. Git's technical/reftable document gives the format.

const MAX_TABLE_BYTES = 32_000_000;
const REF_BLOCK = 'r';
const RECORD = { deleted: 0, id: 1, tag: 2, symbolic: 3 };

function addRefs(table: Buffer, hashBytes: number, refs: Map<string, string>): void {
  const cursor = new Cursor(table, table.readUInt8(4) === 1 ? 24 : 28);
  // The first block includes the file's header.
  for (let start = 0; cursor.take(1).toString() === REF_BLOCK; start = cursor.at) {
    const end = start + cursor.take(3).readUIntBE(0, 3);
    const recordsEnd = end - 2 - 3 * table.readUInt16BE(end - 2);
    if (recordsEnd < cursor.at) return;
    for (let name: Buffer = Buffer.alloc(0); cursor.at < recordsEnd;) {
      const shared = name.subarray(0, cursor.shortNumber());
      const lengthAndType = cursor.shortNumber();
      const type = lengthAndType & 7;
      name = Buffer.concat([shared, cursor.take(lengthAndType >> 3)]);
      cursor.skipNumber();
      if (type === RECORD.deleted) refs.delete(name.toString());
      else if (type === RECORD.symbolic)
        refs.set(name.toString(), `ref: ${cursor.take(cursor.shortNumber()).toString()}`);
      else refs.set(name.toString(), cursor.take(hashBytes).toString('hex'));
      if (type === RECORD.tag) cursor.take(hashBytes);
    }
    cursor.at = end;
    while (table[cursor.at] === 0) cursor.at++;
  }
}

/** Each ref's value as a ref file would hold it. Undefined if the folder has no tables. */
export function readReftable(gitFolder: string, hashBytes: number, disk: Disk): Map<string, string> | undefined {
  const oldestFirst = disk.text(`${gitFolder}/reftable/tables.list`)?.split('\n').filter(Boolean);
  if (!oldestFirst) return undefined;
  const refs = new Map<string, string>();
  for (const name of oldestFirst) {
    const table = disk.bytes(`${gitFolder}/reftable/${basename(name)}`, MAX_TABLE_BYTES);
    if (table) unlessDamaged(() => addRefs(table, hashBytes, refs));
  }
  return refs;
}
