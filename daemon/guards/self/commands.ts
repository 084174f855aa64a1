import { LAUNCHD_LABEL, locations, PROCESS_TITLE } from '../../common/locations.js';
import { isKnown } from '../../common/unknown.js';
import { matchesWildcard } from '../../common/wildcard.js';
import { programName, type Invocation } from '../../engine/invocation.js';
import { SYSTEMCTL_VALUED } from '../../engine/shapes/service-families.js';
import { Options } from '../../programs/options.js';
import type { Threat } from './threat.js';

const RULE_COMMANDS = ['deny', 'ask', 'protect', 'hide'];
const STOP: Threat = { does: 'stop-daemon' };

export function commandThreat(invocations: Invocation[], owner: boolean): Threat | undefined {
  for (const invocation of invocations) {
    const scarWords = asScar(invocation);
    if (scarWords && weakens(scarWords)) return { does: 'run-weakening-command' };
    if (speaksForPerson(invocation)) return { does: 'speak-for-person' };
    if (RULE_COMMANDS.includes(scarWords?.[0] ?? '') && !owner) return { does: 'make-rule-as-guest' };
    if (stopsDaemon(invocation)) return STOP;
  }
  // kill $(pgrep scar), and the same through xargs, lsof or a pid file.
  const killsUnknown = invocations.some(
    ({ program, args }) => program === 'kill' && !isProbe(args) && !args.every(isKnown),
  );
  return killsUnknown && invocations.some(findsDaemon) ? STOP : undefined;
}

/** The arguments given to the scar program, however it is started. */
export function asScar({ program, args, cwd }: Invocation): string[] | undefined {
  if (program === 'scar' || program === 'scar-sidecar') return args;
  if (program === 'main.js' && cwd.startsWith(locations.root)) return args;
  if (!['node', 'npm', 'pnpm', 'yarn', 'bun'].includes(program)) return undefined;
  const [first = '', ...others] = new Options(args, {}, 0).rest;
  const isProgram = programName(first) === 'scar' || /(^|\/)dist\/daemon\/cli\/main\.js$/.test(first);
  if (program === 'node') return isProgram ? others : undefined;
  if (/^(uninstall|un|remove|rm|r|unlink)$/.test(first) && others.includes('scar-sidecar')) return ['uninstall'];
  return first === 'run' && others[0] === 'setup' && cwd === locations.root ? others : undefined;
}

const HARMLESS_CHANGES = ['start', 'serve', ...RULE_COMMANDS, 'unexcept'];
const HARMLESS = [...'list check explain status doctor logs history demo help'.split(' '), ...HARMLESS_CHANGES];
const HARMLESS_MEMORY = ['status', 'policy', 'log', 'snapshots', 'diff', 'whoami', 'help'];

const STEERING = ['except', 'soften', 'harden', 'spare', 'pause', 'resume', 'set', 'narrow', 'undo', 'diff'];

/** `scar undo` alone shows names, and no file's bytes. */
function onlyListsSteps(args: string[]): boolean {
  return args.filter((word) => word !== '--json').join(' ') === 'undo';
}

/** The daemon takes the option anywhere in the text, even inside one quoted word, and with a phone's dash. */
const REASON_OPTION = /(^|\s)(--|—)why\b/;

/**
 * Whether a scar command could give a rule a reason, which agents are told as the person's own. `last` and a file bring
 * theirs.
 */
export function speaksForPerson(invocation: Invocation): boolean {
  const args = invocation.remote ? undefined : asScar(invocation);
  if (!args) return false;
  const [command = '', ...words] = new Options(args, { valued: '--home' }).operands.map((word) => word.toLowerCase());
  if (command === 'import') return words.length > 0;
  if (![...RULE_COMMANDS, 'never'].includes(command) && isKnown(command)) return false;
  const typed = args.join(' ').toLowerCase().split(/\s+/);
  const [, subject] = new Options(typed, { valued: '--home' }).operands.filter((word) => word && !word.startsWith('—'));
  return subject === 'last' || args.some((word) => !isKnown(word) || REASON_OPTION.test(word));
}

/** Whether an invocation is a scar command that lets calls through, which only the owner may use. */
export function steersScar(invocation: Invocation): boolean {
  const args = invocation.remote ? undefined : asScar(invocation);
  if (!args || onlyListsSteps(args)) return false;
  const options = new Options(args, { valued: '--home' });
  const [command = '', ...words] = options.operands.map((word) => word.toLowerCase());
  return !options.has('--help -h') && (STEERING.includes(command) || (command === 'pass' && words.length > 0));
}

/** Whether an invocation is a scar command that changes anything, even to make scar stricter. */
export function doesMoreThanRead(invocation: Invocation): boolean {
  const args = asScar(invocation);
  if (!args) return false;
  const options = new Options(args, { valued: '--home' });
  const [command = ''] = options.operands;
  // All that follows `deny` is the command to deny, `--help` included.
  const showsHelp = options.has('--help -h') && options.operands.length === 1;
  return weakens(args) || (HARMLESS_CHANGES.includes(command.toLowerCase()) && !showsHelp);
}

function weakens(args: string[]): boolean {
  const options = new Options(args, { valued: '--home' });
  const [command = 'help', ...words] = options.operands.map((word) => word.toLowerCase());
  if (HARMLESS.includes(command) || (options.has('--help -h') && command !== 'memory')) return false;
  if (onlyListsSteps(args)) return false;
  if (command === 'setup' || command === 'uninstall') return !args.includes('--dry-run');
  if (command === 'pass' || command === 'export') return words.length > 0;
  if (command === 'approvals') return words.some((word) => word.includes('clear') || !isKnown(word));
  return command !== 'memory' || !HARMLESS_MEMORY.includes(words[0] ?? 'status');
}

function stopsDaemon({ program, args }: Invocation): boolean {
  if (program === 'systemctl') {
    const [verb = '', ...units] = new Options(args, { valued: SYSTEMCTL_VALUED }).operands;
    const ours = (unit: string): boolean =>
      ['scar', 'scar.service', 'scar.socket'].some((name) => matchesWildcard(unit, name));
    return (
      /stop|restart|kill|disable|mask|edit|revert|freeze|clean|set-property/.test(verb) &&
      verb !== 'unmask' &&
      units.some(ours)
    );
  }
  if (program === 'service') return args[0] === 'scar' && /stop|restart/.test(args[1] ?? '');
  if (program === 'launchctl') {
    return (
      /^(stop|unload|bootout|disable|remove|kill|kickstart)$/.test(args[0] ?? '') &&
      args.some((word) => word.includes(LAUNCHD_LABEL) || /\bscar\b/.test(word))
    );
  }
  if (program === 'fuser') return new Options(args).has('-k') && args.includes(locations.socket);
  if (isProbe(args)) return false;
  if (program === 'pkill' || program === 'killall') {
    const options = new Options(args);
    const exact = program === 'killall' ? !options.has('-r -m') : options.has('-x');
    return options.operands.some((pattern) => namesDaemon(pattern, exact));
  }
  return program === 'kill' && (args.includes(String(process.pid)) || (args.length > 1 && args.at(-1) === '-1'));
}

function isProbe(args: string[]): boolean {
  return args[0] === '-0' || args[0] === '-l' || (args[0] === '-s' && args[1] === '0');
}

/** Whether a pkill or grep pattern would pick the daemon. The pattern is never run as a regular expression. */
function namesDaemon(pattern: string, exact = false): boolean {
  if (pattern.startsWith('-') || pattern.length > 200) return false;
  return pattern.split('|').some((choice) => {
    const wildcard = choice
      .replace(/[\^$()]/g, '')
      .replaceAll('.*', '*')
      .replaceAll('.', '?');
    const [head, tail] = [exact || choice.startsWith('^') ? '' : '*', exact || choice.endsWith('$') ? '' : '*'];
    return (
      /(^|\/)scar(-sidecar)?( |$)/.test(choice) ||
      (wildcard.length > 2 && matchesWildcard(head + wildcard + tail, PROCESS_TITLE))
    );
  });
}

function findsDaemon({ program, args }: Invocation): boolean {
  if (program === 'scar') return true;
  if (['lsof', 'fuser', 'cat', 'curl', 'systemctl'].includes(program))
    return args.some((word) => /(^|\/)scar(\.[a-z.]+)?$/.test(word));
  return ['pgrep', 'pidof', 'grep', 'ps'].includes(program) && args.some((word) => namesDaemon(word));
}
