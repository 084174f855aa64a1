import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import t from 'tap';
import { Disk } from '../../dist/daemon/disk/disk.js';
import { Scripts } from '../../dist/daemon/engine/scripts.js';
import { DOWNLOAD } from '../../dist/daemon/common/unknown.js';
import { readShell } from '../support/reading.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'scar-scripts-')));
t.teardown(() => rmSync(scratch, { recursive: true }));

/** A project folder and one chat's notes on it. */
class Project {
  folder = mkdtempSync(join(scratch, 'p'));
  notes = { scripts: {} };

  get scripts() {
    return new Scripts(this.notes, new Disk());
  }

  has(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
    return this;
  }

  keep(changes) {
    for (const [table, rows] of Object.entries(changes)) {
      for (const [key, row] of Object.entries(rows)) {
        if (row === null) delete this.notes[table][key];
        else this.notes[table][key] = row;
      }
    }
    return this;
  }

  writesOf(name, text) {
    return [{ path: join(this.folder, name), text, append: false }];
  }

  agentWrites(name, text, onDisk = text) {
    const writes = this.writesOf(name, text);
    const open = this.scripts.openWrites(writes);
    this.keep(this.scripts.notesOn(writes)).has(name, onDisk);
    return this.keep(this.scripts.notesAfter(open, true, false));
  }

  read(command) {
    const { scripts, folder } = this;
    return readShell(command, 'deep', { cwd: folder, agentFile: (path) => scripts.versionsOf(path), disk: new Disk() });
  }

  /** The last word of each rm. */
  removes(command) {
    const removals = this.read(command).invocations.filter(({ program }) => program === 'rm');
    return removals.map(({ args }) => args.at(-1)).join(' ');
  }
}

t.test('only what a change newly runs counts', async (t) => {
  for (const [name, before, after, command, removed] of [
    ['a.sh', 'rm -rf dist', '\n  rm -rf "dist" # old\nmake', 'sh a.sh', ''],
    ['a.sh', 'rm -rf dist', 'rm -rf dist; rm -rf src', 'sh a.sh', 'src'],
    ['a.sh', 'rm -rf "$1" ~/b', 'make\nrm -rf "$1" ~/b', 'sh a.sh out', ''],
    ['a.sh', 'd=dist\nrm -rf $d', 'd=src\nrm -rf $d', 'sh a.sh', 'src'],
    ['a.sh', 'rm -rf *', 'cd /\nrm -rf *', 'sh a.sh', '*'],
    ['a.sh', 'f() {\nrm -rf $1\n}\nf dist', 'f() {\nrm -rf $1\n}\nf dist\nf src', 'sh a.sh', 'src'],
    ['a.sh', 'f() {\nrm -rf dist\n}', 'f() {\nrm -rf dist\n}\nf', 'sh a.sh', 'dist'],
    ['a.sh', 'cat <<E\nrm -rf src\nE', 'rm -rf src\nE', 'sh a.sh', 'src'],
    [
      'a.sh',
      'case $1 in\nclean) rm -rf dist;;\nesac',
      'case $1 in\nclean) rm -rf dist;;\nb) ls;;\nesac',
      'sh a.sh clean',
      '',
    ],
    ['a.sh', 'rm -rf dist', 'rm -rf dist', 'sh a.sh', 'dist'],
    ['a.sh', 'rm -rf dist', 'rm -rf dist\nls\n', 'echo "rm -rf src" >> a.sh; sh a.sh', 'src'],
    ['a.py', 'shutil.rmtree("dist")', 'print(1)\nshutil.rmtree("dist")\nos.remove("b")', 'python3 a.py', 'b'],
    ['a.py', `shutil.rmtree("dist")\n${'x = 1\n'.repeat(900)}`, 'shutil.rmtree("dist")', 'python3 a.py', ''],
    ['tool', '#!/usr/bin/env node\nfs.rmSync("dist")', '#!/usr/bin/env node\n\nfs.rmSync("dist")', './tool', ''],
  ]) {
    t.equal(new Project().has(name, before).agentWrites(name, after).removes(command), removed, JSON.stringify(after));
  }
});

t.test('an old line that runs a script of the agent’s hides nothing', async (t) => {
  const project = new Project().has('a.sh', 'sh b.sh').agentWrites('a.sh', 'sh b.sh\nls');
  t.equal(project.agentWrites('b.sh', 'rm -rf src').removes('sh a.sh'), 'src');
});

t.test('the notes hold no text', async (t) => {
  const project = new Project().has('a.sh', 'login hunter2').agentWrites('a.sh', 'login hunter3');
  t.notMatch(JSON.stringify(project.notes), /hunter|login/);
});

t.test('a download stays a download until it is written over', async (t) => {
  const project = new Project().agentWrites('a.sh', `${DOWNLOAD}\n`, 'ls');
  const runsDownload = () => project.read('sh a.sh').invocations.some(({ program }) => program === '(download)');
  t.ok(runsDownload());
  project.agentWrites('a.sh', 'pwd');
  t.notOk(runsDownload());
});

t.test('a script past the limit is refused, however large', async (t) => {
  t.match(new Project().agentWrites('a.sh', 'ls\n'.repeat(400_000)).read('sh a.sh').limit, 'too-long');
});

t.test('package.json scripts', async (t) => {
  const old = { clean: 'rm -rf dist', build: 'rm -rf out && tsc', ci: 'npm run check', check: 'ls' };
  const scripts = {
    ...old,
    build: 'rm -rf out && tsc -b',
    check: 'rm -rf check',
    tidy: 'rm -rf tidy',
    all: 'run-s clean tidy',
    loop: 'npm run loop',
    pretest: 'rm -rf pretest',
    test: 'tap',
    postinstall: 'rm -rf postinstall',
  };
  const project = new Project()
    .has('package.json', JSON.stringify({ scripts: old }))
    .has('src/a.js', '')
    .has('lib/package.json', '{}')
    .agentWrites('package.json', JSON.stringify({ scripts }, null, 2))
    .agentWrites('web/package.json', '{"scripts": {"tidy": "rm -rf web"}}');
  for (const [removed, ...commands] of [
    ['tidy', 'npm run tidy', 'npm -s run-script tidy', 'pnpm tidy', 'pnpm run tidy', 'yarn tidy', 'bun run tidy'],
    ['tidy', 'cd src && npm run tidy', 'npm run all', 'npm --unheard-of 1 run tidy'],
    ['more', 'npm run tidy -- more', 'yarn tidy more', `npm pkg set scripts.a='rm -rf more' && npm run a`],
    ['web', 'npm --prefix web run tidy', 'npm run tidy -w web', 'pnpm -C web tidy', 'yarn --cwd web run tidy'],
    ['check', 'npm run ci'],
    ['pretest', 'npm test', 'npm t', 'yarn test'],
    ['postinstall', 'npm install', 'npm ci', 'yarn', 'pnpm i'],
    ['', 'npm run clean', 'npm run build', 'npm tidy', 'npm run', 'npm run loop', 'npm view tidy', 'npm i left-pad'],
    ['', 'cd lib && npm run tidy', 'npm ci --ignore-scripts', 'pnpm rm -r tidy'],
  ]) {
    for (const command of commands) t.equal(project.removes(command), removed, command);
  }
  t.equal(project.read('npm run loop').limit, undefined);
  t.match(project.read('npm run tidy').invocations.at(-1), { file: join(project.folder, 'package.json'), line: 7 });
});

t.test('a runner gives the program that it runs', async (t) => {
  const runners = ['npx', 'pnpm exec', 'pnpm', 'yarn', 'yarn run', 'bun', 'uv run', 'bundle exec', 'python3 -m'];
  for (const runner of runners) {
    const { program, args } = readShell(`${runner} tool db reset --force`).invocations.at(-1);
    t.same([program, ...args], ['tool', 'db', 'reset', '--force'], runner);
  }
});

t.test('Makefile targets', async (t) => {
  const old = 'OUT = dist\nall: build\nbuild:\n\tcc a.c\nclean:\n\trm -rf $(OUT)\n';
  const added = [
    'D := a',
    'D += b # both',
    'define wipe',
    'rm -rf defined',
    'endef',
    'build: prepare',
    'prepare: ; @rm -rf prepare',
    'tidy: clean',
    '\t-$(RM) -r \\',
    '\t  $(D)',
    'each:',
    '\tfor d in each; do rm -rf $$d; done',
    'own twin:',
    '\trm -rf $@',
    'canned:',
    '\t$(wipe)',
    'again:',
    '\t+$(MAKE) own',
    'loop: loop',
    '\t$(MAKE) loop',
    'wipe-%:',
    '\trm -rf ${HOME}',
  ];
  const project = new Project()
    .has('Makefile', old)
    .agentWrites('Makefile', old + added.join('\n'))
    .agentWrites('sub/Makefile', 'X := $(shell rm -rf reading)\n.DEFAULT_GOAL = b\na:\n\trm -rf a\nb:\n\trm -rf b')
    .agentWrites('other.mk', 'a:\n\trm -rf other');
  for (const [removed, ...commands] of [
    ['prepare', 'make', 'make -j 4', 'make all', 'gmake -k build'],
    ['b', 'make tidy'],
    ['c', 'make tidy D=c'],
    ['each', 'make each'],
    ['own', 'make own', 'make again'],
    ['defined', 'make canned'],
    ['/home/me', 'make wipe-all'],
    ['reading b', 'make -C sub', 'cd sub && make'],
    ['reading', 'make -n -C sub'],
    ['other', 'make -f other.mk'],
    ['', 'make clean', 'make clean OUT=b', 'make -n tidy', 'make --version', 'make loop', 'make nothing'],
  ]) {
    for (const command of commands) t.equal(project.removes(command), removed, command);
  }
  const changed = new Project().has('Makefile', old).agentWrites('Makefile', old.replace('dist', 'src'));
  t.equal(changed.removes('make clean'), 'src', 'a changed variable changes the target');
  const doubling = Array.from({ length: 30 }, (_, n) => `V${n} = $(V${n + 1})$(V${n + 1})`).join('\n');
  t.match(new Project().agentWrites('Makefile', `${doubling}\na:\n\t$(V0)`).read('make').limit, 'too-expanded');
});
