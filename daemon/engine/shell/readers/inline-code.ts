// Turns what inline code would do into invocations.
import { randomPart, UNKNOWN } from '../../../common/unknown.js';
import type { CodeEffect, Language, Surroundings } from '../../code/effect.js';
import { readCode } from '../../code/read.js';
import { isTooLong } from '../../limits.js';
import { write } from '../files.js';
import type { Frame } from '../frame.js';
import { runInShell, TOO_LONG } from '../script.js';
import { enterFolder } from '../working-folder.js';

export function readCodeIn(language: Language, source: string, args: string[], outer: Frame): string {
  if (isTooLong(source)) return outer.giveUp(TOO_LONG);
  const { reader } = outer;
  const process = outer.child('process').entering(source).begin();
  const surroundings: Surroundings = {
    cwd: process.cwd,
    args,
    calls: reader.start.calls,
    spend: reader.budget.spend,
    variable: (name) => process.variable(name),
    randomPart: () => randomPart(++reader.serial),
  };
  reader.budget.spend(source.length);
  const effects = readCode(language, source, surroundings);
  // What comes after a program cannot count on its having got to the end.
  const frameOf = framesOfBranches(outer.trail.length ? process.settled().branched() : process.settled());
  for (const effect of effects) {
    const frame = frameFor(effect, frameOf(effect.branches));
    frame.follow(effect.via, 'effect', (inner) => apply(effect, inner));
  }
  return UNKNOWN;
}

/** Gives each branch of the code one branch of the reading. */
function framesOfBranches(trunk: Frame): (branches: readonly number[]) => Frame {
  const frames = new Map<number, Frame>();
  return (branches) =>
    branches.reduce((outer, branch) => {
      const frame = frames.get(branch) ?? outer.branched();
      frames.set(branch, frame);
      return frame;
    }, trunk);
}

function frameFor(effect: CodeEffect, outer: Frame): Frame {
  const input = { text: ('stdin' in effect && effect.stdin) || UNKNOWN, doubtful: effect.textIsDoubtful };
  const inDoubt = outer.doubtful || effect.doubtful === true;
  const frame = outer.child('process').with({ input, inDoubt, position: effect.position });
  if (effect.cwd !== undefined) enterFolder(effect.cwd, frame);
  for (const [name, value] of effect.environment ?? []) frame.assign(name, [value], true);
  return frame;
}

function apply(effect: CodeEffect, frame: Frame): string {
  if ('script' in effect) return runInShell(effect.script, frame);
  if ('words' in effect) return frame.run(effect.words);
  if ('write' in effect) {
    write(effect.write, { text: effect.text, doubtful: effect.textIsDoubtful }, effect.append, frame);
    return '';
  }
  const making = frame.begin();
  const path = making.resolve(effect.temporary);
  making.record(effect.folder ? ['mktemp', '-d'] : ['mktemp']).makes = path;
  return '';
}
