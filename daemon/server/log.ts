import { copyFileSync, fstatSync, ftruncateSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { destination, pino, type DestinationStream, type Logger } from 'pino';

const MAX_BYTES = 5_000_000;

/** JSON lines, to stdout or to a file of bounded size. A log that cannot be written never stops the guard. */
export function createLog(file?: string): Logger {
  return pino(
    { base: { pid: process.pid } },
    file ? boundedFile(file) : destination({ sync: true }).on('error', () => undefined),
  );
}

function boundedFile(path: string): DestinationStream {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, 'a', 0o600);
  let size = fstatSync(file).size;
  // Emptied in place and not renamed, so that `tail -f` carries on.
  const rotate = (): void => {
    try {
      copyFileSync(path, `${path}.1`);
    } finally {
      ftruncateSync(file);
      size = 0;
    }
  };
  return {
    write(line) {
      try {
        if (size + line.length > MAX_BYTES) rotate();
        size += writeSync(file, line);
      } catch {
        // A full disk costs the line.
      }
    },
  };
}
