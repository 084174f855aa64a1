import type { Command } from 'commander';
import { locations } from '../common/locations.js';
import { installedManager, refuseLongSocket, startDaemon, stopDaemon } from './install/managers.js';
import { answers } from './install/process.js';

export function register(program: Command): void {
  program
    .command('start')
    .description('start the daemon, as the installed service or else in the background')
    .action(async () => {
      refuseLongSocket();
      if (await answers()) return console.log(`The daemon is already running on ${locations.socket}.`);
      const manager = installedManager();
      // A frozen daemon would keep the socket.
      await stopDaemon(manager);
      await startDaemon(manager);
      console.log(`The daemon runs as ${manager.name} on ${locations.socket}.`);
    });
}
