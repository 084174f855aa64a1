// One chat, played to the daemon as its host would play it. Both kinds have the same methods, and neither runs a command.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { verdictOf, write } from './helpers.js';

export const callOf = (tool, args) => ({ tool, args, id: randomUUID() });

class Chat {
  id = randomUUID();
  turn = randomUUID();
  /** scar's last message: a block's, a card's or a command's. */
  message = '';
  /** What the person has been shown since the last call began. */
  shown = '';
  /** And what the model has been told, in Claude Code or Codex. */
  told = '';
  /** The last call's result, as the model got it. */
  seen = '';
  /** `yolo` or `headless`, in Claude Code. */
  mode = '';

  constructor(rig, folder) {
    Object.assign(this, { rig, folder });
  }
}

export class HermesChat extends Chat {
  get hermes() {
    return Object.assign(this.rig.as({}), { chat: this.id, turn: this.turn });
  }

  shellCall(command) {
    return callOf('terminal', { command, workdir: this.folder });
  }

  writeCall(path, content) {
    return callOf('write_file', { path, content });
  }

  async start({ tool, args, id }) {
    const directive = await this.hermes.call(tool, args, id);
    this.message = directive?.message ?? '';
    this.shown = await this.notices();
    return verdictOf(directive);
  }

  async finish({ tool, args, id }, ending) {
    this.seen = await this.hermes.finish(tool, args, id, ending);
    this.shown += await this.notices();
  }

  /** A call that scar blocks reaches no card, and that is no fault here. */
  async deny({ args: { command }, id }) {
    const { hermes } = this;
    if (verdictOf(await hermes.call('terminal', { command }, id)) !== 'block') {
      const answer = await hermes.showCard(command, { tool_call_id: id, session_key: this.id });
      await answer('deny');
    }
    this.shown = await this.notices();
    return true;
  }

  speak() {
    this.turn = randomUUID();
  }

  /** Hermes does not say whether a slash command was refused. */
  async type(text) {
    this.message = await this.hermes.slash(text);
    return true;
  }

  async notices() {
    return (await this.hermes.hook('transform_llm_output', { response_text: '', session_id: this.id })) ?? '';
  }
}

const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;

/** As a shell splits them, with nothing expanded. */
function wordsIn(text) {
  const unquote = (_, escaped, single, double) => escaped ?? single ?? double.replace(/\\(["\\])/g, '$1');
  return (text.match(WORD) ?? []).map((word) => word.replace(QUOTED, unquote));
}

/** Claude Code or Codex. A No is played as Claude Code records it. */
export class HookedChat extends Chat {
  constructor(rig, folder, host) {
    super(rig, folder);
    this.host = host;
    this.transcript = join(rig.user, `.${host}`, 'projects', `${this.id}.jsonl`);
    write(this.transcript, '');
  }

  get isClaude() {
    return this.host === 'claude';
  }

  shellCall(command) {
    return callOf('Bash', { command });
  }

  writeCall(file_path, content) {
    return callOf('Write', { file_path, content });
  }

  get headers() {
    const headers = { 'scar-home': this.rig.home, 'scar-user-home': this.rig.user, 'scar-temporary': '' };
    if (!this.isClaude) return headers;
    return { ...headers, 'scar-project': this.folder, 'scar-entry': this.mode === 'headless' ? 'sdk-cli' : 'cli' };
  }

  fieldsOf({ tool, args, id }) {
    const [prefix, name] = tool.split('__');
    const server = prefix === 'mcp' && this.isClaude ? { name } : undefined;
    return { tool_name: tool, tool_input: args, tool_use_id: id, mcp_server: server };
  }

  async send(name, fields) {
    const { status, body } = await this.rig.sendEvent(this.host, this.headers, {
      hook_event_name: name,
      session_id: this.id,
      transcript_path: this.transcript,
      cwd: this.folder,
      [this.isClaude ? 'prompt_id' : 'turn_id']: this.turn,
      permission_mode: this.mode === 'yolo' ? 'bypassPermissions' : 'default',
      ...fields,
    });
    if (status !== 200) throw new Error(`${name}: ${JSON.stringify(body)}\n${this.rig.output.slice(-1000)}`);
    this.shown += body.systemMessage ?? '';
    this.told += body.hookSpecificOutput?.additionalContext ?? '';
    return { ...body, ...body.hookSpecificOutput };
  }

  async start(call) {
    this.shown = this.told = '';
    const { permissionDecision, permissionDecisionReason = '' } = await this.send('PreToolUse', this.fieldsOf(call));
    this.message = permissionDecisionReason;
    return { deny: 'block', ask: 'ask' }[permissionDecision] ?? 'allow';
  }

  async finish(call, { status = 0, stdout = '' } = {}) {
    const fields = this.fieldsOf(call);
    const reply = await (this.isClaude && status
      ? this.send('PostToolUseFailure', { ...fields, error: `Exit code ${status}\n${stdout}` })
      : this.send('PostToolUse', { ...fields, tool_response: this.isClaude ? { stdout } : stdout }));
    this.seen = reply.updatedToolOutput?.stdout ?? reply.reason ?? stdout;
    return reply;
  }

  /** The person says No on the card, and then speaks. False if scar blocked the call before any card. */
  async deny(call, comment) {
    if ((await this.start(call)) === 'block') return false;
    await this.send('PermissionRequest', this.fieldsOf(call));
    for (const row of rowsOfNo(call, comment)) appendFileSync(this.transcript, `${JSON.stringify(row)}\n`);
    if (!comment) await this.send('Interrupt', { reason: 'permission_denied' });
    await this.speak();
    return true;
  }

  speak() {
    this.turn = randomUUID();
    return this.send('UserPromptSubmit', { prompt: 'go on' });
  }

  /** `!scar TEXT`. False if it was refused. */
  async type(text) {
    const { status, stdout, stderr } = await this.rig.in(this.folder).cli(...wordsIn(text));
    this.message = stdout + stderr;
    return status < 2;
  }
}

function rowsOfNo({ tool, args, id }, comment) {
  const declined = { id, name: tool, input: args };
  const content = [{ type: 'tool_result', is_error: true, tool_use_id: id }];
  const result = { type: 'user', toolDenialKind: 'user-rejected', entrypoint: 'cli', message: { content } };
  if (comment) {
    declined.message = `Rejected, and the user said:\n${comment}`;
    result.userFeedback = comment;
  }
  return [{ type: 'declined-call', call: declined }, result];
}
