import { InvalidArgumentError, Option, type Command } from 'commander';
import { locations } from '../common/locations.js';
import { passed } from '../hosts/checks.js';
import { HOSTS } from '../hosts/hosts.js';
import { EXIT } from './exit.js';
import { checksIn, examineInstallation, report } from './install/checks.js';
import type { SetupOptions } from './install/choice.js';
import { background, installedManager, refuseLongSocket, startDaemon, stopDaemon } from './install/managers.js';
import { answers, stopProcess } from './install/process.js';
import { setup } from './install/setup.js';
import { uninstall } from './install/uninstall.js';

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
    .description('set scar up in the agents on this computer, or upgrade it')
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--dry-run', 'print the steps and change nothing')
    .option('--verbose', 'print each step and each check')
    .action(setup);

  program
    .command('uninstall')
    .description('take scar out of the agents, and keep your scars')
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--dry-run', 'print the steps and change nothing')
    .option('--verbose', 'print each step')
    .action(uninstall);

  program
    .command('doctor')
    .description('check the whole installation, and give the fix for each fault')
    .addOption(hostOption())
    .option('--home <folder>', 'the Hermes home of another profile')
    .option('--json', 'print the checks as JSON')
    .action(async (options: SetupOptions & { json?: boolean }) => {
      const checks = checksIn(await examineInstallation(options));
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
    .description('stop the daemon; until it is back, agents cannot run rm or what you have said never to')
    .action(async () => {
      const manager = installedManager();
      const stopped = (await stopDaemon(manager)) || manager !== background;
      console.log(
        stopped
          ? 'The daemon is stopped. Until `scar start`, every rm is blocked, and so is what you have said never to.'
          : `No daemon is running on ${locations.socket}.`,
      );
    });
}
