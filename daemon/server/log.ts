import { closeSync, constants, copyFileSync, existsSync, fstatSync, ftruncateSync, mkdirSync } from 'node:fs';
import { openSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { destination, pino, type DestinationStream, type Logger } from 'pino';
import { printableJson } from '../common/text.js';

const MAX_BYTES = 5_000_000;
const LOOK_MS = 500;
const APPEND = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NONBLOCK;

/** JSON lines, to stdout or to a file of bounded size. A log that cannot be written never stops the guard. */
export function createLog(file?: string): Logger {
  return pino(
    { base: { pid: process.pid }, hooks: { streamWrite: printableJson } },
    file ? new LogFile(file) : destination({ sync: true }).on('error', () => undefined),
  );
}

class LogFile implements DestinationStream {
  private file: number;
  private inode = 0;

  constructor(private readonly path: string) {
    this.file = this.open();
    // Makes the log file again if it was deleted, even while the daemon is idle.
    setInterval(() => existsSync(path) || this.write(''), LOOK_MS).unref();
  }

  write(line: string): void {
    try {
      if (this.sizeOnceOpen() + Buffer.byteLength(line) > MAX_BYTES) this.rotate();
      writeSync(this.file, line);
    } catch {
      // On a full disk the line is lost.
    }
  }

  private open(): number {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const file = openSync(this.path, APPEND, 0o600);
    this.inode = fstatSync(file).ino;
    return file;
  }

  /** Opens the path again if the file has gone from it. */
  private sizeOnceOpen(): number {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (stats?.ino === this.inode) return stats.size;
    const old = this.file;
    this.file = this.open();
    closeSync(old);
    return fstatSync(this.file).size;
  }

  /** Emptied in place and not renamed, so that `tail -f` carries on. */
  private rotate(): void {
    try {
      copyFileSync(this.path, `${this.path}.1`);
    } finally {
      ftruncateSync(this.file);
    }
  }
}
