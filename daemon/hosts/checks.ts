import { firstLine } from './steps.js';

/** One line of `scar doctor`. */
export interface Check {
  name: string;
  state: 'ok' | 'warn' | 'fail';
  detail: string;
  fix: string | null;
}

/** Undefined when there is nothing to say. */
export type Diagnosis = Omit<Check, 'name'> | undefined;

export const ok = (detail: string): Diagnosis => ({ state: 'ok', detail, fix: null });
export const warn = (detail: string, fix: string): Diagnosis => ({ state: 'warn', detail, fix });
export const fail = (detail: string, fix: string): Diagnosis => ({ state: 'fail', detail, fix });

/** Runs one check. If `look` throws, that is a failure, and the suggested fix is to mend `file`. */
export function check(name: string, look: () => Diagnosis, file?: string): Check[] {
  try {
    const diagnosis = look();
    return diagnosis ? [{ name, ...diagnosis }] : [];
  } catch (error) {
    return [{ name, state: 'fail', detail: firstLine(error), fix: `Repair ${file ?? 'that file'}.` }];
  }
}

export const passed = (checks: Check[]): boolean => checks.every(({ state }) => state !== 'fail');
