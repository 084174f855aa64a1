import type { Command } from 'commander';
import { locations } from '../common/locations.js';
import { background, installedManager, stopDaemon } from './install/managers.js';

export function register(program: Command): void {
  program
    .command('stop')
    .description('stop the daemon; until it is back, agents cannot run rm or what you have denied')
    .action(async () => {
      const manager = installedManager();
      const stopped = (await stopDaemon(manager)) || manager !== background;
      console.log(
        stopped
          ? 'The daemon is stopped. Until `scar start`, every rm is blocked, and any call with the key words of a scar.'
          : `No daemon is running on ${locations.socket}.`,
      );
    });
}
