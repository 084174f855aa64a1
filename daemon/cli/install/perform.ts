import { firstLine, type Step } from '../../hosts/steps.js';
import { CliError } from '../exit.js';

export async function perform(steps: Step[], dryRun = false): Promise<void> {
  for (const step of steps) {
    console.log(`${dryRun ? 'Would' : '-'} ${step.says}`);
    try {
      if (!dryRun) await step.run();
    } catch (error) {
      throw error instanceof CliError ? error : new CliError(`Cannot ${step.says}: ${firstLine(error)}`);
    }
  }
}
