import { digestOf } from '../../common/digest.js';
import type { Invocation } from '../invocation.js';
import { SHELLS } from '../shell/programs/shells.js';
import { isWrapper } from '../shell/programs/unwrap.js';

const HARMLESS = new Set(
  ': [ cat cd date echo false find grep head ls popd printf pushd pwd rg set sleep tail test true wc which'.split(' '),
);

/** A digest of what an invocation does, under any wrapper, quoting or order of options. Undefined if it is harmless. */
export function workOf({ program, args }: Invocation): string | undefined {
  const onlyCarries = isWrapper(program) || (SHELLS.has(program) && args.some((word) => /^-[a-bd-z]*c/.test(word)));
  if (HARMLESS.has(program) || onlyCarries) return undefined;
  const operands = args.filter((word) => !word.startsWith('-'));
  return digestOf(JSON.stringify([program, operands.sort()]));
}
