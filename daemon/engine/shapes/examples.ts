import type { Family } from '../../../proto/family.js';
import { read } from '../shell/read.js';
import { Shaper } from './shapes.js';

/** Checks that a person's own families match their examples, as the tests do for the built-in ones. */
export function faultInExamples(families: Family[]): string | undefined {
  const shaper = new Shaper({ reach: 'deep', families, families_off: [] });
  for (const [index, { id, examples }] of families.entries()) {
    const matches = (command: string): boolean => {
      const { invocations } = read(command, 'shell', { reach: 'deep', cwd: '/', variables: {} });
      return shaper.shapesIn(invocations).some(({ tokens }) => tokens.includes(id));
    };
    const missed = examples?.match.findIndex((command) => !matches(command)) ?? -1;
    if (missed >= 0) return `families.${index}.examples.match.${missed}: the rules do not match it`;
    const caught = examples?.no_match.findIndex(matches) ?? -1;
    if (caught >= 0) return `families.${index}.examples.no_match.${caught}: the rules match it`;
  }
  return undefined;
}
