// What scar expects find and git clean to pick, against the programs themselves. Neither is let delete anything.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { Budget } from '../../dist/daemon/engine/limits.js';
import { Effects } from '../../dist/daemon/engine/effects.js';
import { picks } from '../../dist/daemon/engine/effects.js';
import { readShell } from '../support/reading.js';
import { write } from '../support/rig.js';

const FILES = ['.env', 'a.db', 'a.ts', 'data/a.db', 'data/b.ts', 'src/a.ts', 'src/b.ts', 'src/data/c.db', 'src/d/data'];
const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'scar-')));
t.teardown(() => rmSync(cwd, { recursive: true }));
for (const file of FILES) write(join(cwd, file), 'x');

const printedBy = (command) =>
  execFileSync('sh', ['-c', command], { cwd, env: { PATH: process.env.PATH, HOME: cwd }, encoding: 'utf8' })
    .split('\n')
    .filter(Boolean);

function takenBy(command) {
  const { losses } = new Effects(readShell(command, 'deep', { cwd }).invocations, new Budget().spend);
  const takes = (loss, path) => `${path}/`.startsWith(`${loss.real}/`) && picks(loss, path);
  const isTaken = (path) => losses.some((loss) => takes(loss, path) && !loss.leaves?.(path));
  return FILES.filter((file) => isTaken(join(cwd, file)));
}

t.test('find picks no file that scar does not expect', async (t) => {
  const { expression } = fc.letrec((tie) => ({
    test: fc.constantFrom(
      "-name '*.db'",
      "-name 'a.*'",
      "-name '*'",
      '-name data',
      "-path './src/*'",
      '-type f',
      '-prune',
    ),
    expression: fc.oneof(
      { maxDepth: 3 },
      tie('test'),
      tie('expression').map((inner) => `! ${inner}`),
      tie('expression').map((inner) => `\\( ${inner} \\)`),
      fc.tuple(tie('expression'), fc.constantFrom(' ', ' -a ', ' -o '), tie('expression')).map((all) => all.join('')),
    ),
  }));
  const finds = fc.sample(fc.tuple(expression, fc.constantFrom('', ' -print')), { seed: 1, numRuns: 300 });
  const missed = finds.flatMap(([tests, action]) => {
    const expected = takenBy(`find . ${tests}${action} | xargs rm`);
    const found = printedBy(`find . ${tests}${action}`).map((path) => path.slice('./'.length));
    return found.filter((file) => FILES.includes(file) && !expected.includes(file)).map((file) => [tests, file]);
  });
  t.same(missed, []);
});

t.test('git clean takes just the files that scar expects', async (t) => {
  printedBy('git init -q . && git add src/a.ts');
  const rule = fc.constantFrom(
    ...'*.db !a.db data data/ /data src/* !src/data src/** **/data/*.db .* !*.ts /a.* #a.ts'.split(' '),
  );
  const rules = fc.array(rule, { maxLength: 3 }).map((lines) => lines.join('\n'));
  const options = fc.constantFrom('', '-d', '-dx', "-d -e '*.ts'", '-dx -e data', 'src');
  const wrong = fc.sample(fc.tuple(rules, rules, options), { seed: 1, numRuns: 200 }).filter(([top, inner, typed]) => {
    write(join(cwd, '.gitignore'), top);
    write(join(cwd, 'src/.gitignore'), inner);
    const named = printedBy(`git clean -n ${typed}`).map((line) => line.replace('Would remove ', ''));
    const real = FILES.filter((file) =>
      named.some((name) => file === name || (name.endsWith('/') && file.startsWith(name))),
    );
    return real.join() !== takenBy(`git clean -f ${typed}`).join();
  });
  t.same(wrong, []);
});
