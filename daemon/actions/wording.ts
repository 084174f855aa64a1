import type { Scar } from '../../proto/ledger.js';
import { oneLine } from '../common/text.js';
import { inZone, toMinute } from '../common/time.js';
import { describe, type Pattern } from '../engine/shapes/pattern.js';
import { asStored, receipt } from '../state/scars/receipt.js';
import type { Asking } from './asking.js';

// Phrases that several replies share.

export function shapeInWords({ settings }: Asking, pattern: Pattern): string {
  return describe(pattern, settings.families);
}

/** What keeps a scar from being absolute, to follow a sentence about it. */
export function caveatsOf({ exceptions, expires_at }: Scar): string {
  const places = exceptions ? `, except in ${exceptions.map(oneLine).join(', ')}` : '';
  return places + (expires_at ? `, until ${asStored(expires_at)}` : '');
}

/** A ledger row as results carry it. */
export function withReceipt(scar: Scar & { note?: object }): Scar & { receipt: string } {
  const row = { ...scar, receipt: receipt(scar) };
  delete row.note;
  return row;
}

/** A Unix time on the asker's clock. */
export function localTime({ utcOffset }: Asking, seconds: number): string {
  return toMinute(inZone(utcOffset, seconds * 1000));
}
