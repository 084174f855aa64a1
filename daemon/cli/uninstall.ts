import type { Command } from 'commander';
import { hostOption } from './host-option.js';
import type { SetupOptions } from './install/choice.js';

export function register(program: Command): void {
  program
    .command('uninstall')
    .description(
      "remove scar's plugin from Hermes or the named hosts, then the service if no host is left, and keep all data",
    )
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--dry-run', 'print the steps and change nothing')
    .action(async (options: SetupOptions) => (await import('./install/flows.js')).uninstall(options));
}
