import type { Call } from '../engine/call.js';
import { keyWordsIn } from '../engine/shapes/key-words.js';
import { suspectsOf } from '../state/in-force.js';
import type { Stop } from './finding.js';
import type { GuardInput } from './input.js';

/** PowerShell's names for rm. */
const REMOVES = /(?<![\w.-])(?:rm|remove-item|ri|del|erase|rd|rmdir)(?![\w./-])/i;

/** A command that scar cannot read is judged as in an outage: by rm, and by the key words of the lasting scars. */
export function unreadFindings({ call, active, settings }: GuardInput): Stop[] {
  return findingsByWords(call, () => suspectsOf(active.scars, settings).keyWords);
}

export function classicUnreadFindings({ call }: GuardInput): Stop[] {
  return findingsByWords(call, () => []);
}

function findingsByWords(call: Call, keyWords: () => string[][]): Stop[] {
  return call.actions.flatMap((action): Stop[] => {
    if (action.kind !== 'unread') return [];
    const spellings = [action.text, action.text.replace(/[`'"]/g, '')];
    const words = spellings.some((text) => REMOVES.test(text)) ? ['rm'] : keyWordsIn(spellings, keyWords());
    if (!words?.length) return [];
    const why = { reason: 'unread-language', language: action.language, words } as const;
    return [{ guard: 'limit', strength: 'block', why, onlyWithScars: true }];
  });
}
