import { basename } from 'node:path';
import { callText, MEMORY_TARGETS, type MemoryTarget } from '../../engine/call.js';
import type { GuardedHome } from '../../state/layout.js';
import { entriesOf, MAX_MEMORY_BYTES } from '../../state/memory/entries.js';
import type { GuardInput } from '../input.js';
import { operationsOf, type Operation } from './operations.js';
import { EFFECTS, permitted, type Context, type MemoryEffect } from './policy.js';

/** What a call would do to one memory file, and which of that is not allowed. */
export interface Assessment {
  home: string;
  target: MemoryTarget;
  context: Context;
  door: 'tool' | 'side' | 'unread';
  operations: Operation[];
  allowed: MemoryEffect[];
  denied: MemoryEffect[];
}

export function assessMemory(input: GuardInput, near: GuardedHome[]): Assessment[] {
  const { call, settings } = input;
  if (!settings.memory_shield.enabled) return [];
  return near.flatMap((home) =>
    MEMORY_TARGETS.flatMap((target) => {
      const access = accessTo(home, target, input);
      if (!access) return [];
      const { context, allowed } = permitted(target, call.caller, settings.memory_shield);
      const attempted = EFFECTS.filter((effect) => access.operations.some((each) => each.effect === effect));
      const denied = attempted.filter((effect) => !allowed.includes(effect));
      return [{ home: home.home, target, context, ...access, allowed, denied }];
    }),
  );
}

function accessTo(
  home: GuardedHome,
  target: MemoryTarget,
  input: GuardInput,
): Pick<Assessment, 'door' | 'operations'> | undefined {
  const { effects, deep } = input.analysis;
  const file = home.memoryFiles[target];
  const action = input.call.actions.find((each) => each.kind === 'memory');
  if (action?.target === target) {
    const stored = entriesOf(effects.disk.text(file, MAX_MEMORY_BYTES) ?? '');
    return { door: 'tool', operations: operationsOf(action.edits, stored) };
  }
  const operations = EFFECTS.map((effect) => ({ effect }));
  if (effects.reaching(file).length || effects.mayHit(file)) return { door: 'side', operations };
  return deep.limit && namesMemory(input, home, file) ? { door: 'unread', operations } : undefined;
}

/** What could not be read is refused only if it names the memory. */
function namesMemory({ call, hosts }: GuardInput, { home }: GuardedHome, file: string): boolean {
  const plain = callText(call.actions)
    .replace(/["'\\]/g, '')
    .toLowerCase();
  const names = [...hosts.flatMap(({ homeNames = [] }) => homeNames), home, basename(file)];
  return names.some((name) => plain.includes(name.toLowerCase()));
}
