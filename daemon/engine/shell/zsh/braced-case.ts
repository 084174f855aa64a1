// In `"$(case x { a) … })"` the parser misses the end of the substitution, and takes its commands for quoted text.
import { replace, type Edit } from './edit.js';

export const BRACED_CASE = /\bcase[ \t]{1,9}\S{1,200}\s{1,9}\{(?=\s)/;
const CLOSING_BRACE = /(?:;[;&|]\s{0,80}\}|\}(?=\s{0,80}\)))/;
const MAX_LENGTH = 4000;

/** Spells it with `in` and `esac`. The substitution starts at `pos`, and the word `case` lies before `end`. */
export function respellBracedCase(pos: number, end: number, text: string): Edit[] {
  const head = BRACED_CASE.exec(text.slice(pos, Math.min(end, pos + MAX_LENGTH)));
  if (!head) return [];
  const body = pos + head.index + head[0].length;
  const closer = CLOSING_BRACE.exec(text.slice(body, body + MAX_LENGTH));
  if (!closer) return [];
  const esac = closer[0].startsWith(';') ? ' esac' : ';; esac';
  return [replace(body - 1, '{', 'in'), replace(body + closer.index + closer[0].length - 1, '}', esac)];
}
