import { Options } from '../../../programs/options.js';
import type { Handler } from '../frame.js';

/** A program that deletes as rm does is recorded as rm with these flags, so the same scars stop it. */
function like(...flags: string[]): Handler {
  return (args, frame, program) => {
    const options = new Options(args, { valued: '--impl --tmp --max-retries' });
    if (!options.operands.length || options.has('-h --help --version --dry-run')) return undefined;
    return frame.follow(program, 'effect', (inner) => inner.run(['rm', ...flags, '--', ...options.operands]));
  };
}

export const REMOVERS = new Map<string, Handler>([
  ['rimraf', like('-rf')],
  ['del-cli', like('-rf')],
  ['unlink', like()],
]);
