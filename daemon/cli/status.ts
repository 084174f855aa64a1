import type { Command } from 'commander';
import type { Result } from '../../proto/methods.js';
import { COMMANDS } from '../common/commands.js';
import { count, printable } from '../common/text.js';
import { check } from '../hosts/checks.js';
import { callerFor, homeCommand, printJson, type Shared } from './ask.js';
import { call } from './client.js';
import { EXIT } from './exit.js';
import { hostsNotSetUp, installedHosts, targetOf } from './install/choice.js';

function problemsIn({ ledger, settings, tcp, problems }: Result<'status'>): string[] {
  return [
    settings.problem && `${settings.problem}. The last good settings are in force.`,
    ledger.problem,
    ledger.unsaved && `${count(ledger.unsaved, 'scar')} enforced from memory only.`,
    ledger.full && 'The ledger is full, so no further deny is kept.',
    tcp.problem,
    ...problems,
  ].filter((problem): problem is string => Boolean(problem));
}

function detailsOf(status: Result<'status'>): string[] {
  const { ledger, settings, tcp } = status;
  const onOff = (on: boolean): string => (on ? 'on' : 'off');
  return [
    `daemon    ${status.version}, pid ${status.pid}, on ${status.socket}${tcp.port ? ` and 127.0.0.1:${tcp.port}` : ''}`,
    `settings  ${settings.file}`,
    `guards    ${status.reach} reach, approval log ${onOff(status.approval_log)}, memory shield ${onOff(status.memory_shield)}`,
    `ledger    ${ledger.file}: ${ledger.state === 'read' ? count(ledger.scars, 'scar') : ledger.state}`,
  ];
}

function obstacles(): string[] {
  return installedHosts(targetOf({})).flatMap(({ name, installer }) =>
    check(name, () => installer.obstacle?.()).map(({ detail, fix }) => `Warning for ${name}: ${detail} ${fix}`),
  );
}

export function register(program: Command): void {
  homeCommand(program, 'status', COMMANDS.status.help)
    .option('--verbose', 'also show the daemon and its files')
    .action(async (options: Shared & { verbose?: boolean }) => {
      const { home } = await callerFor(options);
      const status = await call('status', { home });
      const problems = problemsIn(status);
      process.exitCode = problems.length ? EXIT.found : EXIT.ok;
      if (options.json) return printJson(status);

      const unguarded = hostsNotSetUp(targetOf({}));
      const warnings = obstacles();
      const lines = [
        // The daemon cannot see that a host does not run its hook.
        ...status.summary.map((line) => (warnings.length ? line.replace(/^Guarding /, 'Set up in ') : line)),
        ...(options.verbose ? detailsOf(status) : []),
        ...warnings,
        ...unguarded.map(({ id, name }) => `${name} is installed, but not guarded. Type: scar setup --host ${id}`),
        ...status.pauses,
        ...status.limits,
        ...problems.map((problem) => `Problem: ${problem}`),
      ];
      console.log(printable(lines.join('\n')));
    });
}
