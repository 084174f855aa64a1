/** Reads through one of git's binary files. Past its end, it throws a RangeError. */
export class Cursor {
  constructor(
    readonly bytes: Buffer,
    public at: number,
  ) {}

  take(length: number): Buffer {
    if (this.at + length > this.bytes.length || length < 0) throw new RangeError('the file is cut short');
    return this.bytes.subarray(this.at, (this.at += length));
  }

  byte(): number {
    return this.take(1).readUInt8();
  }

  number(): number {
    return this.take(4).readUInt32BE();
  }

  /** Seven bits a byte, with one added at each further byte. */
  shortNumber(): number {
    for (let value = -1; ;) {
      const byte = this.byte();
      value = (value + 1) * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  }

  /** Passes over a number whose bytes all have their high bit set, but for the last. */
  skipNumber(): void {
    while (this.byte() >= 128);
  }

  untilZero(): Buffer {
    const text = this.take(this.bytes.indexOf(0, this.at) - this.at);
    this.at++;
    return text;
  }
}

/** Undefined if the bytes that `read` goes through are damaged. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError || (error as NodeJS.ErrnoException).code?.startsWith('Z_')) return undefined;
    throw error;
  }
}
