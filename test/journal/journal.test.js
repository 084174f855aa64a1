// The journal by itself, on real folders. The scenes show what the person gets from it.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { until, write } from '../support/core-rig.js';

const { settings: schema } = await import('../../dist/proto/settings.js');
const { Journal } = await import('../../dist/daemon/journal/journal.js');
const { JournalDisks } = await import('../../dist/daemon/server/journal-disks.js');

const disks = new JournalDisks();
t.teardown(() => disks.close());

const RAN = { ran: true };

class Project {
  faults = [];

  constructor(t, { canWatch = true, mounts = () => disks.mounts(), onThread, ...settings } = {}) {
    this.top = realpathSync(mkdtempSync(join(tmpdir(), 'scar-journal-')));
    this.folder = join(this.top, 'project');
    this.store = join(this.top, 'store');
    this.disks = { canWatch, mounts, onThread: onThread ?? ((work) => disks.onThread(work)) };
    this.configure(settings);
    mkdirSync(this.folder);
    this.restart();
    t.teardown(() => {
      this.journal.close();
      rmSync(this.top, { recursive: true });
      if (this.faults.length) throw this.faults[0];
    });
  }

  configure(settings) {
    this.settings = schema.parse({ undo: 'all', ...settings });
  }

  restart() {
    this.journal?.close();
    const warn = (error) => this.faults.push(error);
    this.journal = new Journal({ folder: this.store, excluded: [], disks: this.disks, warn });
  }

  sh(command) {
    return execFileSync('bash', ['-ec', command], { cwd: this.folder, encoding: 'utf8' });
  }

  async begin({ chat = 'a', deletes = [], roots = [this.folder], waitMs = Infinity, ...plan } = {}) {
    const origin = { kind: 'call', home: '', host: '', command: '', chat, turn: '1', project: this.folder, label: '' };
    const named = deletes.map((name) => ({ path: join(this.folder, name), fate: 'deleted' }));
    const whole = { origin, key: '', roots, named, targets: named, ...plan };
    return (await this.journal.begin(whole, this.settings, waitMs)).id;
  }

  async end(id, ending = RAN) {
    this.step = await this.journal.end(id, this.settings, ending);
    await this.journal.upkeep.trim(this.settings);
    return this.changesOf(this.step);
  }

  async call(command, plan) {
    const id = await this.begin(plan);
    this.sh(command);
    return this.end(id);
  }

  /** For each path: what was there, as its text, its kind or the reason that it is not kept, or else `made`. */
  changesOf(step) {
    const inWords = (version) => {
      if (!version) return 'made';
      if (version.notKept) return `(${version.notKept.reason})`;
      if (version.kind !== 'file') return version.kind;
      const bytes = Buffer.concat([...this.journal.contents.read(version.hash)]);
      return bytes.length > 100 ? 'kept' : bytes.toString().trim();
    };
    const { files = [] } = step ? this.journal.steps.changesOf(step.id) : {};
    return Object.fromEntries(
      files.map(({ path, before, isShared }) => [relative(this.folder, path), inWords(before) + (isShared ? '?' : '')]),
    );
  }

  get between() {
    const steps = this.journal.steps.all().filter(({ kind }) => kind === 'between');
    return steps.map((step) => this.changesOf(step));
  }

  get storedFiles() {
    const paths = readdirSync(this.store, { recursive: true }).map((name) => join(this.store, name));
    return paths.filter((path) => statSync(path).isFile());
  }
}

for (const canWatch of [true, false]) {
  t.test(`a look finds each kind of change, ${canWatch ? 'with a' : 'with no'} watcher`, async (t) => {
    const project = new Project(t, { canWatch });
    project.sh('mkdir -p d/e o && for f in a b c d/e/f o/f; do echo $f > $f; done && ln c o/same && ln -s a link');
    const rows = [
      ['touch a && cp -p a ../a && cp ../a a', {}],
      ['echo x > ../a && touch -r a ../a && cp -p ../a a', { a: 'a' }],
      ['chmod 600 b && chmod 700 d', { b: 'b', d: 'folder' }],
      ['echo new > c', { c: 'c', 'o/same': 'c' }],
      ['ln -sfn b link && mkfifo pipe', { link: 'link' }],
      ['rm -r d/e && mkdir d/e && echo again > d/e/f', { 'd/e/f': 'd/e/f' }],
      ['echo third > d/e/f', { 'd/e/f': 'again' }],
      ['mv d/e d/g', { 'd/e': 'folder', 'd/e/f': 'third', 'd/g': 'made', 'd/g/f': 'made' }],
      ['echo fourth > d/g/f', { 'd/g/f': 'third' }],
      ['rm -r d/g && ln -s ../o d/g', { 'd/g': 'folder', 'd/g/f': 'fourth' }],
      ['rm b && mkdir b && echo in > b/f', { b: 'b', 'b/f': 'made' }],
      [`echo x > "$(printf 'caf\\351')"`, { 'caf\udce9': 'made' }],
      ['rm caf*', { 'caf\udce9': 'x' }],
      ['cp -a . ../copy && rm -r "$PWD" && mv ../copy "$PWD" && cd "$PWD" && echo other > b/f', { 'b/f': 'in' }],
      ['echo last > b/f', { 'b/f': 'other' }],
    ];
    for (const [command, changes] of rows) t.same(await project.call(command), changes, command);
    t.same(project.between, []);

    project.sh('echo mine > a');
    const id = await project.begin();
    project.restart();
    project.sh('rm a');
    t.same(await project.end(id), { a: 'mine' }, 'the index and the open call outlast a restart');
    t.same(project.between, [{ a: 'x' }], "and the person's edit belongs to no call");
  });
}

t.test('what is not followed', async (t) => {
  const project = new Project(t, { undo_limits: { file_mb: 0.001, call_mb: 0.01 } });
  project.sh(`git init -q && echo {} > package.json && printf 'dist\\ndata\\n' > .gitignore
    mkdir -p node_modules dist data tagged env/lib app/lib && touch env/pyvenv.cfg app/pyvenv.cfg app/main.py
    echo 'Signature: 8a477f597d28d172789f06886806bc55' > tagged/CACHEDIR.TAG
    for d in node_modules dist data tagged env/lib app/lib .git; do echo old > $d/f; done
    head -c 2000 /dev/zero | tee large named > /dev/null && head -c 20000 /dev/zero > huge`);
  const write = 'for f in */f */lib/f .git/f; do echo new > $f; done';
  t.same(await project.call(write), { 'data/f': 'old', 'app/lib/f': 'old' });
  t.same(await project.call('rm -r large named huge dist', { deletes: ['named', 'huge'] }), {
    large: '(too-large)',
    named: 'kept',
    huge: '(too-large)',
    dist: '(not-followed)',
  });
  t.same(await project.call('rm node_modules/f', { deletes: ['node_modules/f'] }), { 'node_modules/f': 'new' });
});

t.test('a root inside another, and what a chat makes outside', async (t) => {
  const project = new Project(t);
  project.sh('mkdir inner && echo a > inner/a && echo b > b');
  await project.call('true');
  t.same(await project.call('echo 2 | tee inner/a b', { roots: [join(project.folder, 'inner')] }), { 'inner/a': 'a' });
  t.same(await project.call('echo 3 | tee inner/a b'), { 'inner/a': '2', b: '2' });

  const targets = [{ path: join(project.top, 'work'), fate: 'written' }];
  t.same(await project.call('mkdir ../work && echo 1 > ../work/f', { targets }), {
    '../work': 'made',
    '../work/f': 'made',
  });
  t.same(await project.call('echo 2 > ../work/f'), { '../work/f': '1' });
  project.journal.endTurn('a');
  t.same(await project.call('echo 3 > ../work/f'), {});
});

t.test(
  'a path that a call names in another project, and a protected one in a folder that is not followed',
  async (t) => {
    const project = new Project(t);
    project.sh('mkdir ../other node_modules && echo a > ../other/a && echo b > node_modules/b');
    await project.call('true', { roots: [join(project.top, 'other')] });
    t.same(await project.call('rm ../other/a', { deletes: ['../other/a'] }), { '../other/a': 'a' });
    const guarded = [join(project.folder, 'node_modules/b')];
    t.same(await project.call('rm node_modules/b', { guarded }), { 'node_modules/b': 'b' });
  },
);

t.test('what a chat has made', async (t) => {
  const project = new Project(t);
  const made = () => [...project.journal.madeBy('a').files.keys()].map((path) => relative(project.folder, path)).sort();
  project.sh('echo mine > mine');
  const making = { isUnread: true, written: [], visited: [], except: [], removedAt: 0 };
  await project.call('echo 1 > a && echo 2 > b && mv mine moved', { making });
  project.sh('echo mine > b');
  await project.call('echo 3 | tee a b', { making });
  t.same(made(), ['a']);
  project.restart();
  t.same(made(), ['a']);
  t.equal(project.journal.madeBy('b').files.size, 0);
});

t.test('overlapping calls', async (t) => {
  const project = new Project(t);
  project.sh('for f in a b c; do echo $f > $f; done');
  const naming = await project.begin({ deletes: ['a'] });
  project.sh('rm c');
  const other = await project.begin({ chat: 'b' });
  project.sh('rm a b');
  t.same(await project.end(other), { b: 'b?' });
  project.restart();
  t.same(await project.end(naming), { a: 'a', c: 'c' });

  project.sh('mkdir d && echo e > d/e');
  const ids = [await project.begin({ chat: 'b' }), await project.begin({ deletes: ['d/e'] })];
  project.sh('rm -r d && touch d');
  t.same(await project.end(ids[0]), {});
  t.same(await project.end(ids[1]), { d: 'folder', 'd/e': 'e' }, 'a folder goes with the file that is named');
});

t.test('what the person does while a card is open', async (t) => {
  const project = new Project(t);
  project.sh('echo first | tee a b');
  const id = await project.begin();
  project.sh('echo second | tee a b');
  await project.journal.lookDuring(id, project.settings);
  await sleep(400);
  const closedAt = Date.now();
  project.sh('rm a');
  t.same(await project.end(id, { ran: true, card: { closedAt } }), { a: 'second' });
  t.same(project.between, [{ a: 'first', b: 'first' }]);

  const refused = await project.begin({ deletes: ['b'] });
  project.sh('rm b');
  await project.journal.lookDuring(refused, project.settings);
  t.same(await project.end(refused, { ran: false }), {});
  t.same(project.between.at(-1), { b: 'second' });
});

t.test('a database is one version', async (t) => {
  const project = new Project(t);
  const python = (code) => `python3 -c "import os, sqlite3; db = sqlite3.connect('app.db'); ${code}; os._exit(0)"`;
  project.sh(python("db.executescript('pragma journal_mode=wal; create table t(a)')"));
  t.same(await project.call(python("db.execute('select * from t')")), {}, 'reading it changes nothing');
  t.same(await project.call(python("db.executescript('drop table t')")), {
    'app.db': 'kept',
    'app.db-wal': 'kept',
    'app.db-shm': 'kept',
  });
});

t.test('the settings', async (t) => {
  const project = new Project(t, { undo: 'off' });
  project.sh('echo a > a && echo b > b && echo c > c');
  t.same(await project.call('rm a'), { a: '(setting)' });
  t.notOk(project.storedFiles.some((path) => path.includes('/contents/')));
  project.configure({ undo: 'all' });
  t.same(await project.call('rm b'), { b: 'b' });
  project.configure({ undo: 'spared' });
  t.same(await project.call('rm c'), { c: '(setting)' });
});

t.test('the store is private, and shredding leaves nothing in it', async (t) => {
  const project = new Project(t);
  project.sh('echo planted1 > key');
  await project.call('echo planted2 > key');
  t.throws(() => project.sh(`grep -rq planted ${project.store}`));
  t.equal(project.sh(`find ${project.store} -perm -g+r -o -perm -o+r`), '');
  const targets = [{ path: join(project.folder, 'key'), fate: 'deleted', leftOut: 'shredded' }];
  t.same(await project.call('rm key', { targets }), { key: '(shredded)' });
  t.same(
    project.storedFiles.filter((path) => path.includes('/contents/')),
    [],
  );
});

t.test('past the bounds, overwritten versions go first, and a loss last', async (t) => {
  const project = new Project(t, { undo_limits: { total_mb: 1 } });
  const steps = {};
  const call = async (name, command, isLoss) => {
    write(join(project.folder, name), randomBytes(220_000));
    const id = await project.begin();
    project.sh(command);
    steps[name] = await project.journal.end(id, project.settings, RAN);
    const { files, refs } = project.journal.steps.changesOf(id);
    project.journal.steps.change(id, { isLoss }, { files: files.map((change) => ({ ...change, isLoss })), refs });
    await project.journal.upkeep.trim(project.settings);
  };
  const kept = () => Object.keys(steps).filter((name) => project.changesOf(steps[name])[name] === 'kept');
  await call('lost1', 'rm lost1', true);
  await call('removed', 'rm removed', false);
  await call('written', ': > written', false);
  for (const name of ['lost2', 'lost3']) await call(name, `rm ${name}`, true);
  t.same(kept(), ['lost1', 'removed', 'lost2', 'lost3']);
  await call('lost4', 'rm lost4', true);
  t.same([kept(), project.journal.upkeep.takeNews()], [['lost1', 'lost2', 'lost3', 'lost4'], []]);
  await call('lost5', 'rm lost5', true);
  t.same(kept(), ['lost2', 'lost3', 'lost4', 'lost5']);
  t.match(project.journal.upkeep.takeNews(), [{ kind: 'evicted', step: { id: steps.lost1.id } }]);
  t.ok(project.storedFiles.reduce((sum, path) => sum + statSync(path).size, 0) < 1_000_000);

  project.configure({ undo_limits: { days: 1e-9 } });
  await project.journal.upkeep.sweep(project.settings);
  t.same(
    project.storedFiles.filter((path) => /\/(contents|changes|indexes)\//.test(path)),
    [],
    'and all runs out',
  );
});

t.test('a file is read again if a sweep deletes its bytes just after a thread has stored them', async (t) => {
  let sweeps = 1;
  const project = new Project(t, {
    mounts: () => new Map(),
    async onThread(work) {
      const results = await disks.onThread(work);
      if (work.job === 'read' && sweeps-- > 0) await project.journal.upkeep.sweep(project.settings);
      return results;
    },
  });
  project.sh('echo a > a && echo b > b && sleep 0.03');
  await project.journal.look([project.folder], project.settings, 'whole');
  await project.journal.roots.holding(project.folder).caughtUp();
  t.same(await project.call('rm a b'), { a: 'a', b: 'b' });
});

t.test('the current versions take half of the store', async (t) => {
  const project = new Project(t, { undo_limits: { total_mb: 1 } });
  project.sh(`git init -q && head -c 200000 /dev/urandom > tracked && git add . && head -c 300000 /dev/urandom > mine
    mkdir ../other && head -c 300000 /dev/urandom > ../other/f`);
  await project.call('true');
  t.match(project.journal.upkeep.takeNews(), [{ kind: 'past-bounds', reason: 'no-room' }]);
  t.same(await project.call('echo | tee tracked && touch mine'), { tracked: '(no-room)' }, 'what git has comes last');
  t.same(project.journal.upkeep.takeNews(), [], 'which is said once');

  t.same(await project.call('rm ../other/f', { roots: [join(project.top, 'other')] }), { '../other/f': 'kept' });
  t.notOk(project.journal.isFollowed(project.folder), 'the least used project has made way');
});

t.test('a disk that does not answer holds up no call for long, and no other root at all', async (t) => {
  let revive;
  const revived = new Promise((resolve) => (revive = resolve));
  const isDead = ({ batch }) => JSON.stringify(batch.items).includes('/dead');
  const project = new Project(t, {
    mounts: () => new Map([...disks.mounts(), [join(project.folder, 'dead'), false]]),
    onThread: async (work) => (isDead(work) && (await revived), disks.onThread(work)),
  });
  project.sh('mkdir dead live && echo a > live/a');
  void project.journal.look([project.folder], project.settings, 'whole');
  await until(() => project.journal.roots.holding(project.folder).isSeen);
  t.same(await project.call('rm live/a', { roots: [join(project.folder, 'live')], chat: 'b' }), { 'live/a': 'a' });
  const id = await project.begin({ waitMs: 50 });
  project.sh('touch b');
  revive();
  await project.end(id);
  t.ok(project.step.unseen.includes(join(project.folder, 'dead')), 'the step says what had not been seen');
});
