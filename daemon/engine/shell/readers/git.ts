import { quote } from '../../../common/text.js';
import { isKnown, UNKNOWN } from '../../../common/unknown.js';
import { Repository } from '../../../programs/git/repository.js';
import { Options, splitWords } from '../../../programs/options.js';
import type { Frame } from '../frame.js';
import { runInShell } from '../script.js';
import { enterFolder } from '../working-folder.js';
import { eachReading } from './readings.js';
import { runWrapper } from './unwrap.js';

const GLOBAL = {
  valued: '-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix --shallow-file',
  bare:
    '-p --paginate -P --no-pager --bare --exec-path --no-replace-objects --no-lazy-fetch --no-optional-locks ' +
    '--no-advice --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs -v --version -h --help',
};

const ACTS_ON_WHOLE_TREE = ['stash', 'reset', 'checkout', 'switch', 'read-tree', 'checkout-index'];

/** Records git with its subcommand first, then follows an alias that the command itself defines. */
export function runGit(args: string[], frame: Frame): string | undefined {
  // In `git $OPTIONS push` the unknown word is not the subcommand, but it may name another repository.
  if (args[0] === UNKNOWN) frame.doubt();
  return eachReading(args[0] === UNKNOWN ? args.slice(1) : args, GLOBAL, 0, frame, readGit);
}

function readGit(options: Options, outer: Frame): string | undefined {
  const [subcommand = '', ...others] = options.rest;
  if (subcommand === 'config') {
    const [key = '', value] = new Options(others).operands.slice(-2);
    if (value !== undefined) outer.assign(`git ${key.toLowerCase()}`, [value], true);
  }
  const frame = outer.child('process');
  for (const folder of options.values('-C')) enterFolder(folder, frame);
  for (const [, key = '', value = ''] of options.values('-c').map((text) => /^([^=]*)=(.*)$/s.exec(text) ?? [])) {
    frame.assign(`git ${key.toLowerCase()}`, [value], true);
  }
  // The repository is then not the working folder's.
  if (options.has('--git-dir --work-tree') || frame.lookUp('GIT_DIR') || frame.lookUp('GIT_WORK_TREE')) frame.doubt();
  const invocation = frame.record(['git', ...options.rest]);
  if (ACTS_ON_WHOLE_TREE.includes(subcommand) || others.some((word) => word.startsWith(':/')))
    invocation.repository = topOf(frame);
  if (options.rest.join(' ') === 'rev-parse --show-toplevel') return printTop(frame);
  const [alias] = frame.lookUp(`git alias.${subcommand.toLowerCase()}`) ?? [];
  const step = `git ${subcommand}`;
  if (alias === undefined || frame.trail.some(({ name }) => name === step)) {
    return runWrapper('git', options.rest, frame);
  }
  return frame.follow(step, 'effect', (inner) =>
    alias.startsWith('!')
      ? runInShell([alias.slice(1), ...others.map(quote)].join(' '), inner)
      : (runGit([...splitWords(alias), ...others], inner) ?? ''),
  );
}

function topOf({ cwd, remote, reader }: Frame): string | undefined {
  const { disk } = reader.start;
  return disk && !remote && isKnown(cwd) && disk.exists(cwd) ? Repository.around(cwd, disk)?.top : undefined;
}

/** The call may make a repository of its own first, so the one that is there now is only the likeliest. */
function printTop(frame: Frame): string | undefined {
  const top = topOf(frame);
  frame.doubt();
  return top && `${top}\n`;
}
