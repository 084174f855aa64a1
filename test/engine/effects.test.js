import { mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { Effects } from '../../dist/daemon/engine/effects.js';
import { Budget } from '../../dist/daemon/engine/limits.js';
import { showUnknown } from '../../dist/daemon/common/unknown.js';
import { write } from '../support/helpers.js';
import { readShell } from '../support/reading.js';

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'scar-')));
t.teardown(() => rmSync(cwd, { recursive: true }));
for (const [name, text] of Object.entries({ 'a/x.md': '', 'a/.hidden': '', 'b.txt': 'b' }))
  write(join(cwd, name), text);
symlinkSync('a', join(cwd, 'link'));

function changed(command) {
  const { changes: all } = new Effects(readShell(command, 'deep', { cwd }).invocations, new Budget().spend);
  return all.map(({ kind, tree, real, rest }) =>
    showUnknown(`${kind}${tree ? ' tree' : ''} ${[real, ...rest].join('/').replace(`${cwd}/`, '')}`),
  );
}

t.test('what a command changes', async (t) => {
  const expected = {
    'cat a/x.md | grep b 2>&1 >/dev/null; sed s/a/b/ b.txt': [],
    'echo hi>link/new': ['write a/new'],
    'rm link a/*': ['remove link', 'remove a/x.md'],
    'rm -r link/ link/../b.txt': ['remove tree a', 'remove tree b.txt'],
    'cp b.txt link': ['write a/b.txt'],
    'mv -t a b.txt': ['write tree a/b.txt', 'remove tree b.txt'],
    'cd a && sed -i.bak -e s/a/b/ x.md': ['edit a/x.md'],
    'cd a > out': ['empty out'],
    'echo a | tee -a b.txt; echo a | tee --append b.txt; echo a >> b.txt': Array(3).fill('append b.txt'),
    'chmod 600 b.txt; chmod -w b.txt': Array(2).fill('attributes b.txt'),
    'rm a/$NAME': ['remove a/<unknown>'],
    'find a -name "*.o" -delete': ['remove a/**/*.o'],
    'ssh host rm a': [],
  };
  for (const [command, paths] of Object.entries(expected)) t.same(changed(command), paths, command);
});

t.test('paths built to be endless resolve to something', async (t) => {
  t.equal(changed('ln -s l/../l l; rm l/x').length, 2);
  t.match(changed(`x=a/a/; ${'x=$x$x; '.repeat(16)} rm $x`), [/<unknown>$/]);
  t.match(changed(`rm ${'*/../'.repeat(10)}x`).at(-1), /\*\*/, 'a glob is followed only so far');
});
