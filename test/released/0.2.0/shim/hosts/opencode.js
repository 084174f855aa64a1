// scar's OpenCode plugin. It hands each event to the hook that the other hosts run, and acts on the answer.
import { execFile } from 'node:child_process';

const HOOK = '@hook@';
const WAIT_MS = 10_000;
const MAX_OUTPUT = 100_000;
const NO_HOOK = { systemMessage: 'scar is not guarding this chat, because its hook does not run. See `scar doctor`.' };

function runHook(event) {
  return new Promise((resolve) => {
    const hook = execFile('/bin/sh', [HOOK], { timeout: WAIT_MS, cwd: '/' }, (_, answer) => resolve(answer));
    hook.stdin.on('error', () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => NO_HOOK);
}

export const Scar = async ({ client, directory }) => {
  const sessions = new Map();
  let cardEvents = Promise.resolve();

  function rootOf(id) {
    const parent = sessions.get(id)?.parentID;
    return parent ? rootOf(parent) : id;
  }

  async function send(name, sessionID, facts) {
    const root = rootOf(sessionID);
    const answer = await runHook({
      hook_event_name: name,
      session_id: root,
      agent_id: root === sessionID ? '' : sessionID,
      cwd: directory,
      subcommand: process.argv[2],
      session_rules: sessions.get(root)?.permission,
      ...facts,
    });
    const toast = { message: answer.systemMessage, variant: 'warning', duration: 15_000 };
    if (toast.message) client?.tui?.showToast({ body: toast })?.catch(() => {});
    return answer;
  }

  return {
    async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
      await cardEvents;
      const call = { tool_name: tool, tool_input: args, call_id: callID };
      const { decision, reason } = await send('tool.execute.before', sessionID, call);
      if (decision === 'deny') throw new Error(reason);
    },
    async 'tool.execute.after'({ sessionID, callID }, result) {
      await cardEvents;
      const output = String(result?.output ?? '').slice(0, MAX_OUTPUT);
      await send('tool.execute.after', sessionID, { call_id: callID, exit: result?.metadata?.exit, output });
    },
    async 'chat.message'({ sessionID }, message) {
      await cardEvents;
      await send('chat.message', sessionID, { synthetic: message?.parts?.every((part) => part.synthetic) });
    },
    async event({ event: { type, properties } }) {
      if (type === 'session.created') sessions.set(properties.info.id, properties.info);
      if (type !== 'permission.asked' && type !== 'permission.replied') return;
      // Their order and their times tell a person's No from the others.
      const facts = { permission: properties, at: Date.now() };
      await (cardEvents = cardEvents.then(() => send(type, properties.sessionID, facts)));
    },
  };
};
