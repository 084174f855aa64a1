import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DateTime } from 'luxon';
import { writeDurably } from '../../common/files.js';
import { inZone } from '../../common/time.js';
import type { MemoryTarget } from '../../engine/call.js';

export interface Snapshot {
  /** The file's name without `.md`. Unlike a position, it never shifts. */
  id: string;
  target: MemoryTarget;
  /** The person's wall clock, with no zone of its own. */
  time: DateTime;
  bytes: number;
}

export interface Retention {
  limit: number;
  utcOffset?: number;
}

const TIME_FORMAT = 'yyyyMMdd-HHmmss-SSS';
const DAILY_COPIES_DAYS = 14;

/** The one owner of the snapshots folder. */
export class Snapshots {
  constructor(private readonly folder: string) {}

  /** Newest first, both targets mixed. */
  list(): Snapshot[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).sort().reverse() : [];
    return names.flatMap((name) => {
      const [, id = '', written = '', target] = /^((.+)-(user|memory))\.md$/.exec(name) ?? [];
      const time = DateTime.fromFormat(written, TIME_FORMAT, { zone: 'utc' });
      return time.isValid ? [{ id, target: target as MemoryTarget, time, bytes: statSync(this.pathOf(id)).size }] : [];
    });
  }

  read({ id }: Snapshot): Buffer {
    return readFileSync(this.pathOf(id));
  }

  /** Saves a copy, unless it equals the target's newest. */
  save(target: MemoryTarget, bytes: Buffer, { limit, utcOffset }: Retention): void {
    const all = this.list();
    const newest = all.find((snapshot) => snapshot.target === target);
    if (newest && this.read(newest).equals(bytes)) return;
    const now = inZone(utcOffset).setZone('utc', { keepLocalTime: true });
    // Names are the order, so they must go forward even when the clock goes back.
    const time = all[0] && all[0].time >= now ? all[0].time.plus(1) : now;
    writeDurably(this.pathOf(`${time.toFormat(TIME_FORMAT)}-${target}`), bytes);
    if (limit > 0) this.prune(target, limit, now);
  }

  /** Beyond the limit, each recent day keeps its first copy: the state before that day's edits. */
  private prune(target: MemoryTarget, limit: number, now: DateTime): void {
    const own = this.list().filter((snapshot) => snapshot.target === target);
    const since = now.startOf('day').minus({ days: DAILY_COPIES_DAYS });
    for (const [index, { id, time }] of own.entries()) {
      const firstOfDay = !own[index + 1]?.time.hasSame(time, 'day');
      if (index >= limit && !(firstOfDay && time >= since)) rmSync(this.pathOf(id));
    }
  }

  private pathOf(id: string): string {
    return join(this.folder, `${id}.md`);
  }
}
