import fc from 'fast-check';
import t from 'tap';
import { OverBudget, read, write } from './support.js';

const LANGUAGES = ['python', 'javascript', 'perl', 'ruby'];

function readOrRefuse(language, source) {
  try {
    return read(language, source);
  } catch (error) {
    if (error instanceof OverBudget || error instanceof RangeError) return 'past a limit';
    throw error;
  }
}

t.test('long and repetitive input is read or refused', async (t) => {
  const units = ['.unlink(', '(', '"#{', '<<A ', '<a', 'a, ', 's ', '\n', '/', 'a.b', '"${', 'q', 'x=1;', '%w', '{'];
  const sources = [`open(${' '.repeat(199_000)}`, ...units.map((unit) => `open\n${unit.repeat(10_000 / unit.length)}`)];
  for (const language of LANGUAGES) {
    for (const source of sources)
      t.ok(readOrRefuse(language, source), `${language} ${JSON.stringify(source.slice(0, 12))}`);
  }
});

t.test('what a parser is slow at is charged to the budget', async (t) => {
  t.throws(() => read('python', `open\n${')'.repeat(199_000)}`), /over budget/, 'bad syntax');
  const declarations = Array.from({ length: 17_000 }, (_, number) => `let a${number};`).join('');
  t.throws(() => read('javascript', declarations), /over budget/, 'declarations');
});

t.test('code that can have no effect is not parsed', async (t) => {
  const unparsable = ')'.repeat(199_000);
  t.strictSame(read('python', `import sys # remove it and replace it\n${unparsable}`), []);
  for (const source of [
    '(a / "b").unlink()',
    '((a / "b").\n unlink())',
    'from posix import *\nremove("a")',
    'getattr(os, "rem" + "ove")("a")',
  ]) {
    t.equal(read('python', source).length, 1, source);
  }
});

t.test('doubling is charged to the budget', async (t) => {
  for (const [first, step] of [
    ['"ab"', 'a + a'],
    ['"ab"', 'f"{a}{a}"'],
    ['[1]', 'a + a'],
    ['[1]', '[*a, *a]'],
    ['"aa"', 'a.replace("a", a)'],
  ]) {
    t.throws(
      () => read('python', `import os; os.system\na = ${first}\n${`a = ${step}\n`.repeat(30)}`),
      /over budget/,
      step,
    );
  }
});

t.test('ordinary bulk stays within the budget', async (t) => {
  const uses = `p = "/m/USER.md"\n${'print(p)\n'.repeat(700)}open(p, "w")`;
  t.strictSame(read('python', uses), [{ via: 'open', ...write('/m/USER.md', '') }]);
  const loops = `l = [${'1,'.repeat(200)}]\nfor a in l:\n for b in l:\n  for c in l: print(a)\nos.system("a")`;
  t.equal(read('python', loops).length, 1);
  const repeats = `def sh(c): os.system(c)\n${'sh("a")\n'.repeat(2000)}sh("b")`;
  t.equal(read('python', repeats).at(-1).script, 'b');
  t.strictSame(read('python', `open\ns = ""\nl = []\n${'s += "a line of a report"; l.append(s)\n'.repeat(3000)}`), []);
  t.strictSame(read('python', 'a = "exec(a)"\nexec(a)'), []);
});

t.test('no input makes the reader throw', async () => {
  const pieces = fc.constantFrom(
    ...'( ) [ ] { } " \' ` , ; : . = + % / * \\ # $a @a a 1 ¿ => -> | << <<E E f" #{ ${ \\u{110000} __proto__ constructor'.split(
      ' ',
    ),
    ...'def sub do end if for in class lambda import from with as my open system os.system eval fs.rm Path map'.split(
      ' ',
    ),
    ' ',
    '\n',
  );
  const sources = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.array(pieces, { maxLength: 40, size: 'max' }).map((all) => all.join('')),
    fc.array(pieces).map((all) => all.join(' ')),
  );
  const reads = (language, source) => Array.isArray(read(language, source));
  fc.assert(fc.property(fc.constantFrom(...LANGUAGES), sources, reads), { seed: 1, numRuns: 10_000 });
});
