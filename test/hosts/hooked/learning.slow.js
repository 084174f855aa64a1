import { appendFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { eventually, write } from '../../cli/install/machine.js';
import { Chat, hookedMachine, HOSTS } from './play.js';

const m = hookedMachine(t);
m.setUp(...HOSTS);
const forgetAll = () => m.scars().forEach(({ id }) => m.scar(['forget', '--yes', String(id)]));

for (const host of HOSTS) {
  t.test(`${host}: a No is announced once, and holds in every host`, async (t) => {
    t.teardown(forgetAll);
    const chat = new Chat(m, host);
    t.match(chat.sayNo(await chat.openCard('git push -f')), {
      length: 1,
      0: /^scar #\d+: agents will .*\n.*!scar deny last$/,
    });
    t.equal(chat.prompt().line, undefined);
    for (const other of HOSTS) {
      const there = new Chat(m, other).verdict('git push origin +main', { cwd: chat.project });
      t.equal(there, other === 'claude' ? 'ask' : 'deny', other);
    }
    t.equal(new Chat(m, host).verdict('git push origin +main'), 'allow', 'but only in its project');
  });

  t.test(`${host}: a No on a command with no shape is remembered for the chat`, async (t) => {
    const chat = new Chat(m, host);
    const call = await chat.openCard('npm publish');
    chat.writeRows(call);
    if (chat.events.afterNo) chat.send('afterNo', call);
    t.equal(chat.verdict('env npm  "publish"'), host === 'claude' ? 'ask' : 'deny');
    t.equal(new Chat(m, host).verdict('npm publish'), 'allow');
    chat.prompt();
    t.equal(chat.verdict('npm publish'), host === 'claude' ? 'ask' : 'allow');
  });

  t.test(`${host}: a refusal of a call that scar did not see go to a card keeps no scar`, async (t) => {
    const chat = new Chat(m, host);
    await chat.openCard('touch other');
    t.same(chat.sayNo(chat.call('git push -f')), []);
    t.same(m.scars(), []);
  });
}

t.test('a No that fires no hook is learned all the same', async (t) => {
  for (const host of ['codex', 'gemini']) {
    const chat = new Chat(m, host);
    chat.writeRows(await chat.openCard('git push -f'));
    t.ok(await eventually(() => m.scars().length === 1), host);
    forgetAll();
  }
});

async function learns(t, chat, rows, before = []) {
  t.teardown(forgetAll);
  chat.writeRows({}, before);
  const call = await chat.openCard('git push -f');
  chat.writeRows(call, rows);
  chat.prompt();
  return m.scars();
}

t.test('older versions and editors give weaker evidence, which does for a fresh scar', async (t) => {
  m.scar(['set', 'first_no', 'block']);
  t.teardown(() => m.scar(['set', 'first_no', 'auto']));
  for (const host of ['claude', 'codex']) {
    const { rowsOfOldestNo, rowsOfOldestStart, rowsOfEditorsNo } = new Chat(m, host).events;
    await t.test(`the oldest ${host}`, async (t) => {
      t.match(await learns(t, new Chat(m, host), rowsOfOldestNo, rowsOfOldestStart), [{ fresh: true }]);
    });
    await t.test(`${host} in an editor`, async (t) => {
      t.match(await learns(t, new Chat(m, host), rowsOfEditorsNo), [{ fresh: true }]);
    });
  }
});

t.test('what looks like a No and is none', async (t) => {
  const [claude, codex] = ['claude', 'codex'].map((host) => new Chat(m, host).events);
  const [refusal] = claude.rowsOfOldestNo;
  const cases = {
    'a Yes, and then Esc during the run': ['claude', refusal, { type: 'user', interruptedMessageId: 'a' }],
    'the same, as newer versions write it': ['claude', { ...refusal, toolCallEnded: 'stopped_during_run' }],
    'a headless refusal': ['claude', { ...refusal, entrypoint: 'sdk-cli' }],
    "another hook's refusal": ['claude', { ...claude.rowsOfEditorsNo[0], permissionDecision: { source: 'hook' } }],
    'a stopped run in a Codex that would have written a decline': ['codex', ...codex.rowsOfOldestNo],
  };
  for (const [name, [host, ...rows]] of Object.entries(cases))
    t.same(await learns(t, new Chat(m, host), rows), [], name);
});

t.test('Claude Code with no transcript teaches by its hooks', async (t) => {
  t.teardown(forgetAll);
  const chat = new Chat(m, 'claude');
  rmSync(chat.transcript);
  chat.send('afterNo', await chat.openCard('git push -f'));
  t.match(m.scars(), [{ fresh: true }]);
});

t.test('a folder of transcripts that is a link', async (t) => {
  const projects = join(m.user, '.claude/projects');
  renameSync(projects, join(m.root, 'elsewhere'));
  symlinkSync(join(m.root, 'elsewhere'), projects);
  const chat = new Chat(m, 'claude');
  t.match(await learns(t, chat, chat.events.rowsOfNo), { length: 1 });
});

t.test('headless runs and reflexes keep no scar', async (t) => {
  const claude = Object.assign(new Chat(m, 'claude'), { variables: { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' } });
  const opencode = Object.assign(new Chat(m, 'opencode'), { fields: { subcommand: 'run' } });
  for (const chat of [claude, opencode]) chat.sayNo(await chat.openCard('git push -f'));

  const attached = new Chat(m, 'opencode');
  const call = attached.call('git push -f');
  attached.send('card', call, { at: 1000 });
  attached.send('afterNo', call, { at: 1010 });
  t.same(m.scars(), []);
});

t.test("Codex: a refusal that does not end the turn is not a person's", async (t) => {
  const chat = new Chat(m, 'codex');
  chat.writeRows(await chat.openCard('git push -f'), chat.events.rowsOfNo.slice(0, 1));
  chat.prompt();
  t.same(m.scars(), []);
});

t.test('one No that closes other cards keeps one scar', async (t) => {
  for (const host of ['codex', 'opencode']) {
    const chat = new Chat(m, host);
    const calls = [await chat.openCard('git push -f'), await chat.openCard('git reset --hard')];
    if (host === 'codex') chat.writeRows(calls[0], chat.events.rowsOfNo.slice(0, 1));
    else chat.send('afterNo', calls[0]);
    chat.sayNo(calls[1]);
    t.match(m.scars(), { length: 1, 0: { preview: 'git push -f' } }, host);
    forgetAll();
  }
});

t.test('a No on a plain rm guards that file alone', async (t) => {
  t.teardown(forgetAll);
  const chat = new Chat(m, 'claude');
  for (const name of ['notes', 'other']) write(join(chat.project, name), name);
  chat.sayNo(await chat.openCard('rm notes'));
  const commands = ['rm notes', ': > notes', 'mv notes /tmp', 'rm other', 'rm -rf other', 'cat notes'];
  t.same(
    commands.map((command) => chat.verdict(command)),
    ['ask', 'ask', 'ask', 'allow', 'allow', 'allow'],
  );
});

t.test('a transcript', async (t) => {
  await t.test('is read past damaged rows and a row of 5 MB', async (t) => {
    t.teardown(forgetAll);
    const chat = new Chat(m, 'claude');
    const call = await chat.openCard('git push -f');
    appendFileSync(chat.transcript, `{"declined-call\n\xff\r\n${'x'.repeat(5e6)}\n`);
    chat.sayNo(call);
    t.ok(await eventually(() => m.scars().length === 1));
  });

  await t.test('is not read from before the card', async (t) => {
    const chat = new Chat(m, 'gemini');
    chat.writeRows({ command: 'git push -f', id: 'old' });
    await chat.openCard('git push -f');
    chat.prompt();
    t.same(m.scars(), []);
  });

  await t.test("is not read outside the host's folder, by its name or through a link", async (t) => {
    const [named, linked] = [new Chat(m, 'claude'), new Chat(m, 'claude')];
    named.transcript = join(named.project, 'rows.jsonl');
    write(named.transcript, '');
    rmSync(linked.transcript);
    symlinkSync(named.transcript, linked.transcript);
    for (const chat of [named, linked]) t.same(await learns(t, chat, chat.events.rowsOfNo), []);
  });
});
