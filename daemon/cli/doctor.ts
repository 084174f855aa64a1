import type { Command } from 'commander';
import { EXIT } from './exit.js';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check the whole installation, and give the fix for each fault')
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--json', 'print the checks as JSON')
    .action(async (options: { home?: string; json?: boolean }) => {
      const { chosenHome } = await import('./install/shim.js');
      const { passed, report, runChecks } = await import('./install/checks.js');
      const checks = await runChecks(chosenHome(options.home));
      console.log(options.json ? JSON.stringify({ ok: passed(checks), checks }, null, 2) : report(checks));
      if (!passed(checks)) process.exitCode = EXIT.found;
    });
}
