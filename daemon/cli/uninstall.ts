import type { Command } from 'commander';
import type { Options } from './install/flows.js';

export function register(program: Command): void {
  program
    .command('uninstall')
    .description('remove the Hermes plugin and the service, and keep all data')
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--dry-run', 'print the steps and change nothing')
    .action(async (options: Options) => (await import('./install/flows.js')).uninstall(options));
}
