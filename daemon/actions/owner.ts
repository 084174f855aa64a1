import { Refusal } from '../../proto/outcome.js';
import type { Caller } from '../engine/caller.js';

export function requireOwner({ owner }: Caller, sameFromTerminal: string, prefix = ''): void {
  if (owner) return;
  throw new Refusal(
    'not_owner',
    `${prefix}Only the owner may do that: in the CLI, a direct chat or a trusted chat, and as one of trusted_users once that is set.`,
    `On the computer that runs scar, \`${sameFromTerminal}\` does the same.`,
  );
}

export function requirePerson({ present }: Caller, sameFromTerminal: string): void {
  if (present) return;
  throw new Refusal(
    'unattended',
    'That needs a person, and nobody is present in this session.',
    `A person can run \`${sameFromTerminal}\`.`,
  );
}
