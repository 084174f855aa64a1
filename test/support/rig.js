// One real daemon and one real shim in a scratch HOME. Commands are only ever passed as text.
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAM = join(ROOT, 'dist/daemon/cli/main.js');

// tap puts its loader and signal handlers into every child, which would then not be the product as people run it.
const WITHOUT_TAP = ['-u', 'NODE_OPTIONS'];

/** File times are coarser than the clock. */
export const FILE_TIME_TICK = 12;

export const GROUP = {
  HERMES_SESSION_PLATFORM: 'telegram',
  HERMES_SESSION_CHAT_TYPE: 'group',
  HERMES_SESSION_CHAT_ID: '-100',
  HERMES_SESSION_USER_ID: '77',
};
export const DIRECT = { ...GROUP, HERMES_SESSION_CHAT_TYPE: 'dm', HERMES_SESSION_CHAT_ID: '77' };
export const CRON = { HERMES_CRON_SESSION: '1' };
export const NO_CONTEXT = { HERMES_INTERACTIVE: '' };

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
}

export const readText = (path) => readFileSync(path, 'utf8');
export const readJson = (path) => JSON.parse(readText(path));
export const readLines = (path) => (existsSync(path) ? readText(path).split('\n').filter(Boolean).map(JSON.parse) : []);

export async function until(check) {
  for (let tries = 0; tries < 3000; tries++) {
    if (await check()) return;
    await sleep(10);
  }
  throw new Error(`never true: ${check}`);
}

export class Rig {
  program = PROGRAM;
  /** The folder that holds `shim/`. */
  shimRoot = ROOT;

  static async start(t, settings = {}) {
    const rig = new Rig();
    t.teardown(() => rig.dispose());
    rig.configure(settings);
    await rig.startDaemon();
    return rig;
  }

  constructor() {
    this.scratch = realpathSync(mkdtempSync(join(tmpdir(), 'scar-')));
    this.socket = join(this.scratch, 'run', 'scar.sock');
    this.config = join(this.scratch, 'config.json');
    this.output = '';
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

  configure(settings) {
    write(this.config, settings);
  }

  async startDaemon(prefix = []) {
    const from = this.output.length;
    const daemon = (this.daemon = spawn('env', [...WITHOUT_TAP, ...prefix, process.execPath, this.program, 'serve'], {
      env: this.env,
    }));
    for (const stream of [daemon.stdout, daemon.stderr]) stream.on('data', (chunk) => (this.output += chunk));
    await until(() => daemon.exitCode !== null || this.output.includes('"listening"', from));
    if (daemon.exitCode !== null) throw new Error(`the daemon ended: ${this.output.slice(from)}`);
  }

  async stopDaemon(signal = 'SIGTERM') {
    const { daemon } = this;
    if (daemon?.exitCode === null && daemon.signalCode === null)
      await Promise.all([once(daemon, 'exit'), daemon.kill(signal)]);
    return daemon?.exitCode;
  }

  async dispose() {
    this.python?.stdin.end();
    await this.stopDaemon('SIGKILL');
    rmSync(this.scratch, { recursive: true, force: true });
  }

  async http(body, options = {}) {
    const sent = request({ socketPath: this.socket, method: 'POST', path: '/rpc', agent: false, ...options });
    sent.on('error', () => {}).end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = await once(sent, 'response');
    const reply = await text(response);
    return { status: response.statusCode, body: reply && JSON.parse(reply) };
  }

  async rpc(method, params = {}) {
    const { body } = await this.http({ jsonrpc: '2.0', id: 1, method, params });
    return body.result ?? body;
  }

  cli(...args) {
    return spawnSync('env', [...WITHOUT_TAP, process.execPath, this.program, ...args], {
      env: this.env,
      cwd: this.project,
      encoding: 'utf8',
    });
  }

  /** The same rig, asked with other session variables. */
  as(env) {
    this.startShim();
    return Object.assign(Object.create(this), { env: { ...this.env, ...env } });
  }

  startShim() {
    if (this.python) return;
    this.python = spawn('python3', ['-B', join(ROOT, 'test/support/plugin_host.py'), this.shimRoot], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.replies = createInterface({ input: this.python.stdout })[Symbol.asyncIterator]();
  }

  async shim(...call) {
    this.startShim();
    this.python.stdin.write(`${JSON.stringify([this.env, ...call])}\n`);
    return JSON.parse((await this.replies.next()).value);
  }

  hook(name, event) {
    return this.shim('hook', name, event);
  }

  call(tool_name, args, tool_call_id = randomUUID()) {
    return this.hook('pre_tool_call', { tool_name, args, tool_call_id, ...this.ids });
  }

  get ids() {
    return { task_id: this.chat, session_id: this.chat, turn_id: this.turn };
  }

  /** The agent makes a call, and `work` does what the call would between the two hooks. Returns any directive. */
  async act(tool_name, args, work) {
    const tool_call_id = randomUUID();
    const directive = await this.call(tool_name, args, tool_call_id);
    if (directive) return directive;
    await sleep(FILE_TIME_TICK);
    const { status = 0, stdout = '' } = (await work()) ?? {};
    await sleep(FILE_TIME_TICK);
    const result = JSON.stringify({ output: stdout, exit_code: status, error: null });
    await this.hook('post_tool_call', { tool_name, args, result, status: 'ok', tool_call_id, ...this.ids });
    return null;
  }

  /** Really runs a command, in the scratch project. */
  bash(command) {
    const env = { PATH: process.env.PATH, HOME: this.user };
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
    const directive = await (args ? this.call(tool, args) : this.run(tool));
    return !directive ? 'allow' : directive.action === 'approve' ? 'ask' : directive.action;
  }

  /** A terminal call reaches a card. Returns the function that answers it. */
  async openCard(command, card = {}) {
    const { tool_call_id = randomUUID() } = card;
    await this.call('terminal', { command }, tool_call_id);
    const event = { command, pattern_key: 'recursive delete', surface: 'cli', ...this.ids };
    Object.assign(event, { tool_call_id }, card);
    await this.hook('pre_approval_request', event);
    return async (choice) => (await this.hook('post_approval_response', { ...event, choice }), tool_call_id);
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
