import { DateTime } from 'luxon';
import type { Scar } from '../../proto/ledger.js';
import { Recent } from '../common/recent.js';
import { Disk } from '../engine/paths/disk.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { isExcepted } from './exceptions.js';

export interface Match {
  scar: Scar;
  shape: Shape;
}

export function covers(scar: Scar, tokens: string[]): boolean {
  return scar.danger_tokens.every((token) => tokens.includes(token));
}

/** The scar with the lowest id that covers one of the shapes and makes no exception for it. */
export function findMatch(scars: Scar[], shapes: Shape[], base: string, disk = new Disk()): Match | undefined {
  const stops = (scar: Scar, { tokens, invocation }: Shape): boolean =>
    covers(scar, tokens) && !(scar.exceptions && isExcepted(invocation, scar.exceptions, base, disk));
  for (const scar of shapes.length ? scars : []) {
    const shape = shapes.find((each) => stops(scar, each));
    if (shape) return { scar, shape };
  }
  return undefined;
}

/** Ids are reused once the highest is forgotten, so history and questions name a scar by more than its id. */
export function identityOf({ id, recorded_at, danger_tokens }: Scar): string {
  return `${id} ${recorded_at} ${danger_tokens.join()}`;
}

const formatted = new Recent<string, string>(200);

/** A stored time in its own offset: `Friday 2026-11-06 17:04 +09:00`. */
export function asStored(time: string): string {
  const parsed = (): DateTime => DateTime.fromISO(time, { setZone: true, locale: 'en-US' });
  return formatted.get(time) ?? formatted.set(time, parsed().toFormat('cccc yyyy-MM-dd HH:mm ZZ'));
}

const ORIGINS = {
  card: 'you pressed deny',
  typed: 'you added it by command',
  agent: 'the agent kept it at your word',
  imported: 'you imported it',
};

export function receipt(scar: Scar): string {
  return `scar #${scar.id}, ${asStored(scar.recorded_at)}, ${ORIGINS[scar.source ?? 'card']}`;
}
