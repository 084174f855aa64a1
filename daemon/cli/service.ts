import { InvalidArgumentError, Option, type Command } from 'commander';
import { locations } from '../common/locations.js';
import { passed } from '../hosts/checks.js';
import { HOSTS } from '../hosts/hosts.js';
import { EXIT } from './exit.js';
import { diagnose, report } from './install/checks.js';
import type { SetupOptions } from './install/choice.js';
import { setup, uninstall } from './install/flows.js';
import { background, installedManager, refuseLongSocket, startDaemon, stopDaemon } from './install/managers.js';
import { answers, stopProcess } from './install/process.js';

const NAMES = [...HOSTS.map(({ id }) => id), 'all'];

function collect(name: string, earlier: string[] = []): string[] {
  if (!NAMES.includes(name)) throw new InvalidArgumentError(`Choose one of ${NAMES.join(', ')}.`);
  return [...earlier, name];
}

function hostOption(): Option {
  return new Option('--host <name>', `${NAMES.join(', ')}; may be repeated`).argParser(collect);
}

export function register(program: Command): void {
  program
    .command('setup')
    .description("install or upgrade the service, and scar's plugin in each host")
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--dry-run', 'print the steps and change nothing')
    .action(setup);

  program
    .command('uninstall')
    .description(
      "remove scar's plugin from Hermes or the named hosts, then the service if no host is left, and keep all data",
    )
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--dry-run', 'print the steps and change nothing')
    .action(uninstall);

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

  program
    .command('start')
    .description('start the daemon, as the installed service or else in the background')
    .action(async () => {
      refuseLongSocket();
      if (await answers()) return console.log(`The daemon is already running on ${locations.socket}.`);
      const manager = installedManager();
      // A frozen daemon would keep the socket.
      await manager.stop();
      await stopProcess();
      await startDaemon(manager);
      console.log(`The daemon runs as ${manager.name} on ${locations.socket}.`);
    });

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
