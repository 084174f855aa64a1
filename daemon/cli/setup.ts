import type { Command } from 'commander';
import { hostOption } from './host-option.js';
import type { SetupOptions } from './install/choice.js';

export function register(program: Command): void {
  program
    .command('setup')
    .description("install or upgrade the service, and scar's plugin in each host")
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--dry-run', 'print the steps and change nothing')
    .action(async (options: SetupOptions) => (await import('./install/flows.js')).setup(options));
}
