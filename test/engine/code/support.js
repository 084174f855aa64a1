import t from 'tap';
import { readCode } from '../../../dist/daemon/engine/code/read.js';
import { HERMES_RULES } from '../../../dist/daemon/hosts/hermes/rules.js';
import { UNKNOWN } from '../../../dist/daemon/common/unknown.js';

export class OverBudget extends Error {}

/** Lines and branches are tested through the whole reader. */
const withoutPlaces = (key, value) => (['position', 'branches'].includes(key) ? undefined : value);

/** In sources and expectations, `¿` stands for UNKNOWN. */
export function read(language, source) {
  let left = 6_000_000;
  let temporaries = 0;
  const effects = readCode(language, source.replaceAll('¿', UNKNOWN), {
    cwd: '/project',
    args: ['first', 'second'],
    variable: (name) => ({ HOME: '/home/me' })[name] ?? UNKNOWN,
    calls: HERMES_RULES.calls,
    randomPart: () => `¿${++temporaries}`,
    spend(characters) {
      if ((left -= characters) < 0) throw new OverBudget('over budget');
    },
  });
  return JSON.parse(JSON.stringify(effects, withoutPlaces).replaceAll(UNKNOWN, '¿'));
}

export const script = (script, more) => ({ script, ...more });
export const words = (line, more) => ({ words: Array.isArray(line) ? line : line.split(' '), ...more });
export const tree = (paths, more) => words(`rm -rf -- ${paths}`, more);
export const write = (write, text = '¿', append = false) => ({ write, text, append });
export const doubtful = { doubtful: true };

/** Each row is a source followed by all its effects. `via` is compared only where the row gives it. */
export function check(language, title, rows) {
  t.test(title, async (t) => {
    for (const [source, ...expected] of rows) {
      const effects = read(language, source).map(({ via, ...rest }, at) =>
        expected[at]?.via ? { via, ...rest } : rest,
      );
      t.strictSame(effects, expected, JSON.stringify(source));
    }
  });
}
