import { closeSync, constants, existsSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { causeOf, readBytes, requireRegularFile, writeDurably } from './files.js';

const MAX_BYTES = 32_000_000;
/** Without O_NONBLOCK, opening a pipe or a device may wait for ever. */
const APPEND = constants.O_RDWR | constants.O_CREAT | constants.O_APPEND | constants.O_NONBLOCK;

/** A file that cannot be used. The message names the file and the cause, and holds nothing that is in the file. */
export class UnusableFile extends Error {}

/** A log with one JSON object a line. A line that does not parse is skipped, never fatal. */
export class JsonLines<Row> {
  constructor(
    readonly path: string,
    private readonly row: z.ZodType<Row>,
  ) {}

  lines(): string[] {
    return new TextDecoder()
      .decode(this.naming('read', () => readBytes(this.path, MAX_BYTES)))
      .split(/\r?\n/)
      .filter((line) => line.trim());
  }

  rows(): Row[] {
    return this.lines().flatMap((line) => {
      try {
        return [this.row.parse(JSON.parse(line))];
      } catch {
        return [];
      }
    });
  }

  /** Returns the file's new size. */
  append(line: string): number {
    return this.naming('written', () => this.appendLine(line));
  }

  private naming<T>(verb: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw new UnusableFile(`${this.path} cannot be ${verb}: ${causeOf(error)}`, { cause: error });
    }
  }

  private appendLine(line: string): number {
    if (!existsSync(this.path)) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const file = openSync(this.path, APPEND, 0o600);
    try {
      const stats = fstatSync(file);
      requireRegularFile(stats);
      // A line torn by a crash or an editor must not swallow the next one.
      const last = Buffer.from('\n');
      readSync(file, last, 0, 1, Math.max(0, stats.size - 1));
      const text = `${last.toString() === '\n' ? '' : '\n'}${line}\n`;
      writeFileSync(file, text);
      return stats.size + Buffer.byteLength(text);
    } finally {
      closeSync(file);
    }
  }

  replace(lines: string[]): void {
    writeDurably(this.path, lines.map((line) => `${line}\n`).join(''));
  }
}
