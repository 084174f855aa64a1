import type { Command } from 'commander';
import { passed } from '../hosts/checks.js';
import { EXIT } from './exit.js';
import { hostOption } from './host-option.js';
import { report } from './install/checks.js';
import type { SetupOptions } from './install/choice.js';
import { diagnose } from './install/diagnose.js';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check the whole installation, and give the fix for each fault')
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--json', 'print the checks as JSON')
    .action(async (options: SetupOptions & { json?: boolean }) => {
      const checks = await diagnose(options);
      console.log(options.json ? JSON.stringify({ ok: passed(checks), checks }, null, 2) : report(checks));
      if (!passed(checks)) process.exitCode = EXIT.found;
    });
}
