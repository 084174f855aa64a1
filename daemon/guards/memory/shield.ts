import { basename, dirname } from 'node:path';
import { isWithin } from '../../disk/paths.js';
import { callText, MEMORY_TARGETS, type MemoryTarget } from '../../engine/call.js';
import type { FileEffect } from '../../engine/effects.js';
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
  /**
   * How the call gets at the file. `side` is a change aimed at the file itself, and `above` one to a folder that holds
   * it.
   */
  door: 'tool' | 'side' | 'above' | 'unread';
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
  const { disk } = effects;
  const changes = effects.reaching(file);
  const isAimed = ({ real, source }: FileEffect): boolean =>
    source !== undefined || isWithin(real, disk.real(dirname(file)));
  if (changes.some(isAimed) || effects.mayHit(file)) return { door: 'side', operations };
  // A change that starts further up, as by `find ~`, matters only if it would take or rewrite a file that is there.
  if (changes.some(({ kind }) => kind !== 'attributes') && disk.exists(file)) return { door: 'above', operations };
  return deep.limit && namesMemory(input, home, file) ? { door: 'unread', operations } : undefined;
}

/** What could not be read is refused only if it names the memory, or the whole home. */
function namesMemory({ call, hosts }: GuardInput, { home }: GuardedHome, file: string): boolean {
  const plain = callText(call.actions)
    .replace(/["'\\{}]/g, '')
    .toLowerCase();
  const [name, folder] = [basename(file).toLowerCase(), basename(dirname(file))];
  const homes = [...hosts.flatMap(({ homeNames = [] }) => homeNames), home.toLowerCase()];
  const afterHome = homes.flatMap((each) => plain.split(each).slice(1));
  const isElsewhere = (rest: string): boolean => /^\/?[\w.-]/.test(rest) && !rest.startsWith(`/${folder.slice(0, 3)}`);
  if (!afterHome.every(isElsewhere) || plain.includes(`${folder}/${name}`)) return true;
  // Projects and other agents have files of that name too, so it counts only in Hermes, and with no known folder.
  const isBare = (word: string): boolean => word === name || (word.startsWith('$') && word.endsWith(`/${name}`));
  return !call.caller.onlyReadsScar && plain.split(/[\s;|&<>(),=]/).some(isBare);
}
