import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { locations } from '../common/locations.js';
import { printable } from '../common/text.js';
import { CliError, EXIT } from './exit.js';

export function register(program: Command): void {
  program
    .command('logs')
    .description("show the service's log")
    .option('-f, --follow', 'keep printing new lines')
    .option('-n, --lines <count>', 'how many of the last lines to show', '200')
    .action(async ({ follow, lines }: { follow?: boolean; lines: string }) => {
      if (!/^\d{1,9}$/.test(lines)) throw new CliError(`--lines takes a whole number, not ${JSON.stringify(lines)}.`);
      if (!existsSync(locations.log))
        throw new CliError(`There is no log at ${locations.log} yet. Run \`scar start\`.`);
      const { prettyFactory } = await import('pino-pretty');
      const pretty = prettyFactory({ colorize: process.stdout.isTTY === true, translateTime: 'SYS:standard' });
      const words = ['-n', lines, ...(follow ? ['-F'] : []), locations.log];
      const tail = spawn('tail', words, { stdio: ['ignore', 'pipe', 'inherit'] });
      const end = (): boolean => tail.kill();
      process.on('SIGINT', end).on('SIGTERM', end).stdout.on('error', end);
      createInterface(tail.stdout).on('line', (line) => process.stdout.write(pretty(printableLine(line))));
      await once(tail, 'close');
      if (tail.exitCode) process.exitCode = EXIT.refused;
    });
}

/** Pretty printing turns the escapes in a line of JSON back into the characters. */
function printableLine(line: string): string {
  try {
    return JSON.stringify(JSON.parse(line), (_, value: unknown) =>
      typeof value === 'string' ? printable(value) : value,
    );
  } catch {
    return printable(line);
  }
}
