import { printable } from '../common/text.js';

export const EXIT = {
  ok: 0,
  /** `check` found a block, or `status` or `doctor` found a fault. */
  found: 1,
  /** Bad usage, or a request that was turned down. */
  refused: 2,
  unreachable: 3,
} as const;

/** Ends the program with one line on stderr. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.refused,
  ) {
    super(message);
  }
}

export function reportFailure(error: Error): void {
  console.error(printable(`scar: ${error.message}`));
  process.exitCode = error instanceof CliError ? error.exitCode : EXIT.refused;
}
