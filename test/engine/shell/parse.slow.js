import fc from 'fast-check';
import t from 'tap';
import { parse as unbash } from 'unbash';
import { isPlain, parsePlain } from '../../../dist/daemon/engine/shell/parse.js';
import { readShell, shapesOf } from '../../support/reading.js';

const textOf = (pieces, maxLength) => fc.array(fc.constantFrom(...pieces), { maxLength }).map((all) => all.join(''));

/** All of a tree that the reader uses. */
function outline(node) {
  if (node.type === 'Statement') return [outline(node.command), Boolean(node.background)];
  if (node.type !== 'Command') return [node.type, node.operators, node.commands?.map(outline)];
  const prefix = node.prefix.map(({ name, value }) => [name, value.value]);
  return [prefix, node.name?.value, node.args.map(({ text }) => text)];
}

t.test('the two parsers agree on all that passes the gate', async (t) => {
  const words = 'rm -rf x A=1 a=b=c = =x 1 1=2 a:b @ % + , . / -- if then fi for in do done case esac export'.split(
    ' ',
  );
  const plain = textOf([...words, ...words.map((word) => ` ${word} `), ' ', ';', '&', '|', '&&', '||', '; '], 9);
  const texts = fc.sample(plain, { seed: 1, numRuns: 20_000 }).filter(isPlain);
  const read = texts.map((text) => ({ text, tree: parsePlain(text) })).filter(({ tree }) => tree);
  const differs = ({ text, tree }) => JSON.stringify(outline(tree)) !== JSON.stringify(outline(unbash(text)));
  const disagreements = read.filter(differs).map(({ text }) => text);
  t.same(disagreements.slice(0, 5), []);
  t.ok(read.length > 1000, `bash-parser read ${read.length} of them`);
});

t.test('the gate keeps out what bash-parser misreads', async (t) => {
  for (const text of ['rm &>/dev/null -rf x', 'cat <<E', 'a |& b', 'A+=1 rm', 'time rm', 'a'.repeat(1025)])
    t.notOk(isPlain(text));
  t.notOk(isPlain('git push -f'), 'a lone command is not worth its time');
  t.ok(isPlain('A=1 git push -f && ls | wc -l; pwd'));
});

t.test('no text makes the reader throw or fail', async (t) => {
  const marks = [
    ...'\'"`\\$(){}[]<>|&;#!*~=\n\0 ',
    '$(',
    '${',
    '$((',
    '<<',
    '<<<',
    '<(',
    '[[ ',
    ' ]]',
    '..',
    ',',
    'é',
    '\ud800',
  ];
  const words = `rm -rf x a= $a "$@" if then fi for in do done case esac eval bash -c sudo env -S xargs -I find -exec -delete git
    awk printf %s echo cd read set shift alias trap python3 perl ruby node -e parallel ::: psql chmod kill tee cp f()`;
  const texts = textOf([...marks, ...words.split(/\s+/).map((word) => `${word} `)], 25);
  const failed = fc.sample(texts, { seed: 1, numRuns: 20_000 }).filter((text) => {
    shapesOf(text);
    return readShell(text).limit === 'unreadable';
  });
  t.same(failed.slice(0, 5), []);
});
