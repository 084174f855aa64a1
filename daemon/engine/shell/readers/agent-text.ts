// Reading text that the agent wrote into a file. In a file of the project, only what its change newly runs counts.
import type { AgentFile, Invocation, Recipe } from '../../invocation.js';
import { isTooLong } from '../../limits.js';
import type { Frame } from '../frame.js';
import { Source } from '../scope.js';
import { runInShell } from '../script.js';

type Read = (text: string, frame: Frame) => string;

/** Reads each text that a script may hold. */
export function readVersions(versions: AgentFile[], outer: Frame, read: Read): string {
  const frame = outer.settled();
  const [only] = versions;
  if (only && versions.length === 1) return readVersion(only, frame, read);
  return versions.map((version) => frame.maybe((inner) => readVersion(version, inner, read))).join('');
}

function readVersion({ text, baseline }: AgentFile, frame: Frame, read: Read): string {
  const { file } = frame.entering(text).origin;
  const choose = (invocations: Invocation[]): Invocation[] => {
    if (!baseline || isTooLong(text)) return invocations;
    const own = invocations.filter((each) => each.file === file);
    const fromFunctions = invocations.filter((each) => each.file !== file);
    return [...baseline.newInScript(text, own, frame.reader.budget), ...fromFunctions];
  };
  return keeping(frame, () => read(text, frame), choose);
}

/** `command` is the recipe as this call runs it, with its arguments or variables. */
export function readRecipe(
  recipe: Recipe,
  command: string,
  path: string,
  { baseline }: AgentFile,
  frame: Frame,
): string {
  const written = frame.with({ source: new Source('', { file: path, line: recipe.line }) });
  return keeping(
    frame,
    () => runInShell(command, written),
    (invocations) => baseline?.newInRecipe(recipe, invocations, frame.reader.budget) ?? invocations,
  );
}

/**
 * Reads a text, and keeps the invocations that `choose` picks. Those from another of the agent's files were chosen
 * there, and stay.
 */
function keeping(frame: Frame, read: () => string, choose: (invocations: Invocation[]) => Invocation[]): string {
  const { reading, agentsOwn, budget } = frame.reader;
  const start = reading.invocations.length;
  const output = read();
  const found = reading.invocations.splice(start);
  budget.spend(found.length);
  for (const invocation of choose(found.filter((each) => !agentsOwn.has(each)))) agentsOwn.add(invocation);
  for (const invocation of found) if (agentsOwn.has(invocation)) reading.invocations.push(invocation);
  return output;
}
