import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { eventually, machine, MAIN, ROOT, write } from './machine.js';

const line = (msg) => `${JSON.stringify({ level: 30, time: 0, msg })}\n`;

t.test('logs shows the last lines, readably', async (t) => {
  const m = machine(t);
  t.match(m.scar(['logs']), { status: 2, stderr: /no log/ });
  write(m.log, `${line('first')}${line('second')}not JSON\n`);
  t.match(m.scar(['logs', '-n', '2']), { status: 0, stdout: /^\[19.*INFO: second\nnot JSON\n$/ });
  t.match(m.scar(['logs', '-n', 'x']), { status: 2, stderr: /whole number/ });
});

t.test('logs -f carries on when the file is cut', async (t) => {
  const m = machine(t);
  write(m.log, line('a long first line'));
  const follower = m.spawn(process.execPath, [MAIN, 'logs', '-f']);
  let shown = '';
  follower.stdout.on('data', (text) => (shown += text));
  t.ok(await eventually(() => shown.includes('first')));
  write(m.log, '');
  appendFileSync(m.log, line('next'));
  t.ok(await eventually(() => shown.includes('INFO: next')));
  follower.kill('SIGINT');
  t.same(await once(follower, 'exit'), [0, null]);
});

t.test("a real daemon's log reads through pino-pretty", async (t) => {
  const m = machine(t);
  m.scar(['start']);
  m.scar(['stop']);
  const piped = m.run('sh', ['-c', 'tail "$0" | "$1"', m.log, join(ROOT, 'node_modules/.bin/pino-pretty')]);
  t.match(piped.stdout, /INFO/);
  t.match(m.scar(['logs']).stdout, /INFO/);
});
