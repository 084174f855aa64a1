import { existsSync, openSync, readSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isWithin } from '../disk/paths.js';

/** Only Linux has a mount table. Reading it touches none of the mounts. */
const TABLE = '/proc/self/mountinfo';
/** Reading a longer table for each call would cost more than handing the call to a worker. */
const MAX_TABLE_BYTES = 64_000;
const FRESH_MS = 5;
const IN_MEMORY = ['tmpfs', 'devtmpfs'];

/** A disk of one of these types is in this computer, so it answers, and the kernel sees every write to it. */
const LOCAL = [...IN_MEMORY, 'bcachefs', 'btrfs', 'ecryptfs', 'ext2', 'ext3', 'ext4', 'f2fs', 'overlay', 'xfs', 'zfs'];

interface Mount {
  point: string;
  /** The disk that it is on. Subvolumes and bind mounts of one disk share this. */
  device: string;
  type: string;
}

export function mountsIn(table: string): Mount[] {
  const unescaped = (name: string): string =>
    name.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8)));
  return table
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const fields = line.split(' ');
      const [, , device = '', , point = ''] = fields;
      return { point: unescaped(point), device, type: fields[fields.indexOf('-') + 1] ?? '' };
    });
}

/**
 * Where the mounts begin that may keep a thread waiting. The main thread depends on the disks of `/` and of the user's
 * home in any case, so it loses nothing by looking there.
 */
export function foreignPoints(mounts: Mount[], home: string): Set<string> {
  const holding = mounts.filter(({ point }) => isWithin(home, point));
  const own = holding.filter(({ type }) => type !== 'autofs').map(({ device }) => device);
  const foreign = mounts.filter(({ device, type }) => !own.includes(device) && !IN_MEMORY.includes(type));
  return new Set(foreign.filter((mount) => !holding.includes(mount)).map(({ point }) => point));
}

export class MountTable {
  private readonly file = existsSync(TABLE) ? openSync(TABLE, 'r') : undefined;
  private readonly buffer = Buffer.allocUnsafe(MAX_TABLE_BYTES);
  private readonly home = existsSync(homedir()) ? realpathSync(homedir()) : '/';
  private latest = { text: '', isLocal: new Map<string, boolean>(), points: new Set<string>() };
  private readAt = -Infinity;

  get isKnown(): boolean {
    return this.file !== undefined;
  }

  /** Undefined if there is no telling. */
  foreignPoints(): Set<string> | undefined {
    return this.current()?.points;
  }

  /** Where each mount begins, and whether it is local. None if there is no telling. */
  points(): Map<string, boolean> {
    // One look asks several times within a moment.
    return (performance.now() - this.readAt < FRESH_MS ? this.latest : this.current())?.isLocal ?? new Map();
  }

  /** The table is read afresh, since a new mount can be dead from the start. */
  private current(): typeof this.latest | undefined {
    const text = this.read();
    if (text === undefined) return undefined;
    if (text !== this.latest.text) {
      const mounts = mountsIn(text);
      const isLocal = new Map(mounts.map(({ point, type }) => [point, LOCAL.includes(type)]));
      this.latest = { text, isLocal, points: foreignPoints(mounts, this.home) };
    }
    this.readAt = performance.now();
    return this.latest;
  }

  /** Opening the file costs more than reading it, so it stays open. It gives a page at a time. */
  private read(): string | undefined {
    const { file, buffer } = this;
    if (file === undefined) return undefined;
    for (let size = 0; size < buffer.length;) {
      const added = readSync(file, buffer, size, buffer.length - size, size);
      if (!added) return buffer.toString('utf8', 0, size);
      size += added;
    }
    return undefined;
  }
}
