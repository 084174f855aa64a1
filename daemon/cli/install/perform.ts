import { distinctBy } from '../../common/lists.js';
import { printable } from '../../common/text.js';
import { firstLine, type SetupStep } from '../../hosts/steps.js';
import { CliError } from '../exit.js';
import type { SetupOptions } from './choice.js';

/** Several hosts may plan the same step. */
export async function perform(steps: SetupStep[], { dryRun, verbose }: SetupOptions): Promise<void> {
  for (const step of distinctBy(steps, ({ says }) => says)) {
    if (dryRun || verbose || step.isNotable)
      console.log(printable(`${dryRun ? 'Would' : verbose ? '-' : 'scar will'} ${step.says}`));
    try {
      if (!dryRun) await step.run();
    } catch (error) {
      throw error instanceof CliError ? error : new CliError(`Cannot ${step.says}: ${firstLine(error)}`);
    }
  }
}
