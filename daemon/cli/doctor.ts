import type { Command } from 'commander';
import { passed } from '../hosts/checks.js';
import { EXIT } from './exit.js';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check the whole installation, and give the fix for each fault')
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--json', 'print the checks as JSON')
    .action(async (options: { home?: string; json?: boolean }) => {
      const { chosenHome } = await import('../hosts/hermes/install/shim.js');
      const { checksElsewhere, profileChecks } = await import('../hosts/hermes/install/checks.js');
      const { report, serviceChecks, statusAsker } = await import('./install/checks.js');
      const home = chosenHome(options.home);
      const service = await serviceChecks(home);
      const statusOf = statusAsker(service);
      const checks = [...service, ...(await profileChecks(home, statusOf)), ...(await checksElsewhere(home, statusOf))];
      console.log(options.json ? JSON.stringify({ ok: passed(checks), checks }, null, 2) : report(checks));
      if (!passed(checks)) process.exitCode = EXIT.found;
    });
}
