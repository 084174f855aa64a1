import { existsSync, mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { CoreRig, DIRECT, GROUP, readLines, readText, write } from '../support/core-rig.js';
import { parseQuery } from '../../dist/daemon/actions/approvals/query.js';
import { duration, report } from '../../dist/daemon/actions/approvals/report.js';

const NOW = 1791468000;
const row = (age, surface, choice, outcome, wait_s, more) => ({
  ts: NOW - age,
  session_id: 's1',
  surface,
  pattern: 'recursive delete',
  choice,
  outcome,
  decided_by: surface === 'smart' ? 'aux_llm' : '',
  coalesced: false,
  wait_s,
  ...more,
});
const reportOn = (rows, words) => report(rows, parseQuery(words.split(' ')), NOW, 0);
const logIn = (rig) => `${rig.home}/plugin-data/approval-ledger/approvals.jsonl`;
const jsonLines = (rows) => rows.map((each) => `${JSON.stringify(each)}\n`).join('');

t.test("approval-ledger's five decisions give its two tables", async (t) => {
  const rows = [
    row(4.5, 'cli', 'deny', 'denied', 0.612),
    row(4.1, 'cli', 'once', 'approved', 0.3),
    row(2, 'smart', 'smart_deny', 'denied', 1.01),
    row(1.4, 'cli', 'deny', 'denied', 0.6),
    row(1, 'smart', 'smart_approve', 'approved', 0.002),
  ];
  t.hasStrict(reportOn(rows, 'all'), {
    heading: 'Approvals, all recorded:',
    table: `pattern           asked  approved  denied  unanswered  median wait
recursive delete      5         2       3           0         0.6s`,
  });
  t.hasStrict(reportOn(rows, 'all recent'), {
    heading: 'Approvals, all recorded, newest 5 of 5:',
    table: `when             pattern  surface         answer  wait
1s ago  recursive delete    smart  smart_approve  0.0s
1s ago  recursive delete      cli           deny  0.6s
2s ago  recursive delete    smart     smart_deny  1.0s
4s ago  recursive delete      cli           once  0.3s
4s ago  recursive delete      cli           deny  0.6s`,
  });
});

t.test('windows, groups and durations', async (t) => {
  const rows = [
    row(3 * 86_400, 'cli', 'once', 'approved', 2, { session_id: 'old' }),
    row(7200, 'gateway', 'deny', 'denied', 6),
    row(7200, 'gateway', 'deny', 'denied', 90, { coalesced: true }),
    row(60, 'cli', 'timeout', 'unanswered', 300, { pattern: 'plugin_rule:memory-shield:user:remove:eaa53d9f594c' }),
    row(50, 'cli', 'odd', 'other', 1, {
      pattern: 'plugin_rule:memory-shield:user:remove:7ee66d323bba',
      session_id: '',
    }),
  ];
  t.equal(
    reportOn(rows, '7d').table,
    `pattern                    asked  approved  denied  unanswered  median wait
plugin_rule:memory-shield      2         0       0           1            -
recursive delete               2         1       1           0         4.0s
total                          4         1       1           1         4.0s`,
  );
  const counts = (words) => reportOn(rows, words).rows.map(({ name, asked }) => `${name} ${asked}`);
  t.same(counts('surfaces'), ['cli 2', 'gateway 1']);
  t.same(counts('1h all session surfaces days'), ['cli 1', 'gateway 1']);
  t.same(counts('days 1h all'), ['2026-10-08 3', '2026-10-05 1']);
  t.equal(reportOn(rows, '1h 7d').heading, 'Approvals, last 1 hour:');
  t.equal(reportOn([], 'day').heading, 'Approvals, last 24 hours: none recorded.');
  t.same([null, 0.25, 0.75, 9.96, 42.9, 187, 3900].map(duration), [
    '-',
    '0.2s',
    '0.8s',
    '10.0s',
    '42s',
    '3m07s',
    '1h05m',
  ]);
});

t.test('rows pair under concurrency, and hold no command', async (t) => {
  const rig = await CoreRig.start(t);
  const first = await rig.openCard('rm -rf private-name', { description: 'private-name', session_key: 'private-name' });
  await sleep(50);
  const second = await rig.openCard('rm -rf private-name', { session_key: 'private-name' });
  await second('once');
  await first('transport_failed');
  await rig.hook('post_approval_response', { coalesced: true, pattern_key: 'é'.repeat(90) });
  const rows = readLines(logIn(rig));
  t.same(Object.keys(rows[0]), [
    'ts',
    'session_id',
    'surface',
    'pattern',
    'choice',
    'outcome',
    'decided_by',
    'coalesced',
    'wait_s',
  ]);
  t.same(
    rows.map(({ outcome }) => outcome),
    ['approved', 'unanswered', 'other'],
  );
  t.ok(rows[0].wait_s >= 0 && rows[1].wait_s > rows[0].wait_s, 'each answer is timed from its own prompt');
  t.hasStrict(rows[2], {
    surface: 'unknown',
    choice: 'unknown',
    pattern: 'é'.repeat(80),
    coalesced: true,
    wait_s: null,
  });
  t.notMatch(readText(logIn(rig)), 'private-name');
});

t.test('an existing log carries on, and one bad row breaks nothing', async (t) => {
  const rig = await CoreRig.start(t);
  const good = row(0, 'cli', 'once', 'approved', 1, { ts: Date.now() / 1000, pattern: '=cmd|"a",```\x1b[2J' });
  write(logIn(rig), `\uFEFF${jsonLines([good, { ...good, ts: 'noon', wait_s: 'long', pattern: 7 }, [1], null])}{"torn`);
  await rig.deny('rm -rf a');
  t.match(await rig.slash('', 'approval-log'), /\ntotal +2 /);
  t.match(await rig.slash('all days', 'approval-log'), /\nunknown +1 .*\ntotal +3 /);
  t.equal(
    (await rig.as(DIRECT).slash('all recent', 'approval-log')).match(/```/g).length,
    2,
    'a chat gets one code fence',
  );
  t.match((await rig.cli('approvals')).stdout, /Asked by day:\n\d{4}-\d\d-\d\d {2}█+ \d/);
  t.notMatch((await rig.cli('approvals')).stdout, '\x1b');
  t.match(JSON.parse((await rig.cli('approvals', 'surfaces', '--json')).stdout).rows, [{ name: 'cli', asked: 2 }]);
  t.same((await rig.cli('approvals', '--csv')).stdout.split('\r\n').slice(0, 2), [
    'pattern,asked,approved,denied,unanswered,median_wait_s',
    '"\'=cmd|""a"",``` [2J",1,1,0,0,1',
  ]);

  for (const word of ['0d', '10000h', '30m'])
    t.match(await rig.slash(`${word} clear`, 'approval-log'), `Unknown option: ${word}\n\n/approval-log`);
  t.match(await rig.slash('7d clear', 'approval-log'), /takes no window/);
  t.match(await rig.as(GROUP).slash('clear', 'approval-log'), /Only the owner.*scar approvals clear/);
  t.match(await rig.slash('clear', 'approval-log'), /held 3 rows/);
  t.notOk(existsSync(logIn(rig)));
});

t.test('rotation, the setting, and a log that cannot be written', async (t) => {
  const rig = await CoreRig.start(t, { approval_log: false });
  await rig.deny('shred a');
  t.notOk(existsSync(logIn(rig)));
  rig.configure({});
  write(logIn(rig), jsonLines(Array(13_000).fill(row(0, 'cli', 'once', 'approved', 1))));
  await rig.deny('git push -f');
  const rows = readLines(logIn(rig));
  t.same([rows.length, rows.at(-1).choice], [5000, 'deny']);
  rig.newHome();
  mkdirSync(logIn(rig), { recursive: true });
  await rig.deny('rm -rf a');
  t.equal(await rig.verdict('rm -fr b'), 'block');
});
