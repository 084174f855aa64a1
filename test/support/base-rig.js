// A scratch user with a chat in Hermes. A subclass supplies the daemon and the shim: startDaemon, stopDaemon, send,
// sendEvent, shim and cli. Commands are only passed as text, except by `bash` and `agentRuns`.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FILE_TIME_TICK, verdictOf, write } from './helpers.js';

const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: 'a',
  GIT_AUTHOR_EMAIL: 'a@example.org',
  GIT_COMMITTER_NAME: 'a',
  GIT_COMMITTER_EMAIL: 'a@example.org',
};

export class BaseRig {
  /** The daemon's log. */
  output = '';

  static async start(t, settings = {}, options = {}) {
    const rig = new this(options);
    t.teardown(() => rig.dispose());
    rig.configure(settings);
    await rig.startDaemon();
    return rig;
  }

  constructor(scratch) {
    this.scratch = scratch;
    this.socket = join(scratch, 'run', 'scar.sock');
    this.config = join(scratch, 'config.json');
    this.newHome();
  }

  /** A fresh user, with an empty Hermes home, a project folder and a new chat. */
  newHome() {
    this.user = mkdtempSync(join(this.scratch, 'user-'));
    this.home = join(this.user, '.hermes');
    this.project = join(this.user, 'project');
    this.ledger = join(this.home, 'plugin-data/scar/ledger.json');
    this.chat = randomUUID();
    this.turn = randomUUID();
    for (const folder of [this.home, this.project]) mkdirSync(folder);
    this.env = {
      PATH: process.env.PATH,
      HOME: this.user,
      HERMES_HOME: this.home,
      HERMES_INTERACTIVE: '1',
      TERMINAL_CWD: this.project,
      SCAR_SOCKET: this.socket,
      SCAR_CONFIG: this.config,
    };
  }

  /** What each case and scene starts from. */
  async startAfresh(settings = {}) {
    this.newHome();
    this.configure(settings);
  }

  configure(settings) {
    write(this.config, settings);
  }

  async restart() {
    await this.stopDaemon();
    await this.startDaemon();
  }

  async rpc(method, params = {}) {
    const reply = await this.send({ jsonrpc: '2.0', id: 1, method, params });
    return reply.result ?? reply;
  }

  /** The same rig, asked with other session variables. */
  as(env) {
    return Object.assign(Object.create(this), { env: { ...this.env, ...env } });
  }

  /** The same rig, with the person's shell in another folder. */
  in(project) {
    return Object.assign(this.as({}), { project });
  }

  hook(name, event) {
    return this.shim('hook', name, event);
  }

  get ids() {
    return { task_id: this.chat, session_id: this.chat, turn_id: this.turn };
  }

  call(tool_name, args, tool_call_id = randomUUID()) {
    return this.hook('pre_tool_call', { tool_name, args, tool_call_id, ...this.ids });
  }

  /** Returns the result that the model gets. */
  async finish(tool_name, args, tool_call_id, { status = 0, stdout = '' } = {}) {
    const result = JSON.stringify({ output: stdout, exit_code: status, error: null });
    const event = { tool_name, args, result, status: 'ok', tool_call_id, ...this.ids };
    await this.hook('post_tool_call', event);
    return (await this.hook('transform_tool_result', event)) ?? result;
  }

  /** The agent makes a call, and `work` does what the call would between the two hooks. Returns any directive. */
  async act(tool, args, work) {
    const id = randomUUID();
    const directive = await this.call(tool, args, id);
    if (directive) return directive;
    await sleep(FILE_TIME_TICK);
    const ending = (await work()) ?? {};
    await sleep(FILE_TIME_TICK);
    await this.finish(tool, args, id, ending);
    return null;
  }

  /** Really runs a command, in the scratch project. */
  bash(command) {
    const env = { ...this.env, ...GIT_IDENTITY };
    return spawnSync('bash', ['-c', command], { cwd: this.project, env, encoding: 'utf8' });
  }

  agentRuns(command) {
    return this.act('terminal', { command }, () => this.bash(command));
  }

  agentWrites(name, content) {
    const path = resolve(this.project, name);
    return this.act('write_file', { path, content }, () => write(path, content));
  }

  run(command) {
    return this.call('terminal', { command });
  }

  async verdict(tool, args) {
    return verdictOf(await (args ? this.call(tool, args) : this.run(tool)));
  }

  /** A terminal call reaches a card. Returns the function that answers it. */
  async openCard(command, card = {}) {
    const { tool_call_id = randomUUID() } = card;
    await this.call('terminal', { command }, tool_call_id);
    return this.showCard(command, { tool_call_id, ...card });
  }

  async showCard(command, card) {
    const event = { command, pattern_key: 'recursive delete', surface: 'cli', ...this.ids, ...card };
    await this.hook('pre_approval_request', event);
    return async (choice) => {
      await this.hook('post_approval_response', { ...event, choice });
      return event.tool_call_id;
    };
  }

  async deny(command, card) {
    return (await this.openCard(command, card))('deny');
  }

  tool(name, args = {}) {
    return this.shim('tool', name, args, { session_id: this.chat });
  }

  slash(text, name = 'scar') {
    return this.shim('slash', name, text);
  }

  async scars() {
    return (await this.rpc('scar_list', { home: this.home })).scars;
  }
}
