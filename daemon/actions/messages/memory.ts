import { preview } from '../../common/redact.js';
import type { Call, MemoryAction } from '../../engine/call.js';
import type { Strength } from '../../guards/finding.js';
import { excerptOf } from '../../guards/memory/findings.js';
import type { Context } from '../../guards/memory/policy.js';
import type { Assessment } from '../../guards/memory/shield.js';
import { EXCERPT, LABELS } from '../../state/memory/entries.js';

// What the memory shield says about an edit that it does not allow.

const WHERE: Record<Context, string> = {
  direct: '',
  review: ' [background review]',
  shared: ' [shared chat]',
  stranger: ' [sender not known to be the owner]',
  scheduled: ' [scheduled job]',
};

const DOORS: Record<Assessment['door'], string> = {
  tool: '',
  side: ' [direct file edit]',
  above: ' [direct file edit]',
  unread: ' [call too long or complex to read]',
};

const HOW_TO_PATCH =
  'Use patch, with only the wrong words in old_text and only the words that take their place in content';

/** `message` is for the model if the edit is blocked, and for the card if it is asked about. */
export function violationsInWords(
  violations: [Assessment, ...Assessment[]],
  strength: Strength,
  call: Call,
): { reason: string; message: string } {
  const [first] = violations;
  const stores = violations.map(({ target }) => `the ${LABELS[target]}`).join(' and ');
  const effects = first.denied.map((effect) => `'${effect}'`).join('/');
  const what = `${effects} in ${stores}${DOORS[first.door]}${WHERE[first.context]}`;
  const reason = `the memory shield does not allow ${what}.`;
  if (strength === 'block')
    return { reason, message: `memory-shield: ${what} is not allowed, and the call did not run. ${hint(first, call)}` };
  const lost = first.operations.flatMap((operation) => operation.lost ?? []).join(' | ');
  const detail = lost ? `This would go: ${preview(lost, EXCERPT)}` : excerptOf(call);
  return { reason, message: `memory-shield: allow ${what}? ${detail}` };
}

/** The verb by which this host edits a memory entry. If the host does not say, the agent's own verb shows it. */
function editVerbOf({ actions }: Call): MemoryAction['editVerb'] {
  const action = actions.find((each) => each.kind === 'memory');
  const used = (['patch', 'replace'] as const).find((verb) => action?.edits.some((edit) => edit.verb === verb));
  return action?.editVerb ?? used;
}

function hint({ home, door, context, allowed, operations, target }: Assessment, call: Call): string {
  if (door === 'unread') return 'Split it into smaller calls, or leave the memory files out of it.';
  if (door === 'side') return 'Change memory with the memory tool, never through its files.';
  if (door === 'above') return `It would reach the memory files in ${home}. Leave that folder out of it.`;
  if (context === 'review') return 'Leave the owner profile as it is.';
  if (!allowed.length) return 'Write nothing to memory here; raise it with the owner directly.';
  if (!allowed.includes('replace')) {
    const elsewhere = context === 'direct' ? '' : " Facts can be changed only in the owner's direct chat.";
    return `Add a new${target === 'user' ? ', dated' : ''} entry with the correction instead.${elsewhere}`;
  }
  const { disguise, lost = '' } = operations.find(({ effect }) => effect === 'remove') ?? {};
  const verb = editVerbOf(call);
  if (disguise === 'unknown') return `An unknown operation counts as deleting. Use add or ${verb ?? 'an edit'}.`;
  if (disguise === 'lossy') {
    const dropped = `would also drop: "${preview(lost, EXCERPT)}"`;
    if (verb === 'patch') return `This edit ${dropped} ${HOW_TO_PATCH}.`;
    return `A replace overwrites the whole entry, so this one ${dropped} Send the whole entry again, with the correction made and its other sentences kept.`;
  }
  const correct = verb === 'patch' ? HOW_TO_PATCH : 'Replace the entry with the correct text';
  return `Do not delete entries; a placeholder counts as deleting. ${correct}, or ask the owner to type /memory-shield forget <text>.`;
}
