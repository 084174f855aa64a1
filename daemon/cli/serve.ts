import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('serve')
    .description('run the daemon in the foreground')
    .option('--log-file <file>', 'log to this file, kept under 5 MB, instead of stdout')
    .action(async ({ logFile }: { logFile?: string }) => {
      // V8 would trade tens of megabytes for throughput that a daemon of small requests does not need.
      setFlagsFromString('--semi-space-growth-factor=1');
      setFlagsFromString('--heap-growing-percent=33');
      // A slow pattern in a person's own family then runs in linear time, unless it looks ahead or back.
      setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
      const { serve } = await import('../server/serve.js');
      await serve(logFile);
    });
}
