import { WRITE } from '../engine/invocation.js';
import type { Change, Changes } from '../engine/paths/changes.js';
import { isKnown } from '../engine/unknown.js';

/** What a host's settings file would hold after a change, if that is known. */
export function resultOf(
  { invocation, source }: Change,
  now: string | undefined,
  changes: Changes,
): string | undefined {
  const { program, args, stdin, appends } = invocation;
  if (source) {
    const isRewritten = changes.reaching(source).some(({ kind }) => kind === 'write');
    return isRewritten ? undefined : changes.disk.text(source);
  }
  if ((program !== WRITE && program !== 'tee') || !isKnown(stdin)) return undefined;
  if (!appends && !args.includes('-a')) return stdin;
  return now === undefined ? undefined : `${now}\n${stdin}`;
}
