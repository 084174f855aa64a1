// scar's OpenCode plugin. It hands each event to the hook that the other hosts run, and acts on the answer.
import { execFile } from 'node:child_process';

const HOOK = '@hook@';
const WAIT_MS = 10_000;
const MAX_OUTPUT = 100_000;
/** These change nothing, so they wait for no hook, unless they may be after scar's own files. */
const LISTINGS = ['glob', 'list', 'websearch', 'todowrite'];
/** These may show a hidden file, so they wait for one hook, and for a second only where a file is hidden. */
const READS = ['read', 'grep', 'webfetch'];
const COMMENT = /^The user rejected permission.{0,100}?following feedback: (.*)/s;
const NO_HOOK = { systemMessage: 'scar is not guarding this chat, because its hook does not run. See `scar doctor`.' };
const TOO_SLOW = {
  systemMessage: 'scar did not answer in time. If that goes on, type: !scar doctor',
  decision: 'deny',
  reason: 'BLOCKED by scar: this call could not be checked in time. Try it once more, and then tell the person.',
};

function runHook(event) {
  return new Promise((resolve) => {
    const hook = execFile('/bin/sh', [HOOK], { timeout: WAIT_MS, cwd: '/', maxBuffer: Infinity }, (error, answer) =>
      resolve(error?.killed ? JSON.stringify(TOO_SLOW) : answer),
    );
    hook.stdin.on('error', () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => NO_HOOK);
}

export const Scar = async ({ client, directory }) => {
  const sessions = new Map();
  /** By chat: what the model is told about scar. */
  const hints = new Map();
  /** And what it is told for one turn. */
  const news = new Map();
  /** The calls whose output is to be masked. */
  const toMask = new Set();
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
      if (LISTINGS.includes(tool) && !/scar/.test(JSON.stringify(args))) return;
      await cardEvents;
      const call = { tool_name: tool, tool_input: args, call_id: callID };
      const { decision, reason, wantsOutput } = await send('tool.execute.before', sessionID, call);
      if (decision === 'deny') throw new Error(reason);
      if (wantsOutput) toMask.add(callID);
    },
    async 'tool.execute.after'({ tool, sessionID, callID }, result) {
      const masks = toMask.delete(callID);
      if (!masks && [...LISTINGS, ...READS].includes(tool)) return;
      await cardEvents;
      const output = String(result?.output ?? '').slice(0, MAX_OUTPUT);
      const answer = await send('tool.execute.after', sessionID, {
        call_id: callID,
        exit: result?.metadata?.exit,
        output,
        // An MCP tool's result has `content` instead of `output`.
        result: masks ? { output: result?.output, content: result?.content } : undefined,
      });
      if (answer.masked) Object.assign(result, answer.masked);
      const told = answer.hookSpecificOutput?.additionalContext;
      if (told) news.set(sessionID, [news.get(sessionID) ?? '', told].join('\n').trim());
    },
    async 'chat.message'({ sessionID }, message) {
      await cardEvents;
      if (!hints.has(sessionID) && rootOf(sessionID) === sessionID) {
        hints.set(sessionID, (await send('session.start', sessionID)).hookSpecificOutput?.additionalContext);
      }
      const answer = await send('chat.message', sessionID, {
        synthetic: message?.parts?.every((part) => part.synthetic),
      });
      news.set(sessionID, answer.hookSpecificOutput?.additionalContext);
    },
    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      // Some providers take only one system message.
      const told = [hints.get(sessionID), news.get(sessionID)].filter(Boolean);
      if (told.length) system.push([system.pop(), ...told].join('\n\n'));
    },

    async event({ event: { type, properties } }) {
      if (type === 'session.created') sessions.set(properties.info.id, properties.info);
      const [, comment] = (type === 'message.part.updated' && COMMENT.exec(properties.part.state?.error)) || [];
      if (comment) await (cardEvents = cardEvents.then(() => send('comment', properties.part.sessionID, { comment })));
      if (type !== 'permission.asked' && type !== 'permission.replied') return;
      // Their order and their times tell a person's No from the others.
      const facts = { permission: properties, at: Date.now() };
      await (cardEvents = cardEvents.then(() => send(type, properties.sessionID, facts)));
    },
  };
};
