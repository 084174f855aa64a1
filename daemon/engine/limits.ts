import { createContext, Script } from 'node:vm';

export const MAX_CHARACTERS = 200_000;
export const MAX_SHELLS = 8;
export const MAX_WRAPPERS = 8;
export const DEADLINE_MS = 1000;

/** All that expansion may build, in characters. Each word and command is charged for its upkeep too. */
const MAX_EXPANDED = 6_000_000;

/** Shorter text parses in a few milliseconds whatever it holds. */
const WATCHED_FROM = 2000;

/** Looking at the clock costs more than expanding a word. */
const SPENDS_A_LOOK = 16;

export class PastLimit extends Error {}

export function isTooLong(text: string): boolean {
  if (text.length <= MAX_CHARACTERS) return false;
  if (text.length > 2 * MAX_CHARACTERS) return true;
  return text.replace(/[\uD800-\uDBFF](?=[\uDC00-\uDFFF])/g, '').length > MAX_CHARACTERS;
}

const TOO_SLOW = `takes more than ${DEADLINE_MS} ms to read`;
const sandbox = createContext();
const runWork = new Script('work()');

/** The time and memory that one call may take. */
export class Budget {
  private left = MAX_EXPANDED;
  private spends = 0;
  private watched = false;
  private readonly deadline = performance.now() + DEADLINE_MS;

  readonly spend = (characters: number): void => {
    this.left -= characters;
    if (this.left < 0) throw new PastLimit(`expands to more than ${MAX_EXPANDED.toLocaleString('en')} characters`);
    if (this.spends++ % SPENDS_A_LOOK === 0 && performance.now() > this.deadline) throw new PastLimit(TOO_SLOW);
  };

  /** Parsers never call `spend`, so work on long text runs under a watchdog. */
  watch<T>(characters: number, work: () => T): T {
    this.spend(characters);
    if (this.watched || characters < WATCHED_FROM) return work();
    this.watched = true;
    sandbox.work = work;
    try {
      return runWork.runInContext(sandbox, { timeout: Math.max(1, Math.ceil(this.deadline - performance.now())) }) as T;
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new PastLimit(TOO_SLOW) : error;
    } finally {
      this.watched = false;
      sandbox.work = undefined;
    }
  }
}
