import { quote } from '../../../common/text.js';
import type { Frame } from '../frame.js';
import { Options, splitWords } from '../../options.js';
import { UNKNOWN } from '../../unknown.js';
import { runInShell } from './shells.js';
import { runWrapper } from './unwrap.js';

const GLOBAL = { valued: '-C -c --git-dir --work-tree --namespace --config-env --attr-source' };

/** Records git with its subcommand first, then follows an alias that the command itself defines. */
export function runGit(args: string[], outer: Frame): string | undefined {
  // In `git $OPTIONS push` the unknown word is not the subcommand.
  const options = new Options(args[0] === UNKNOWN ? args.slice(1) : args, GLOBAL, 0);
  const [subcommand = '', ...others] = options.rest;
  if (subcommand === 'config') {
    const [key = '', value] = new Options(others).operands.slice(-2);
    if (value !== undefined) outer.assign(`git ${key.toLowerCase()}`, [value], true);
  }
  const frame = outer.child('process');
  for (const folder of options.values('-C')) frame.changeFolder(folder);
  for (const [, key = '', value = ''] of options.values('-c').map((text) => /^([^=]*)=(.*)$/s.exec(text) ?? [])) {
    frame.assign(`git ${key.toLowerCase()}`, [value], true);
  }
  frame.record(['git', ...options.rest]);
  const [alias] = frame.lookUp(`git alias.${subcommand.toLowerCase()}`) ?? [];
  const step = `git ${subcommand}`;
  if (alias === undefined || frame.trail.some(({ name }) => name === step))
    return runWrapper('git', options.rest, frame);
  return frame.follow(step, 'effect', (inner) =>
    alias.startsWith('!')
      ? runInShell([alias.slice(1), ...others.map(quote)].join(' '), inner)
      : (runGit([...splitWords(alias), ...others], inner) ?? ''),
  );
}
