import { UNKNOWN } from '../../common/unknown.js';
import { isNoValue, onlyEverReads } from './vocabulary.js';

/** A word that is no option, and no option's value for certain. */
export interface Operand {
  text: string;
  /** Its place among the arguments. */
  at: number;
  /** The word follows an option that no table knows, and may be its value. */
  mayBeValue: boolean;
}

/** Whether an option, as it was typed, takes the next word. Undefined if nobody knows. */
export type TakesValue = (option: string) => boolean | undefined;

export type WordTest = (word: string) => boolean;

export function isOption(word: string): boolean {
  return word.length > 1 && word.startsWith('-');
}

export function operandsOf(args: readonly string[], takesValue: TakesValue): Operand[] {
  const operands: Operand[] = [];
  let isValue: boolean | undefined = false;
  let pastDashes = false;
  for (const [at, text] of args.entries()) {
    if (isValue) {
      isValue = false;
    } else if (pastDashes || !isOption(text)) {
      operands.push({ text, at, mayBeValue: isValue === undefined });
      isValue = false;
    } else {
      pastDashes = text === '--';
      isValue = pastDashes || text.includes('=') ? false : takesValue(text);
    }
  }
  return operands;
}

/**
 * The operands that are the wanted subcommands, in some sensible reading of the options. All readings advance
 * together, so the work is linear. `isName` says which other words may stand among them.
 */
export function findSubcommands(operands: Operand[], wanted: WordTest[], isName?: WordTest): Operand[] | undefined {
  if (!wanted.length) return [];
  let readings: Operand[][] = [[]];
  for (const [index, operand] of operands.entries()) {
    const { text, mayBeValue } = operand;
    // In `kubectl --as-group delete get pods` the subcommand is `get`.
    const isSurelyValue = mayBeValue && onlyEverReads(operands[index + 1]?.text ?? '');
    const byLength = new Map<number, Operand[]>();
    for (const found of readings) {
      if (!isSurelyValue && wanted[found.length]?.(text)) byLength.set(found.length + 1, [...found, operand]);
    }
    const complete = byLength.get(wanted.length);
    if (complete) return complete;
    // In `kubectl $OPTIONS delete` the unknown word is not the subcommand, and in `docker --tls run rm`, `run` is.
    const mayBePassed = text === UNKNOWN || (mayBeValue && !isNoValue(text)) || isName?.(text);
    for (const found of mayBePassed ? readings : []) byLength.set(found.length, found);
    readings = [...byLength.values()];
    if (!readings.length) break;
  }
  return undefined;
}
