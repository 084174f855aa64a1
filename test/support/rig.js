// One real daemon and one real shim, in a scratch HOME. A test that needs neither process is faster on core-rig.js.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { BaseRig } from './base-rig.js';
import { PROGRAM, ROOT, until, WITHOUT_TAP } from './helpers.js';

export * from './helpers.js';

export class Rig extends BaseRig {
  program = PROGRAM;
  /** The folder that holds `shim/`. */
  shimRoot = ROOT;

  constructor() {
    super(realpathSync(mkdtempSync(join(tmpdir(), 'scar-'))));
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

  async send(request) {
    return (await this.http(request)).body;
  }

  sendEvent(host, headers, event) {
    return this.http(event, { path: `/hosts/${host}`, headers });
  }

  cli(...args) {
    return spawnSync('env', [...WITHOUT_TAP, process.execPath, this.program, ...args], {
      env: this.env,
      cwd: this.project,
      encoding: 'utf8',
    });
  }

  as(env) {
    this.startShim();
    return super.as(env);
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
}
