import { Options } from '../../engine/options.js';
import { MEMORY_TARGETS } from '../../engine/request.js';
import type { Handler } from '../../engine/shell/frame.js';
import { inHome, rootOf } from './layout.js';

function homeOfProfile(current: string, profile: string | undefined): string {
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
  const options = new Options(args, { valued: '-p --profile --target' });
  const wiped = pathsWipedBy(options, frame.variable('HERMES_HOME'));
  if (!wiped.length || options.has('-h --help')) return undefined;
  const step = ['hermes', ...options.operands.slice(0, 2)].join(' ');
  return frame.follow(step, 'effect', (inner) => inner.run(['trash', ...wiped]));
};
