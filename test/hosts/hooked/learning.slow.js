import { appendFileSync, rmSync, symlinkSync } from 'node:fs';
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
    t.match(chat.sayNo(await chat.openCard('git push -f')), { length: 1, 0: /^scar #\d+ kept .*!scar forget \d+$/ });
    t.equal(chat.prompt().line, undefined);
    for (const other of HOSTS) {
      t.match(new Chat(m, other).call('git push origin +main'), { verdict: 'deny', line: /!scar pass \w+/ }, other);
    }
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
    ['deny', 'deny', 'deny', 'allow', 'allow', 'allow'],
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
    for (const chat of [named, linked]) chat.sayNo(await chat.openCard('git push -f'));
    t.same(m.scars(), []);
  });
});
