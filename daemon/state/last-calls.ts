import { z } from 'zod';
import { JsonLines } from '../common/json-lines.js';
import { locations } from '../common/locations.js';

const STORED_EVERY_SECONDS = 60;

/** When each host last sent a real tool call, which is the one proof that it runs scar's hook. */
export class LastCalls {
  private readonly file = new JsonLines(locations.lastCalls, z.object({ host: z.string(), ts: z.number() }));
  private times?: Record<string, number>;
  private readonly storedAt = new Map<string, number>();

  /** In Unix seconds, by the host's name. */
  get all(): Record<string, number> {
    return (this.times ??= Object.fromEntries(this.file.rows().map(({ host, ts }) => [host, ts])));
  }

  note(name: string): void {
    const now = (this.all[name] = Date.now() / 1000);
    if (now - (this.storedAt.get(name) ?? 0) < STORED_EVERY_SECONDS) return;
    this.storedAt.set(name, now);
    this.file.replace(Object.entries(this.all).map(([host, ts]) => JSON.stringify({ host, ts })));
  }
}
