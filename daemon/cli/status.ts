import type { Command } from 'commander';
import { count, printable } from '../common/text.js';
import { callerFor, homeCommand, printJson, type Shared } from './ask.js';
import { call } from './client.js';
import { EXIT } from './exit.js';

export function register(program: Command): void {
  homeCommand(program, 'status', 'show the daemon, its settings and the ledger (exit 1 on a fault)').action(
    async (options: Shared) => {
      const { home } = await callerFor(options);
      const status = await call('status', { home });
      const { ledger, settings, tcp } = status;
      const problems = [
        settings.problem && `${settings.problem}. The last good settings are in force.`,
        ledger.problem,
        ledger.unsaved && `${count(ledger.unsaved, 'scar')} enforced from memory only.`,
        ledger.full && 'The ledger is full, so no further deny is kept.',
        tcp.problem,
        ...(status.problems ?? []),
      ].filter(Boolean);
      const onOff = (on: boolean): string => (on ? 'on' : 'off');
      const lines = [
        `daemon    ${status.version}, pid ${status.pid}, on ${status.socket}${tcp.port ? ` and 127.0.0.1:${tcp.port}` : ''}`,
        `settings  ${settings.file}`,
        `guards    ${status.reach} reach, approval log ${onOff(status.approval_log)}, memory shield ${onOff(status.memory_shield)}`,
        `ledger    ${ledger.file}: ${ledger.state === 'read' ? count(ledger.scars, 'scar') : ledger.state}`,
        ...(status.pauses ?? []).map((pause) => `paused    ${pause}`),
        ...(status.limits ?? []).map((limit) => `limit     ${limit}`),
        ...problems.map((problem) => `problem   ${problem}`),
      ];
      if (options.json) printJson(status);
      else console.log(printable(lines.join('\n')));
      process.exitCode = problems.length ? EXIT.found : EXIT.ok;
    },
  );
}
