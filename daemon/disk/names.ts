import { isUtf8 } from 'node:buffer';

// A file's name is bytes. Where those are not UTF-8, each high byte is held as a lone surrogate, as Python does.

const FIRST_ESCAPE = 0xdc00;
const ESCAPED = /([\uDC80-\uDCFF])/u;

export function nameOfBytes(bytes: Buffer): string {
  return isUtf8(bytes)
    ? bytes.toString()
    : String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : FIRST_ESCAPE + byte)));
}

/** A path as the functions of `node:fs` must be given it. */
export function onDisk(path: string): string | Buffer {
  if (!ESCAPED.test(path)) return path;
  const parts = path.split(ESCAPED);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - FIRST_ESCAPE) : Buffer.from(part))),
  );
}
