import { constants, inflateSync } from 'node:zlib';
import { lazily } from '../../common/memo.js';
import type { Disk } from '../../disk/disk.js';
import { nameOfBytes } from '../../disk/names.js';
import { supervisor } from '../../disk/supervisor.js';
import { Cursor, unlessDamaged } from './cursor.js';

// Commits, trees and small files, loose or packed. gitformat-pack(5) gives the format.

const MAX_OBJECT_BYTES = 8_000_000;
const MAX_DELTAS = 250;
/** Enough for the header of a packed object, and for what packing can add to a small one. */
const HEADER_BYTES = 200;
const COUNTS_AT = 8;
const IDS_AT = COUNTS_AT + 256 * 4;
const IS_LARGE_OFFSET = 2 ** 31;
const DELTA = { byOffset: 6, byId: 7 };

function inflate(bytes: Buffer): Buffer {
  const plain = inflateSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_OBJECT_BYTES });
  supervisor?.beforeWork?.(plain.length);
  return plain;
}

/** A delta is a list of ranges to copy from its base, and of bytes to insert. */
function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const cursor = new Cursor(delta, 0);
  cursor.skipNumber();
  cursor.skipNumber();
  const parts: Buffer[] = [];
  for (let length = 0; cursor.at < delta.length; length += parts.at(-1)?.length ?? 0) {
    if (length > MAX_OBJECT_BYTES) throw new RangeError('the object is too large');
    const command = cursor.byte();
    // Each bit says whether one byte of the number is given.
    const numberBy = (bits: number[]): number =>
      bits.reduce((sum, bit, place) => (command & bit ? sum + cursor.byte() * 256 ** place : sum), 0);
    if (command < 128) parts.push(cursor.take(command));
    else parts.push(new Cursor(base, numberBy([1, 2, 4, 8])).take(numberBy([16, 32, 64]) || 0x10000));
  }
  return Buffer.concat(parts);
}

export class Objects {
  private readonly packs = lazily(() =>
    this.disk.children(`${this.folder}/pack`).flatMap((path) => (path.endsWith('.idx') ? path.slice(0, -4) : [])),
  );
  private readonly trees = new Map<string, Map<string, string> | undefined>();

  constructor(
    private readonly folder: string,
    private readonly hashBytes: number,
    private readonly disk: Disk,
  ) {}

  /** Undefined if it is not in this repository, or is damaged or large. */
  read(id: string): Buffer | undefined {
    return unlessDamaged(() => this.find(id, 0));
  }

  /** The id of each name in a tree. */
  tree(id: string): Map<string, string> | undefined {
    if (!this.trees.has(id)) {
      const bytes = this.read(id);
      this.trees.set(id, bytes && unlessDamaged(() => this.namesIn(new Cursor(bytes, 0))));
    }
    return this.trees.get(id);
  }

  private namesIn(cursor: Cursor): Map<string, string> {
    const names = new Map<string, string>();
    while (cursor.at < cursor.bytes.length) {
      const modeAndName = cursor.untilZero();
      names.set(
        nameOfBytes(modeAndName.subarray(modeAndName.indexOf(' ') + 1)),
        cursor.take(this.hashBytes).toString('hex'),
      );
    }
    return names;
  }

  private find(id: string, deltas: number): Buffer | undefined {
    const loose = this.disk.bytes(`${this.folder}/${id.slice(0, 2)}/${id.slice(2)}`, MAX_OBJECT_BYTES);
    if (loose) {
      const withHeader = inflate(loose);
      return withHeader.subarray(withHeader.indexOf(0) + 1);
    }
    for (const pack of this.packs()) {
      const offset = this.offsetIn(`${pack}.idx`, Buffer.from(id, 'hex'));
      if (offset !== undefined) return this.unpack(`${pack}.pack`, offset, deltas);
    }
    return undefined;
  }

  /** An index counts the ids up to each first byte, and then lists the ids, their checksums and their offsets. */
  private offsetIn(index: string, id: Buffer): number | undefined {
    const numberAt = (position: number): number => this.disk.part(index, position, 4).readUInt32BE();
    const countUpTo = (byte: number): number => (byte < 0 ? 0 : numberAt(COUNTS_AT + 4 * byte));
    const total = countUpTo(255);
    const offsetsAt = IDS_AT + total * (this.hashBytes + 4);
    for (let [low, high] = [countUpTo(id.readUInt8() - 1), countUpTo(id.readUInt8())]; low < high;) {
      const middle = Math.floor((low + high) / 2);
      const order = id.compare(this.disk.part(index, IDS_AT + middle * this.hashBytes, this.hashBytes));
      if (order < 0) high = middle;
      else if (order > 0) low = middle + 1;
      else {
        const offset = numberAt(offsetsAt + 4 * middle);
        if (offset < IS_LARGE_OFFSET) return offset;
        return Number(
          this.disk.part(index, offsetsAt + 4 * total + 8 * (offset - IS_LARGE_OFFSET), 8).readBigUInt64BE(),
        );
      }
    }
    return undefined;
  }

  private unpack(pack: string, offset: number, deltas: number): Buffer | undefined {
    const header = new Cursor(this.disk.part(pack, offset, HEADER_BYTES), 0);
    let byte = header.byte();
    const type = (byte >> 4) & 7;
    let size = byte & 15;
    for (let scale = 16; byte >= 128; scale *= 128) {
      byte = header.byte();
      size += (byte & 127) * scale;
    }
    if (size > MAX_OBJECT_BYTES || deltas > MAX_DELTAS) return undefined;

    const content = (): Buffer => {
      const plain = inflate(this.disk.part(pack, offset + header.at, 2 * size + HEADER_BYTES));
      return new Cursor(plain, 0).take(size);
    };
    if (type !== DELTA.byOffset && type !== DELTA.byId) return content();
    const base =
      type === DELTA.byOffset
        ? this.unpack(pack, offset - header.shortNumber(), deltas + 1)
        : this.find(header.take(this.hashBytes).toString('hex'), deltas + 1);
    return base && applyDelta(base, content());
  }
}
