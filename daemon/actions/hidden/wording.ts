import { preview } from '../../common/redact.js';
import type { ValueName } from '../../common/secrets/hidden.js';
import { inList } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { pathFrom } from '../wording.js';

const MAX_NAMES = 8;

/** Goes before masked output, in a host that shows it to the model as a refusal. */
export const MASKED_NOTE = 'The call ran, and this is its output. scar has only masked the values of hidden files.';

export function leakNotice(names: ValueName[], { cwd, hostName }: Caller, why: 'old host' | 'failed call'): string {
  const all = [...new Set(names.map(({ key, path }) => `${key || 'a line'} in ${preview(pathFrom(cwd, path))}`))];
  const shown = all.length > MAX_NAMES ? [...all.slice(0, MAX_NAMES), `${all.length - MAX_NAMES} more`] : all;
  const [have, them] = all.length > 1 ? ['have', 'them'] : ['has', 'it'];
  const cause =
    why === 'old host'
      ? `this version of ${hostName} is too old to let scar mask any output`
      : `${hostName} does not let scar mask the output of a call that fails`;
  return `${inList(shown)} ${have} reached the model, because ${cause}. You may want to change ${them}.`;
}

/** Nothing is found if the file could not be read in time. */
export function unmaskedReadMessage(path: string, found?: { line: number; name: ValueName }): string {
  if (!found) return `BLOCKED by scar: ${preview(path)} could not be checked for hidden values in time. Try it again.`;
  const what = found.name.key ? `the value of ${found.name.key}` : 'a line';
  return (
    `BLOCKED by scar: line ${found.line} of ${preview(path)} holds ${what} from the hidden file ${preview(found.name.path)}. ` +
    'Read the other lines with this tool, or print the file in the shell, where scar masks the value.'
  );
}
