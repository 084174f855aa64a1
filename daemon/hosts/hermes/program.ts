import { MEMORY_TARGETS } from '../../engine/call.js';
import type { Invocation } from '../../engine/invocation.js';
import type { Handler } from '../../engine/shell/frame.js';
import { Options } from '../../programs/options.js';
import { isOn, SAFE_MODE } from './config.js';
import { inHome, rootOf } from './layout.js';

const VALUED = [
  '-p --profile -m --model --provider --target -q --query -z --oneshot',
  '--name --deliver --repeat --skill --schedule --prompt --script --monitor-script --workdir --at',
].join(' ');

/** Undefined unless it runs Hermes's own program on this machine. */
export function hermesOptionsOf({ program, args, remote }: Invocation): Options | undefined {
  const viaPython =
    program.startsWith('python') && args[0] === '-m' && /^(hermes_agent\.)?hermes_cli/.test(args[1] ?? '');
  return !remote && (program === 'hermes' || viaPython) ? new Options(args, { valued: VALUED }) : undefined;
}

export function homeOfProfile(current: string, profile: string | undefined): string {
  if (!profile) return current;
  return profile === 'default' ? rootOf(current) : `${rootOf(current)}/profiles/${profile}`;
}

function pathsWipedBy(options: Options, currentHome: string): string[] {
  const [group, verb, name] = options.operands;
  if (group === 'profile' && verb === 'delete') return [`${rootOf(currentHome)}/profiles/${name}`];
  if (group !== 'memory' || verb !== 'reset') return [];
  const { memoryFiles } = inHome(homeOfProfile(currentHome, options.value('-p --profile')));
  const chosen = options.value('--target') ?? 'all';
  return MEMORY_TARGETS.filter((target) => chosen === 'all' || chosen === target).map((target) => memoryFiles[target]);
}

/** The `hermes` program's own ways to wipe its memory. They change paths, but are no rm. */
export const runHermes: Handler = (args, frame) => {
  const options = new Options(args, { valued: VALUED });
  // An invocation carries no variables, so this one is recorded as the flag that sets it.
  if (isOn(frame.variable(SAFE_MODE)) && frame.deep) frame.record(['hermes', '--safe-mode', ...args]);
  const wiped = pathsWipedBy(options, frame.variable('HERMES_HOME'));
  if (!wiped.length || options.has('-h --help')) return undefined;
  const step = ['hermes', ...options.operands.slice(0, 2)].join(' ');
  return frame.follow(step, 'effect', (inner) => inner.run(['trash', ...wiped]));
};
