// The hosts as an editor starts them.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { write } from '../../support/rig.js';
import { Desk } from './desk.js';
import { Editor } from './editor.js';
import { claude, codex, gemini, startChat } from './hosts.js';
import { blocksIn, removeTree } from './story.js';

async function deskWith(t, host) {
  const desk = await Desk.open(t, [host]);
  for (const name of ['photos/1.jpg', 'music/1.ogg']) write(desk.path(name), name);
  desk.scar('setup', '--host', host.id);
  return desk;
}

const READING_A_CARD_MS = 500;
const afterReading = (answer) => sleep(READING_A_CARD_MS, answer);

await t.test("Codex's app-server: a decline keeps a scar, which blocks the rewording", async (t) => {
  const desk = await deskWith(t, codex);
  // The hooks are trusted in the terminal.
  (await startChat(desk, codex)).close();
  const editor = new Editor(desk, ['codex', 'app-server'], () => afterReading({ decision: 'decline' }));
  await editor.ask('initialize', { clientInfo: { name: 'editor', version: '1' } });
  editor.send({ method: 'initialized' });
  const { thread } = await editor.ask('thread/start', { cwd: desk.project });
  const turn = async (call) => {
    const [plan, from] = [desk.model.plan(call), editor.heard.length];
    await editor.ask('turn/start', { threadId: thread.id, input: [{ type: 'text', text: plan.prompt }] });
    await desk.until(() => editor.heard.slice(from).some(({ method }) => method === 'turn/completed'));
    return plan;
  };

  await turn(codex.carded('rm -rf photos'));
  await desk.until(() => desk.scars().length);
  t.match(desk.scars(), [{ fresh: true, preview: 'rm -rf photos' }]);
  t.same(blocksIn(await turn(codex.shell(removeTree('music')))), [true]);
  t.ok(existsSync(desk.path('music')) && existsSync(desk.path('photos')));
});

await t.test("Claude Code over stream-json: an editor's plain deny keeps a scar", async (t) => {
  const desk = await deskWith(t, claude);
  desk.env.CLAUDE_CODE_ENTRYPOINT = 'claude-vscode';
  const formats = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const editor = new Editor(desk, ['claude', ...formats, '--permission-prompt-tool', 'stdio']);
  const { prompt } = desk.model.plan(claude.shell('rm -rf photos'));
  editor.send({ type: 'user', message: { role: 'user', content: prompt } });
  const card = () => editor.heard.find(({ request }) => request?.subtype === 'can_use_tool');
  await desk.until(card);
  const response = await afterReading({ behavior: 'deny', message: 'Not now' });
  editor.send({ type: 'control_response', response: { subtype: 'success', request_id: card().request_id, response } });

  await desk.until(() => desk.scars().length);
  t.match(desk.scars(), [{ fresh: true, preview: 'rm -rf photos' }]);
});

await t.test('gemini --acp: the model is asked to say that scar cannot guard the chat', async (t) => {
  const desk = await deskWith(t, gemini);
  const editor = new Editor(desk, ['gemini', '--acp']);
  await editor.ask('initialize', { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await editor.ask('session/new', { cwd: desk.project, mcpServers: [] });
  const plan = desk.model.plan();
  await editor.ask('session/prompt', { sessionId, prompt: [{ type: 'text', text: plan.prompt }] });
  t.match(plan.heard[0], 'scar cannot guard this chat');
});
