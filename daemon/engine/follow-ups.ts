// Text that continues or replaces an earlier one. What the earlier text ran by itself is not this call's doing.
import { UNKNOWN } from '../common/unknown.js';
import type { CodeAction, ScriptAction } from './call.js';
import type { Invocation, Reading } from './invocation.js';
import { read, type Start } from './shell/read.js';

const workOf = ({ program, args, cwd, stdin }: Invocation): string => JSON.stringify([program, args, cwd, stdin]);

/** Takes the old items out of a list. Each cancels only one equal item, so that doing a thing again still counts. */
function without<T>(items: T[], old: T[], keyOf: (item: T) => string): T[] {
  const left = new Map<string, number>();
  for (const key of old.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count <= 0;
  });
}

/** Code is read by itself, and once more after the code that its interpreter has already run. */
export function readContinuedCode({ language, text, earlier }: CodeAction, start: Start): Reading {
  const alone = read(text, language, start);
  if (!earlier) return alone;
  const before = read(earlier, language, start);
  const both = read(`${earlier}\n${text}`, language, start);
  const linesBefore = earlier.split('\n').length;
  const added = without(both.invocations, [...before.invocations, ...alone.invocations], workOf).map((invocation) => ({
    ...invocation,
    line: invocation.file ? invocation.line : Math.max(1, invocation.line - linesBefore),
    // The earlier code may have failed halfway, or its interpreter may have ended since.
    doubtful: true,
  }));
  const writes = without(both.writes, [...before.writes, ...alone.writes], (write) => JSON.stringify(write));
  return {
    invocations: [...alone.invocations, ...added],
    writes: [...alone.writes, ...writes],
    limit: alone.limit ?? both.limit,
  };
}

export function readScheduledScript({ path, language, text, before, cwd }: ScriptAction, outer: Start): Reading {
  if (text.trim() === UNKNOWN) {
    return { invocations: [], writes: [], limit: 'unknown-scheduled-text' };
  }
  const start = { ...outer, cwd, remote: false };
  const { invocations, limit } = read(text, language, start);
  const fresh = without(invocations, before ? read(before, language, start).invocations : [], workOf);
  const later = fresh.map((each): Invocation => ({ ...each, file: each.file ?? path, when: 'later' }));
  return { invocations: later, writes: [], limit };
}
