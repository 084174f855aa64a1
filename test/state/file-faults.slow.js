import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { CoreRig, until, write } from '../support/core-rig.js';
import { parseJson } from '../../dist/daemon/common/files.js';

const rig = await CoreRig.start(t);
const status = () => rig.rpc('status', { home: rig.home });

function dangle(path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(join(rig.scratch, 'unmounted'), path);
}

t.test('a link that leads nowhere makes the ledger unreadable, not absent', async (t) => {
  for (const place of [(ledger) => ledger, dirname, (ledger) => dirname(dirname(ledger))]) {
    rig.newHome();
    dangle(place(rig.ledger));
    t.match((await status()).ledger, { state: 'unreadable', problem: /symbolic link that leads nowhere/ });
    t.equal(await rig.verdict('rm -rf a'), 'block');
    await rig.deny('git push -f');
    t.ok(lstatSync(place(rig.ledger)).isSymbolicLink() && !existsSync(rig.ledger), 'the link is left as it is');
  }
});

const FAULTS = {
  'is a folder': (path) => mkdirSync(path),
  'is a pipe': (path) => spawnSync('mkfifo', [path]),
  'is larger than': (path) => {
    write(path, '');
    truncateSync(path, 33_000_000);
  },
};

const LOGS = [
  ['approval-ledger/approvals.jsonl', 'approval-log', 'all'],
  ['scar/history.jsonl', 'scar', 'history'],
  ['memory-shield/audit.jsonl', 'memory-shield', 'log'],
];

t.test('a log that cannot be used is reported as that, and stops no guard', async (t) => {
  for (const [cause, make] of Object.entries(FAULTS)) {
    rig.newHome();
    const paths = LOGS.map(([name]) => join(rig.home, 'plugin-data', name));
    for (const path of paths) {
      mkdirSync(dirname(path), { recursive: true });
      make(path);
    }
    await rig.deny('rm -rf a');
    t.match(await rig.run('rm -rf b'), { message: /scar #1/ });
    for (const [index, [, command, words]] of LOGS.entries()) {
      t.match(await rig.slash(words, command), `${paths[index]} cannot be read: it ${cause}`);
    }
  }
});

t.test('every kind of JSON syntax error names its line, and quotes nothing', async (t) => {
  const broken = [
    '"a": nope',
    '"a": 1,}',
    "'a': 1",
    'a: 1',
    '"a" 1',
    '"a": 1 "b": 2',
    '"a": "open',
    '"a": "\\x"',
    '"a": 01',
  ];
  broken.push('"a": [1,]', '// note', '"a": "\t"', '"a": 1}}', '"a": .5', '"a": True', '“a”: 1', '"a":\u00a01');
  for (const line of broken) {
    for (const end of ['\n', '\r\n'])
      t.throws(() => parseJson(`{${end}"z": 0,${end}${line}${end}}`), / at line 3 \([a-z ]+\)$/, line);
  }
  t.throws(() => parseJson('{\n"a": 1\n\n'), / at line 2 /, 'cut short');
});

t.test('a settings error names the line', async (t) => {
  const family = '"families": [{"id": "mine", "name": "a",\n';
  for (const [text, problem] of [
    ['"reach": deep', /not valid JSON at line 3/],
    ['"reach": "far"', /reach: .*\(line 3\)/],
    ['"raech": "deep"', /raech: unknown key \(line 3\)/],
    ['"max_scars": "many"', /max_scars: .*\(line 3\)/],
    ['"memory_shield": {\n"enabled": 1}', /memory_shield.enabled: .*\(line 4\)/],
    ['"families_off": [\n"nothing"]', /no family nothing \(line 4\)/],
    [`${family}"rules": [{"command": "a"}],\n"examples": {"match": ["b"], "no_match": []}}]`, /match.0: .*\(line 5\)/],
  ]) {
    write(rig.config, `{\n"max_scars": 5,\n${text}\n}`);
    await until(async () => problem.test((await status()).settings.problem));
    t.match((await status()).settings.problem, problem);
  }
});

t.test('a settings link that leads nowhere leaves the last good settings in force', async (t) => {
  rig.configure({ reach: 'classic' });
  await status();
  rmSync(rig.config);
  dangle(rig.config);
  t.match(await status(), { reach: 'classic', settings: { problem: /symbolic link that leads nowhere/ } });
});
