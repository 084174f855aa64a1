// Hermes's events in the forms that its versions give them, with stand-ins for the modules that the shim asks.
import { randomUUID } from 'node:crypto';
import t from 'tap';
import { DIRECT, GROUP, NO_CONTEXT, Rig, write } from '../../support/rig.js';

const rig = await Rig.start(t);
const SUBAGENT = 'sa-0-0123abcd';
const DENIED = "BLOCKED: User denied this potentially dangerous action (matched 'scar')";
let modules = [];

t.beforeEach(async () => {
  rig.newHome();
  rig.configure({});
  for (const name of modules) await rig.shim('forget_module', name);
  modules = [];
});

async function hermesHas(name, source) {
  modules.push(name);
  await rig.shim('module', name, source);
}

const terminal = (command, ids, from = rig) =>
  from.hook('pre_tool_call', { tool_name: 'terminal', args: { command }, ...ids });
const nested = (command) => terminal(command, { task_id: rig.chat });
const reply = (session_id = rig.chat) => rig.hook('transform_llm_output', { response_text: 'Done.', session_id });

/** Starts a subagent of the rig's chat, and returns a rig that asks as it. */
async function subagent() {
  const session_id = randomUUID();
  await rig.hook('subagent_start', { parent_session_id: rig.chat, child_session_id: session_id });
  const ids = { session_id, task_id: SUBAGENT, turn_id: `${session_id}:${SUBAGENT}:89abcdef` };
  return Object.create(rig, { ids: { value: ids } });
}

async function denyCode(code, tool_call_id = randomUUID()) {
  await rig.call('execute_code', { code }, tool_call_id);
  const card = { command: 'masked', pattern_key: 'execute_code', surface: 'gateway', tool_call_id, ...rig.ids };
  await rig.hook('pre_approval_request', card);
  await rig.hook('post_approval_response', { ...card, choice: 'deny' });
}

/** A plugin's card that fires no approval hook. Returns the directive that asked for it. */
async function cardWithoutHooks(command, error) {
  const event = { tool_name: 'terminal', args: { command }, tool_call_id: randomUUID(), ...rig.ids };
  const directive = await rig.hook('pre_tool_call', event);
  await rig.hook('post_tool_call', { ...event, status: 'blocked', result: JSON.stringify({ error }) });
  return directive;
}

t.test('a refusal that no person gave keeps no scar', async (t) => {
  const child = await subagent();
  await child.deny('rm -rf a');
  await hermesHas(
    'tools.terminal_tool',
    'def _bg_review_auto_deny(): pass\n_get_approval_callback = lambda: _bg_review_auto_deny',
  );
  await rig.deny('rm -rf a');
  t.same(await rig.scars(), []);
  await child.deny('rm -rf a', { surface: 'gateway' });
  t.equal((await rig.scars()).length, 1, "a gateway subagent's card is real");
});

t.test('a Deny on an execute_code card teaches, at deep reach', async (t) => {
  const code = 'import shutil\nshutil.rmtree("/srv/a")';
  rig.configure({ reach: 'classic' });
  await denyCode(code);
  t.same(await rig.scars(), []);
  rig.configure({});
  await denyCode(code);
  t.equal(await rig.verdict('rm -rf /srv/b'), 'block');
  await denyCode('import os\nos.system("git push -f")', '');
  t.equal(await rig.verdict('git push -f'), 'block', 'also when the model gives no call id');
});

t.test('denied code with no effect that scar knows is remembered for the chat', async (t) => {
  const code = 'import billing\nbilling.refund("everyone")';
  const reworded = "# Try again\nimport billing\n\nbilling.refund('everyone')\n";
  await denyCode(code);
  t.same(await rig.scars(), []);
  t.equal(await rig.verdict('execute_code', { code }), 'ask');
  t.equal(await rig.as({ HERMES_YOLO_MODE: '1' }).verdict('execute_code', { code: reworded }), 'block');
  t.equal(await rig.verdict('execute_code', { code: 'print(1)' }), 'allow');
});

t.test('the command line marks a single query only where it means one', async (t) => {
  const launch = (...argv) => hermesHas('hermes_cli.main', `import sys\nsys.argv = ${JSON.stringify(argv)}`);
  await launch('hermes', 'chat', '-q', 'gateway');
  await rig.deny('rm -rf a');
  t.same(await rig.scars(), []);
  await launch('hermes', 'gateway', 'run', '-q');
  await rig.as(DIRECT).deny('rm -rf a');
  t.equal((await rig.scars()).length, 1);

  rig.configure({ memory_shield: { enabled: true } });
  const add = () => rig.as(NO_CONTEXT).verdict('memory', { target: 'user', action: 'add', content: 'Has a dog' });
  t.equal(await add(), 'block', 'a session that says nothing is a stranger');
  await launch('hermes', '-z', 'hello');
  t.equal(await add(), 'allow', '-z is the owner');
  t.match(await rig.as(NO_CONTEXT).call('scar_forget', { id: 1 }), { message: /nobody is present/ });
});

t.test('newer Hermes keeps its modules under hermes_agent', async (t) => {
  await rig.deny('rm -rf a');
  await hermesHas('hermes_agent.acp_adapter.server', '');
  await hermesHas('hermes_agent.tools.approval_context', '_is_interactive_cli = lambda: True');
  t.equal(await rig.as(NO_CONTEXT).verdict('scar_forget', { id: 1 }), 'ask');
  await hermesHas('hermes_agent.tools.approval', '_YOLO_MODE_FROZEN = True');
  t.equal(await rig.as(NO_CONTEXT).verdict('scar_forget', { id: 1 }), 'block');
});

t.test('ACP is the owner, and a2a is not', async (t) => {
  await rig.deny('rm -rf a');
  t.match(await rig.as({ ...DIRECT, HERMES_SESSION_PLATFORM: 'a2a' }).slash('forget 1'), /Only the owner/);
  await hermesHas('acp_adapter.server', '');
  await hermesHas('tools.approval_context', '_is_interactive_cli = lambda: True');
  t.equal(await rig.as(NO_CONTEXT).verdict('scar_forget', { id: 1 }), 'ask');
});

t.test('a plugin host keeps only what is surely a Deny, and says so', async (t) => {
  const hosted = rig.as({ HERMES_PLUGIN_HOST_PROCESS: '1' });
  const inChat = { surface: 'gateway', session_key: 'agent:main:telegram:dm:77' };
  await hosted.deny('rm -rf a');
  t.match(await reply(), /did not keep this Deny/);
  await hosted.deny('rm -rf a', { ...inChat, session_key: 'agent:main:webhook:dm:1' });
  rig.configure({ reach: 'classic' });
  await hosted.deny('rm -rf a', inChat);
  t.same(await rig.scars(), []);
  rig.configure({});
  await hosted.deny('rm -rf a', inChat);
  t.equal((await rig.scars()).length, 1);
  write(`${rig.home}/config.yaml`, 'plugins: {isolation: host}');
  t.match(rig.cli('status').stdout, /separate host process.*Remove plugins\.isolation/);
});

t.test("under a plugin host, only a chat on the person's own computer may write to memory", async (t) => {
  const hosted = rig.as({ HERMES_PLUGIN_HOST_PROCESS: '1' });
  const args = { target: 'user', action: 'add', content: 'Prefers tea' };
  for (const [platform, action] of [['cli'], ['tui'], ['telegram', 'block'], ['', 'block']]) {
    const turn = { session_id: `on-${platform}`, turn_id: 'first' };
    await hosted.hook('pre_llm_call', { ...turn, platform });
    t.equal((await hosted.hook('pre_tool_call', { ...turn, tool_name: 'memory', args }))?.action, action, platform);
  }
});

t.test("subagents, code's own calls and a compressed session share their chat", async (t) => {
  await rig.deny('rm -rf /srv/a');
  await rig.agentWrites('tidy.sh', 'rm -rf /srv/b');
  const child = await subagent();
  t.equal(await child.verdict('sh tidy.sh'), 'block');
  t.match(await terminal('sh tidy.sh', { task_id: SUBAGENT }), { action: 'block' }, "a subagent's code");
  t.match(await nested('sh tidy.sh'), { action: 'block' });
  const compressed = { session_id: 'new', task_id: 'task', turn_id: `${rig.chat}:task:89abcdef`, tool_call_id: 'a' };
  t.match(await terminal('sh tidy.sh', compressed), { action: 'block' });
  t.equal(await terminal('sh tidy.sh', { session_id: 'another', tool_call_id: 'b' }), null);
});

t.test("only the person's words end the agent's scratch", async (t) => {
  const startTurn = (user_message) => {
    rig.turn = randomUUID();
    return rig.hook('pre_llm_call', { user_message, ...rig.ids });
  };
  await rig.deny('rm -rf /srv/a');
  await startTurn('Find the fault');
  const child = await subagent();
  await child.hook('pre_llm_call', { user_message: 'A goal', ...child.ids });
  await child.agentRuns('mkdir repro');
  for (const report of ['[ASYNC DELEGATION COMPLETE — a1]\nDone.', '[IMPORTANT: Background process p1 exited.]']) {
    t.equal(await startTurn(report), null, "it adds nothing to the model's context");
    t.equal(await rig.verdict('rm -rf repro'), 'allow', report);
  }
  await startTurn('Keep that');
  t.equal(await child.verdict('rm -rf repro'), 'block', 'even before the parent has made another call');
  await startTurn('[ASYNC DELEGATION COMPLETE — a2]');
  t.equal(await rig.verdict('rm -rf repro'), 'block');
});

t.test('a pass on code covers the calls that it makes, until it ends', async (t) => {
  await rig.deny('rm -rf /srv/a');
  const args = { code: 'from hermes_tools import terminal\nterminal("rm -rf /srv/b")' };
  await rig.call('execute_code', args);
  await rig.slash('pass last');
  let inner;
  t.equal(await rig.act('execute_code', args, async () => void (inner = await nested('rm -rf /srv/b'))), null);
  t.equal(inner, null);
  t.match(await nested('rm -rf /srv/b'), { action: 'block' });
});

t.test('a script that skill_manage writes is read when it is run', async (t) => {
  await rig.deny('rm -rf /srv/a');
  write(`${rig.home}/skills/ops/old/SKILL.md`, '');
  const file = { action: 'write_file', file_path: 'scripts/a.sh', file_content: 'rm -rf /srv/b' };
  const made = [
    { action: 'create', name: 'new', category: 'dev', content: '' },
    { ...file, name: 'new' },
  ];
  for (const [folder, args] of [
    ['ops/old', { ...file, name: 'old' }],
    ['dev/new', { operations: made }],
  ]) {
    const path = `${rig.home}/skills/${folder}/scripts/a.sh`;
    t.equal(await rig.act('skill_manage', args, () => write(path, file.file_content)), null);
    t.equal(await rig.verdict(`sh ${path}`), 'block', folder);
  }
});

t.test("each tool starts in the folder that Hermes's order gives it", async (t) => {
  await rig.deny('rm -rf /srv/a');
  const data = `${rig.home}/plugin-data/scar`;
  const chat = rig.as({ ...DIRECT, HERMES_SESSION_KEY: 'key' });
  const hits = async () => [
    await chat.verdict('echo > ledger.json'),
    await chat.verdict('write_file', { path: 'ledger.json', content: '' }),
  ];
  await hermesHas('tools.terminal_tool', `get_session_cwd = {"key": "${data}"}.get`);
  t.same(await hits(), ['block', 'allow'], "a messaging chat's file tools do not follow cd");
  await hermesHas('tools.terminal_tool', `resolve_task_overrides = lambda task: {"cwd": "${data}"}`);
  t.same(await hits(), ['block', 'block'], 'a registered folder');
  await hermesHas('tools.terminal_tool', '');
  await hermesHas('tools.terminal_scope', `terminal_env = lambda name, _: {"TERMINAL_CWD": "${data}"}.get(name, "")`);
  t.same(await hits(), ['block', 'block'], "the profile's own TERMINAL_CWD");
});

t.test('a soft scar blocks wherever its card would reach no person', async (t) => {
  await rig.deny('git push -f');
  await rig.slash('soften 1');
  const [first, second] = [await rig.run('git push -f'), await rig.run('git push -f')];
  t.equal(first.action, 'approve');
  t.not(first.rule_key, second.rule_key, '"always" covers no later call');
  t.equal(await rig.as({ HERMES_YOLO_MODE: '1' }).verdict('git push -f'), 'block');
  t.equal(await (await subagent()).verdict('git push -f'), 'block');
  const skippers = {
    'tools.approval': 'is_current_session_yolo_enabled = lambda: True',
    'hermes_cli.config': 'load_config_readonly = lambda: {"approvals": {"mode": False}}',
  };
  for (const [name, source] of Object.entries(skippers)) {
    await hermesHas(name, source);
    t.equal(await rig.verdict('git push -f'), 'block', source);
    await hermesHas(name, '');
  }
  await hermesHas('gateway.session_context', '_VAR_MAP = {}');
  const afterCron = rig.as({ ...DIRECT, HERMES_CRON_SESSION: '1' });
  t.equal(await afterCron.verdict('git push -f'), 'block', 'an older gateway that has run a cron job');
  await afterCron.deny('git reset --hard');
  t.equal((await rig.scars()).length, 2, 'where a Deny still counts');
});

t.test('ask first', async (t) => {
  rig.configure({ ask_first: true });
  const flags = 'detect_dangerous_command = lambda command: ("push" in command, "force push", "")\n';
  await hermesHas('tools.approval', flags);
  t.same([await rig.verdict('git push -f'), await rig.verdict('terraform destroy')], ['allow', 'ask']);
  for (const source of ['_get_approval_mode = lambda: "smart"', 'is_approved = lambda session, pattern: True']) {
    await hermesHas('tools.approval', flags + source);
    t.equal(await rig.verdict('git push -f'), 'ask', source);
  }

  await cardWithoutHooks('terraform destroy', 'BLOCKED: approval required but no interactive user is present');
  await hermesHas('tools.approval', '_get_approval_timeout = lambda: 1e-9');
  await cardWithoutHooks('terraform destroy', DENIED);
  await hermesHas('tools.approval', '');
  await hermesHas('tools.interrupt', 'is_interrupted = lambda: True');
  await cardWithoutHooks('terraform destroy', DENIED);
  await hermesHas('tools.interrupt', '');
  t.same(await rig.scars(), [], 'a card that was not shown, ran out or was interrupted keeps nothing');
  await cardWithoutHooks('terraform destroy', DENIED);
  t.equal(await rig.verdict('terraform destroy'), 'block');

  const { rule_key } = await rig.run('git reset --hard');
  await rig.stopDaemon();
  await rig.startDaemon();
  await rig.hook('post_approval_response', { pattern_key: `plugin_rule:${rule_key}`, choice: 'deny' });
  t.equal(await rig.verdict('git reset --hard'), 'block', 'a card with no ids, across a restart');
});

t.test('the person is told once, by the route that their surface has', async (t) => {
  for (const reach of ['deep', 'classic']) {
    rig.newHome();
    rig.configure({ reach });
    await rig.deny('rm -rf /srv/a');
    const child = await subagent();
    await child.run('rm -rf /srv/b');
    t.equal(await reply(child.ids.session_id), null, "a subagent's reply is not the place");
    t.match(await reply(), /^Done\.\n\nscar #1 kept .*\/scar forget 1\n\n.*rm -rf \/srv\/b.*\/scar pass/s);
    t.equal(await reply(), null);
  }
  await rig.as({ HERMES_SINGLE_QUERY_SESSION: '1' }).run('rm -rf /srv/c');
  t.match(await rig.shim('stderr'), /scar blocked rm -rf \/srv\/c.*\n$/s);
  await hermesHas('tui_gateway.server', 'import logging\n_emit = lambda *event: logging.getLogger("scar").info(event)');
  await rig.as({ HERMES_UI_SESSION_ID: 'w1' }).run('rm -rf /srv/b');
  t.match((await rig.shim('logged')).at(-1), /review\.summary.*w1.*\/scar pass/);
  t.equal(await reply(), null);
  await rig.as({ ...GROUP, SCAR_SOCKET: `${rig.scratch}/none` }).run('rm a');
  t.match(await reply(), /no rm runs while/, "the shim's own block, in a chat that it cannot post to");
});

t.test('the shield advises the action that this Hermes has', async (t) => {
  rig.configure({ memory_shield: { enabled: true } });
  write(`${rig.home}/memories/USER.md`, 'Prefers tea');
  for (const [action, advice, wrong] of [
    ['patch', /Use patch/, /replace/i],
    ['replace', /Replace the entry/, /patch/i],
  ]) {
    const schema = `{"parameters": {"properties": {"action": {"enum": ["add", "${action}"]}}}}`;
    await hermesHas('tools.memory_tool', `MEMORY_SCHEMA = ${schema}`);
    const { message } = await rig.call('memory', { target: 'user', action: 'remove', old_text: 'tea' });
    t.match(message, advice);
    t.notMatch(message, wrong);
  }
});

t.test('a review that nobody attends may not add to the profile', async (t) => {
  rig.configure({ memory_shield: { enabled: true } });
  const add = () => rig.as(DIRECT).verdict('memory', { target: 'user', action: 'add', content: 'Has a dog' });
  t.equal(await add(), 'allow');
  await hermesHas('tools.skill_provenance', 'is_unattended_review = lambda: True');
  t.equal(await add(), 'block');
});
