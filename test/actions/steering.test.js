import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { CoreRig, CRON, DIRECT, GROUP, readJson, readText, until, write } from '../support/core-rig.js';

let rig;
const YOLO = { HERMES_YOLO_MODE: '1' };
const folders = (...names) => names.forEach((name) => mkdirSync(join(rig.project, name), { recursive: true }));
const offered = ({ message }, verb) =>
  new RegExp(`^/scar (${verb} .*?)(?: to [a-z ]+\\d*[a-z ]*)?$`, 'm').exec(message)?.[1];

function withScar(name, body) {
  t.test(name, async (t) => {
    rig = await CoreRig.start(t);
    await rig.deny('rm -rf /srv/photos');
    await body(t);
  });
}

withScar('a block names its cause, and each way through that it offers works as pasted', async (t) => {
  folders('my out', 'dist');
  const command = 'echo one\nTOKEN=hunter2 sudo rm -fr "my out" dist\necho three';
  const block = await rig.run(command);
  t.match(block.message, /Cause: rm -fr 'my out' dist \(line 2/);
  t.notMatch(block.message, 'hunter2');
  await rig.slash(offered(block, 'except'));
  t.equal(await rig.verdict(command), 'allow');
  t.equal(offered(await rig.run('rm -rf "$SOMEWHERE"'), 'except'), undefined, 'no exception covers an unknown target');

  await rig.slash('deny rm -r a');
  folders('both');
  const twice = await rig.run('rm -rf both');
  t.match(twice.message, /forget 1 .*\n.*forget 2 /);
  await rig.slash(offered(twice, 'except'));
  t.equal(await rig.verdict('rm -rf both'), 'allow', 'it gets the call past both scars');
});

withScar('the person gets one line for a scar and for a block', async (t) => {
  const caller = { home: rig.home, interactive: true };
  const call = { command: 'git push -f', by_id: true };
  const kept = await rig.rpc('approval_response', { caller, event_id: 'a', choice: 'deny', call });
  t.match(kept.notice, /^scar #2 kept .*git push -f.*\nTo undo: \/scar forget 2$/);
  const blocked = await rig.rpc('pre_tool_call', { caller, tool: 'terminal', arguments: { command: 'git push -f' } });
  t.match(
    blocked.notice,
    /^scar blocked git push -f\. You said never to git push -f .*\nOnce: \/scar pass \w{6}\n.*\/scar forget 2$/,
  );
});

withScar('a forgotten id is not given out again', async (t) => {
  await rig.deny('git push -f');
  await rig.slash('forget 2');
  await rig.slash('forget 1');
  await rig.deny('git push -f');
  t.match(await rig.scars(), { length: 1, 0: { id: 3 } });
  t.equal(readJson(rig.ledger).scars[0].id, 3);

  rig.newHome();
  const row = { ts: 1, event: 'forgotten', surface: 'cli', preview: '', scar: '7 2020-01-01T00:00:00+00:00 rm' };
  write(join(rig.home, 'plugin-data/scar/history.jsonl'), row);
  await rig.deny('rm -rf a');
  t.match(await rig.scars(), [{ id: 8 }], 'nor is one that only the history remembers');
});

withScar('pass last is for the last block of that chat', async (t) => {
  t.match(await rig.slash('pass last'), /No recent block/);
  await rig.run('rm -rf mine');
  const job = Object.assign(rig.as(CRON), { chat: 'job' });
  await job.run('rm -rf theirs');
  t.match(await rig.slash('pass last'), /may run once.*rm -rf mine/);
  t.match(await rig.slash('check rm -rf mine'), /^Allowed once/, 'check sees the pass, and does not use it');
  t.equal(await job.verdict('rm -rf theirs'), 'block');
  t.same([await rig.verdict('rm -rf mine'), await rig.verdict('rm -rf mine')], ['allow', 'block']);
  t.match((await rig.cli('pass', 'last')).stdout, /rm -rf mine/);
});

withScar('a pass covers the calls that passed code makes, while it runs', async (t) => {
  await rig.deny('git push -f');
  const code = 'from hermes_tools import terminal\nfor name in names():\n  terminal(f"rm -rf {name}")';
  const nested = (command) =>
    rig.hook('pre_tool_call', { tool_name: 'terminal', args: { command }, task_id: rig.chat });
  t.equal(await rig.verdict('execute_code', { code }), 'block');
  await rig.slash('pass last');
  const directive = await rig.act('execute_code', { code }, async () => {
    t.same([await nested('rm -rf a'), await nested('rm -rf b')], [null, null]);
    t.match(await nested('git push -f'), { action: 'block' }, 'but only past the scars that it was given for');
  });
  t.equal(directive, null);
  t.match(await nested('rm -rf a'), { action: 'block' });
});

withScar("a pass for ask first's block covers the same loss in the calls that the code makes", async (t) => {
  rig.configure({ ask_first: 'irreversible' });
  const yolo = rig.as(YOLO);
  const code = 'from hermes_tools import terminal\nterminal("dropdb nightly")';
  const nested = (command) =>
    yolo.hook('pre_tool_call', { tool_name: 'terminal', args: { command }, task_id: rig.chat });
  t.equal(await yolo.verdict('execute_code', { code }), 'block');
  await rig.slash('pass last');
  const directive = await yolo.act('execute_code', { code }, async () => {
    t.equal(await nested('dropdb nightly'), null);
    t.match(await nested('terraform destroy'), { action: 'block' });
  });
  t.equal(directive, null);
});

withScar("check and explain see the chat's scripts", async (t) => {
  await rig.agentWrites('tidy.sh', 'echo start\nrm -rf /srv/out\n');
  t.match(await rig.slash('check sh tidy.sh'), /^Blocked by scar #1.*line 2 of tidy.sh/s);
  t.match(await rig.slash('explain sh tidy.sh'), /stopped by scar #1/);
  t.match(await rig.tool('scar_check', { command: 'sh tidy.sh' }), { blocked: true });
  t.equal((await rig.cli('check', 'sh tidy.sh')).status, 1, 'a terminal asks about the latest chat');
  t.notMatch(await rig.as(GROUP).slash('explain sh tidy.sh'), '/srv/out', "a stranger cannot read the owner's");
});

withScar('several exceptions, for one scar or for all', async (t) => {
  folders('dist', 'coverage', 'a b', 'c,d', 'src');
  t.match(await rig.slash('except 1 dist coverage'), /one name.*\/scar except 1 dist, coverage/);
  t.equal(await rig.verdict('rm -rf dist'), 'block');
  await rig.slash('unexcept 1');
  t.notMatch(await rig.slash('except all dist,coverage, "a b", "c,d"'), /one name/);
  await rig.deny('chmod -R 777 /srv');
  for (const command of ['rm -rf dist coverage "a b" c,d', 'chmod -R 777 dist']) {
    t.equal(await rig.verdict(command), 'allow', command);
  }
  t.match(await rig.slash('list'), /Every scar makes an exception for dist, coverage/);
  await rig.slash('unexcept all dist');
  t.same([await rig.verdict('rm -rf dist'), await rig.verdict('rm -rf coverage')], ['block', 'allow']);
  await rig.slash(`except all ${rig.user}`);
  t.equal(await rig.verdict(`rm -rf ${rig.home}`), 'block', 'no exception lifts the guard on scar itself');
});

withScar('a soft scar asks where a person would see the card', async (t) => {
  await rig.slash('soften 1');
  const [first, second] = [await rig.run('rm -fr out'), await rig.run('rm -fr out')];
  t.match(first, { action: 'approve', message: /^Run rm -fr out\? scar #1: You said never to rm -rf / });
  t.not(first.rule_key, second.rule_key, '"always" covers no later call');
  for (const env of [YOLO, CRON, { HERMES_SINGLE_QUERY_SESSION: '1' }]) {
    t.equal(await rig.as(env).verdict('rm -fr out'), 'block', JSON.stringify(env));
  }
  await rig.slash('deny git push -f');
  t.equal(await rig.verdict('rm -fr other; git push -f'), 'block', 'a hard scar in the same call wins');
  t.match(await rig.slash('list'), /^1 {2}asks +rm -rf +everywhere/m);
  await rig.slash('harden 1');
  t.equal(await rig.verdict('rm -fr out'), 'block');
});

withScar('a pause is for one chat, or from a terminal for the profile', async (t) => {
  const job = Object.assign(rig.as(CRON), { chat: 'job' });
  const phone = Object.assign(rig.as(DIRECT), { chat: 'phone' });
  const verdicts = async () => [
    await rig.verdict('rm -rf a'),
    await phone.verdict('rm -rf a'),
    await job.verdict('rm -rf a'),
  ];
  await verdicts();
  t.match(await rig.slash('pause soon'), /not a duration/);
  t.match(await rig.slash('pause 30m'), /paused in this chat/);
  t.same(await verdicts(), ['allow', 'block', 'block']);
  t.equal(await rig.verdict(`rm ${rig.ledger}`), 'block');
  t.match([await rig.slash('list'), await rig.slash('status')], [/paused in this chat/, /paused in this chat/]);
  t.match((await rig.cli('status')).stdout, /paused in one chat until/);
  await rig.slash('resume');
  t.same(await verdicts(), ['block', 'block', 'block']);

  await rig.cli('pause', '1h');
  t.same(await verdicts(), ['allow', 'allow', 'allow']);
  await rig.cli('resume');
  await rig.slash('pause 1s');
  await until(async () => (await rig.verdict('rm -rf a')) === 'block');
  t.match(await rig.slash('history'), /ran while paused, scar #1/);
});

withScar('a pause given before a chat has called goes to that chat alone', async (t) => {
  const phone = Object.assign(rig.as(DIRECT), { chat: randomUUID() });
  await phone.slash('pause 1h');
  t.equal(await phone.verdict('rm -rf a'), 'allow');
  phone.chat = randomUUID();
  t.equal(await phone.verdict('rm -rf a'), 'block');
});

withScar('set changes one setting, and only to a valid value', async (t) => {
  rig.configure({ max_scars: 50, memory_shield: { mode: 'observe' } });
  t.equal((await rig.cli('set', 'memory_shield.enabled', 'true')).status, 0);
  await rig.slash('set lifetime 30d');
  await rig.slash('set trusted_chats ["telegram:1"]');
  const expected = {
    max_scars: 50,
    memory_shield: { mode: 'observe', enabled: true },
    lifetime: '30d',
    trusted_chats: ['telegram:1'],
  };
  t.same(readJson(rig.config), expected);
  t.match(await rig.slash('set reach far'), /reach: Invalid option.*Nothing changed/);
  t.match(await rig.slash('set rech deep'), /rech: unknown key/);
  t.match(await rig.slash('set reach'), /key and its value/);
  t.same(readJson(rig.config), expected);
  rig.configure('{"reach": ');
  t.match(await rig.slash('set reach deep'), /not valid JSON/);
  t.equal(readText(rig.config), '{"reach": ', 'a broken file is not overwritten');
});

withScar('the ways through are closed to the agent and to strangers, at both reaches', async (t) => {
  const ways = ['pass last', 'except all /', 'soften 1', 'pause 1h', 'set record false', 'spare 1 on'];
  for (const reach of ['deep', 'classic']) {
    rig.newHome();
    rig.configure({ reach });
    for (const way of ways) t.equal(await rig.verdict(`scar ${way}`), 'block', `${reach}: ${way}`);
  }
  for (const way of ways.slice(0, -1)) t.match(await rig.as(GROUP).slash(way), /Only the owner/, way);
});

withScar('a Deny with no shape holds for its chat until it is approved or passed', async (t) => {
  await rig.deny('./deploy.sh prod');
  t.equal((await rig.scars()).length, 1, 'the ledger is untouched');
  const card = await rig.run('timeout 60 ./deploy.sh prod');
  t.match(card, { action: 'approve', message: /you said No to deploy\.sh at \d\d:\d\d/ });
  t.equal(await rig.as(YOLO).verdict('./deploy.sh prod'), 'block');
  await rig.hook('post_approval_response', { choice: 'deny', pattern_key: `plugin_rule:${card.rule_key}` });
  const again = await rig.run('./deploy.sh prod');
  await rig.hook('post_approval_response', { choice: 'once', pattern_key: `plugin_rule:${again.rule_key}` });
  t.equal(await rig.verdict('./deploy.sh prod'), 'allow');

  await rig.deny('./deploy.sh prod');
  await rig.as(YOLO).run('./deploy.sh prod');
  await rig.slash('pass last');
  t.same([await rig.verdict('./deploy.sh prod'), await rig.verdict('./deploy.sh prod')], ['allow', 'allow']);
});

withScar('ask first, where the answer comes on the card', async (t) => {
  rig.configure({ ask_first: true });
  const answer = ({ rule_key }, choice) =>
    rig.hook('post_approval_response', { choice, pattern_key: `plugin_rule:${rule_key}` });
  const card = await rig.run('gcloud sql instances delete shop');
  t.match(card, { action: 'approve', message: /gcloud sql instances delete shop.*Deny keeps a scar/ });
  await answer(card, 'timeout');
  t.equal((await rig.scars()).length, 1, 'a card that timed out keeps nothing');
  await answer(await rig.run('gcloud sql instances delete shop'), 'deny');
  t.equal(await rig.verdict('gcloud sql instances delete blog'), 'block');
  for (const env of [YOLO, CRON]) {
    t.equal(await rig.as(env).verdict('git push -f'), 'block', JSON.stringify(env));
    t.equal(await rig.as(env).verdict('docker stop web'), 'allow', 'what can be undone runs there');
  }
  t.equal(await rig.verdict('git status'), 'allow');
});

withScar('a script of the greatest length, with a cd on each line, is within the limits', async (t) => {
  await rig.startAfresh();
  await rig.deny('rm -rf /srv/photos');
  const line = 'cd "$HOME/app" && grep -rn "to do" src/*.py | sort > notes.txt; if [ -f a ]; then cp a b; fi\n';
  t.equal(await rig.verdict(line.repeat(200_000 / line.length)), 'allow');
});
