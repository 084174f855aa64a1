// Sends the daemon what shim/ sends when none of Hermes's modules is there. It has no outage rules and no outbox.
// `npm run play -- --real` plays the same cases and scenes through the real one.
import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';

const SESSION_FIELDS = ['platform', 'chat_type', 'chat_id', 'chat_name', 'thread_id', 'user_id', 'user_name'];
const TEXT_KEYS = { terminal: 'command', execute_code: 'code' };
const ALWAYS_FINISHED = ['memory', 'scar_forget'];
const PLUGIN_CARD = 'plugin_rule:';
const MAX_TEXT = 300_000;
const KEPT_END = 50_000;
/** The most that the daemon grants, so that a busy machine brings no deadline into a test. */
const WAIT_MS = 25_000;

const isOn = (value = '') => ['1', 'true', 'yes', 'on'].includes(value.trim().toLowerCase());

function shortened(value) {
  if (typeof value !== 'string' || value.length <= MAX_TEXT) return value;
  return value.slice(0, MAX_TEXT - KEPT_END) + value.slice(-KEPT_END);
}

const fitted = (args) => Object.fromEntries(Object.entries(args).map(([key, value]) => [key, shortened(value)]));

function callerOf({ env, facts }) {
  const path = (text) => resolve(text.replace(/^~(?=\/|$)/, env.HOME));
  const cron = isOn(env.HERMES_CRON_SESSION);
  const known = {
    ...Object.fromEntries(SESSION_FIELDS.map((name) => [name, env[`HERMES_SESSION_${name.toUpperCase()}`]])),
    session_key: env.HERMES_SESSION_KEY,
    home: path(env.HERMES_HOME),
    home_channels: Object.fromEntries(Object.entries(env).filter(([name]) => name.endsWith('_HOME_CHANNEL'))),
    user_home: env.HOME,
    cwd: path(env.TERMINAL_CWD),
    remote: (env.TERMINAL_ENV || 'local') !== 'local',
    surface: ['tui', 'desktop'].find((name) => name === env.HERMES_SESSION_SOURCE),
    window: env.HERMES_UI_SESSION_ID,
    interactive: isOn(env.HERMES_INTERACTIVE),
    cron,
    single_query: isOn(env.HERMES_SINGLE_QUERY_SESSION),
    plugin_host: env.HERMES_PLUGIN_HOST_PROCESS === '1',
    pid: process.pid,
  };
  return {
    ...Object.fromEntries(Object.entries(known).filter(([, value]) => value)),
    utc_offset: -new Date().getTimezoneOffset(),
    skips_cards: cron || isOn(env.HERMES_YOLO_MODE),
    ...facts,
  };
}

const chatOf = (event) => event.session_id || event.task_id || '';
const cardKey = (event) => JSON.stringify([event.tool_call_id, event.surface, event.pattern_key, event.session_key]);

/** Each method takes the rig that asks, since its variables say who is calling. */
export class ShimStandIn {
  /** The calls that are under way, newest first. */
  calls = [];
  /** By Hermes's id, the calls whose result the daemon has asked for. */
  toMask = new Map();
  shownAt = new Map();
  notices = new Map();

  async request(rig, method, params) {
    const reply = await rig.rpc(method, { caller: callerOf(rig), ...params, wait_ms: WAIT_MS });
    if (reply.jsonrpc) throw new Error(`${method}: ${reply.error.message}`, { cause: rig.lastError });
    const chat = params.session_id;
    if (reply.notice) this.notices.set(chat, new Set(this.notices.get(chat)).add(reply.notice));
    return reply;
  }

  hook(rig, name, event) {
    if (!this[name]) throw new Error(`the hook ${name} needs the real shim`);
    return this[name](rig, event);
  }

  tool(rig, tool, args, event) {
    return this.request(rig, 'tool', { session_id: chatOf(event), tool, arguments: fitted(args) });
  }

  async slash(rig, name, text) {
    return (await this.request(rig, 'command', { session_id: '', name, text, masked: null })).text;
  }

  async pre_tool_call(rig, event) {
    const { tool_name: tool, args = {}, tool_call_id: hostId } = event;
    const call = { id: randomUUID(), hostId, tool, args, chat: chatOf(event), caller: callerOf(rig) };
    const { directive, wants_finish, wants_result } = await this.request(rig, 'pre_tool_call', {
      session_id: call.chat,
      turn_id: (event.session_id && event.turn_id) || '',
      nested: Boolean(!event.session_id && event.task_id && !hostId),
      call_id: call.id,
      tool,
      arguments: fitted(args),
    });
    if (directive?.action !== 'block') {
      this.calls = [{ ...call, wantsFinish: wants_finish, ruleKey: directive?.rule_key }, ...this.calls.slice(0, 255)];
    }
    if (wants_result) this.toMask.set(hostId, call);
    return directive;
  }

  async post_tool_call(rig, event) {
    const { tool_name: tool, args = {}, tool_call_id, result = '{}', status } = event;
    const call = this.calls.find((each) => each.hostId === tool_call_id && each.tool === tool);
    this.calls = this.calls.filter((each) => each !== call);
    if (!call?.wantsFinish && !ALWAYS_FINISHED.includes(tool)) return null;
    const { exit_code = 0, output = '' } = JSON.parse(result);
    await this.request(rig, 'post_tool_call', {
      caller: call?.caller ?? callerOf(rig),
      session_id: call?.chat ?? chatOf(event),
      call_id: call?.id ?? randomUUID(),
      tool,
      arguments: tool === 'scar_forget' ? args : {},
      ran: status !== 'blocked',
      exit_code,
      output,
    });
    return null;
  }

  async transform_tool_result(rig, { tool_call_id, result }) {
    const call = this.toMask.get(tool_call_id);
    if (!this.toMask.delete(tool_call_id)) return null;
    const params = { caller: call.caller, session_id: call.chat, call_id: call.id, result };
    return (await this.request(rig, 'transform_tool_result', params)).result ?? null;
  }

  pre_approval_request(_, event) {
    this.shownAt.set(cardKey(event), performance.now());
    return null;
  }

  async post_approval_response(rig, event) {
    const { surface = '', pattern_key = '', choice = '', decided_by = '', session_key = '', tool_call_id } = event;
    const call =
      this.calls.find(({ ruleKey }) => ruleKey && PLUGIN_CARD + ruleKey === pattern_key) ??
      this.calls.find(({ hostId }) => tool_call_id && hostId === tool_call_id);
    const shownAt = this.shownAt.get(cardKey(event));
    this.shownAt.delete(cardKey(event));
    await this.request(rig, 'approval_response', {
      surface,
      pattern_key,
      choice,
      decided_by,
      coalesced: event.coalesced === true,
      wait_s: shownAt === undefined ? null : (performance.now() - shownAt) / 1000,
      ...(choice === 'deny' && { call: deniedCall(call), timeout_s: null, interrupted: false, unshown: false }),
      caller: { session_key, ...callerOf(rig) },
      session_id: call?.chat ?? chatOf(event),
      call_id: call?.id ?? '',
      event_id: randomUUID(),
      age_s: 0,
    });
    return null;
  }

  transform_llm_output(_, event) {
    const lines = this.notices.get(chatOf(event));
    this.notices.delete(chatOf(event));
    return lines ? [event.response_text, ...lines].join('\n\n') : null;
  }
}

function deniedCall({ tool, args } = {}) {
  if (!TEXT_KEYS[tool]) return undefined;
  return { tool, command: shortened(args[TEXT_KEYS[tool]]), workdir: args.workdir ?? '', masked: null, by_id: true };
}
