import type { Settings } from '../../../proto/settings.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { isScarFinding, type Finding, type Liftable, type Stop } from '../../guards/finding.js';
import { nameOf } from '../../state/scars/receipt.js';
import { keysInWords } from './for-model.js';
import { blockNotice, stopNotice } from './for-person.js';

// Some hosts show the person the whole result of a blocked call. That result is then the person's lines, with the
// opening that the model knows, and the model's own message goes beside it.

export function blockForBoth(
  settings: Settings,
  caller: Caller,
  worst: Liftable,
  findings: Finding[],
  code: string,
): string {
  const opening = `BLOCKED by ${isScarFinding(worst) ? nameOf(worst.scar) : 'scar'}:`;
  return [blockNotice(settings, caller, worst, findings, code, opening), ...keysInWords(worst)].join('\n');
}

export function stopForBoth(call: Call, stop: Stop, preview: string): string {
  return stopNotice(call, stop, preview).replace(/^scar blocked/, 'BLOCKED by scar:');
}
