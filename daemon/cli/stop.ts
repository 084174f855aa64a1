import type { Command } from 'commander';
import { locations } from '../common/locations.js';
import { background, installedManager, stopDaemon } from './install/managers.js';

export function register(program: Command): void {
  program
    .command('stop')
    .description('stop the daemon; Hermes cannot run rm until it is back')
    .action(async () => {
      const manager = installedManager();
      const stopped = (await stopDaemon(manager)) || manager !== background;
      console.log(
        stopped
          ? 'The daemon is stopped. The shim blocks every rm until `scar start`.'
          : `No daemon is running on ${locations.socket}.`,
      );
    });
}
