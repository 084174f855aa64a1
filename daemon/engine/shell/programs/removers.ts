import { Options } from '../../options.js';
import { run, type Handler } from '../run.js';

/** A program with the effect of rm has the shape of rm. */
function like(...flags: string[]): Handler {
  return (args, frame, program) => {
    const options = new Options(args, { valued: '--impl --tmp --max-retries' });
    if (!options.operands.length || options.has('-h --help --version --dry-run')) return undefined;
    return frame.follow(program, 'effect', (inner) => run(['rm', ...flags, '--', ...options.operands], inner));
  };
}

/** Hermes's own ways to wipe its memory. They change paths, but are no rm. */
const hermes: Handler = (args, frame) => {
  const options = new Options(args, { valued: '-p --profile --target' });
  const [group, verb, name] = options.operands;
  const profile = options.value('-p --profile');
  const root = frame.variable('HERMES_HOME').replace(/\/profiles\/[^/]+$/, '');
  const home = !profile ? frame.variable('HERMES_HOME') : profile === 'default' ? root : `${root}/profiles/${profile}`;
  const files = ['USER.md', 'MEMORY.md'].filter((file) =>
    ['all', file.slice(0, -3).toLowerCase()].includes(options.value('--target') ?? 'all'),
  );
  const memories = group === 'memory' && verb === 'reset' ? files.map((file) => `${home}/memories/${file}`) : [];
  const wiped = group === 'profile' && verb === 'delete' ? [`${root}/profiles/${name}`] : memories;
  if (!wiped.length || options.has('-h --help')) return undefined;
  return frame.follow(`hermes ${group} ${verb}`, 'effect', (inner) => run(['trash', ...wiped], inner));
};

export const REMOVERS = new Map<string, Handler>([
  ['hermes', hermes],
  ['rimraf', like('-rf')],
  ['del-cli', like('-rf')],
  ['unlink', like()],
]);
