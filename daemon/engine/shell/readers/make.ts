import { Options } from '../../../programs/options.js';
import type { AgentFile } from '../../invocation.js';
import { isTooLong } from '../../limits.js';
import { versionsOf } from '../files.js';
import type { Frame, Handler } from '../frame.js';
import { enterFolder } from '../working-folder.js';
import { readRecipe } from './agent-text.js';
import { Makefile, ON_READING } from './makefile.js';

const MAKE = {
  valued: '-C --directory -f --file --makefile -I --include-dir -o --old-file -W --what-if -E --eval',
  attached: '-j -l -O',
};
const USUAL_NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
const ONLY_LOOKS = '-n --just-print --dry-run --recon -q --question -t --touch';

/** Reads the targets that it would make, if the agent has written the Makefile. */
export const runMake: Handler = (args, outer) => {
  const options = new Options(args, MAKE);
  if (options.has('-h --help -v --version')) return undefined;
  const frame = outer.child('process');
  for (const folder of options.values('-C --directory')) enterFolder(folder, frame);
  const named = options.values('-f --file --makefile');
  for (const name of named.length ? named : USUAL_NAMES) {
    const path = frame.resolve(name);
    const versions = versionsOf(name, frame);
    for (const version of versions) readMakefile(path, version, options, frame.settled());
    if (!named.length && (versions.length || frame.reader.start.disk?.exists(path))) break;
  }
  return undefined;
};

function readMakefile(path: string, version: AgentFile, options: Options, outer: Frame): void {
  if (isTooLong(version.text)) return void outer.giveUp('too-long');
  const { budget } = outer.reader;
  const settings = options.operands.map((word) => /^([\w.-]+):?=(.*)$/s.exec(word)).filter((match) => match !== null);
  const overrides = new Map(settings.map(([, name = '', value = '']) => [name, value]));
  // The number in `-j 4` is no goal.
  const goals = options.operands.filter((word) => !word.includes('=') && !/^[\d.]+$/.test(word));
  const makefile = new Makefile(version.text, budget, overrides);
  const asWritten = overrides.size ? new Makefile(version.text, budget) : makefile;
  const frame = outer.with({ inDoubt: outer.doubtful || makefile.hasChoices });
  for (const target of makefile.targetsFor(goals.length ? goals : makefile.defaultGoals)) {
    const step = `make ${target}`.trim();
    if (frame.trail.filter(({ name }) => name === step).length > 1) continue;
    // A target that is up to date is not made.
    const making = frame.branched();
    const written = asWritten.recipesOf(target);
    for (const [index, recipe] of makefile.recipesOf(target).entries()) {
      const runsAnyway = target === ON_READING || /^[@\s-]*\+/.test(recipe.text);
      if (options.has(ONLY_LOOKS) && !runsAnyway) continue;
      const command = recipe.text.replace(/^[@+\t -]+/gm, '');
      making.follow(step, 'carrier', (inner) => readRecipe(written[index] ?? recipe, command, path, version, inner));
    }
  }
}
