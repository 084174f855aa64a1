import { keyWordsIn } from '../engine/shapes/key-words.js';
import { suspectsOf } from '../state/in-force.js';
import type { Stop } from './finding.js';
import type { GuardInput } from './input.js';

/** PowerShell's names for rm. */
const REMOVES = /(?<![\w.-])(?:rm|remove-item|ri|del|erase|rd|rmdir)(?![\w./-])/i;

/** A command that scar cannot read is judged as in an outage: by rm, and by the key words of the lasting scars. */
export function unreadFindings({ call, active, settings }: GuardInput): Stop[] {
  return call.actions.flatMap((action): Stop[] => {
    if (action.kind !== 'unread') return [];
    const lists = settings.reach === 'deep' ? suspectsOf(active.scars, settings).keyWords : [];
    const spellings = [action.text, action.text.replace(/[`'"]/g, '')];
    const found = spellings.some((text) => REMOVES.test(text)) ? 'rm' : keyWordsIn(spellings, lists)?.join(' ');
    if (!found) return [];
    const reason = `scar cannot read ${action.language}, so no ${found} runs there.`;
    const message = `BLOCKED by scar: ${reason} Use the Bash tool, which scar can read, or ask the person.`;
    return [{ guard: 'limit', strength: 'block', reason, message, onlyWithScars: true }];
  });
}
