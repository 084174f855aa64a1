// The daemon's core in this process, behind the same wire: no second process and no Python.
// The daemon finds its files once, when it is loaded, so a process has one such rig at a time.
import { once } from 'node:events';
import fs, { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { BaseRig } from './base-rig.js';
import { enter, runProgram } from './in-process-cli.js';
import { ShimStandIn } from './shim-stand-in.js';

export * from './helpers.js';

// Waiting for the disk would be a quarter of these tests' time. e2e/faults.slow.js tests it.
fs.fsyncSync = () => {};
syncBuiltinESMExports();

const SCRATCH = realpathSync(mkdtempSync(join(tmpdir(), 'scar-')));
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true }));

for (const name of Object.keys(process.env)) {
  if (/^(XDG|HERMES|CLAUDE|CODEX|GEMINI|OPENCODE|SCAR_PORT)/.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  HOME: join(SCRATCH, 'daemon'),
  SCAR_SOCKET: join(SCRATCH, 'run', 'scar.sock'),
  SCAR_CONFIG: join(SCRATCH, 'config.json'),
});

const { locations } = await import('../../dist/daemon/common/locations.js');
if (!locations.data.startsWith(SCRATCH)) {
  throw new Error("dist/ was loaded with the real HOME. Import core-rig.js before the daemon's own files.");
}
const { HOMES } = await import('../../dist/daemon/hosts/hosts.js');
const { createHandlers } = await import('../../dist/daemon/server/handlers.js');
const { JournalDisks } = await import('../../dist/daemon/server/journal-disks.js');
const { Lane } = await import('../../dist/daemon/server/lane.js');
const { respond } = await import('../../dist/daemon/server/rpc.js');
const { WorkerPool } = await import('../../dist/daemon/server/workers.js');
const { SettingsFile } = await import('../../dist/daemon/state/settings.js');
const { Sidecar } = await import('../../dist/daemon/state/sidecar.js');

const client = { isWaiting: async () => true };
const PATIENCE_MS = 25_000;

function logTo(rig) {
  const write = (fields, msg) => (rig.output += `${JSON.stringify({ ...fields, msg })}\n`);
  return { info: write, warn: write };
}

/** The daemon never logs an error's own words, which a failed test needs. */
function keepingErrors(handlers, rig) {
  const keeping =
    (handler) =>
    async (...args) => {
      try {
        return await handler(...args);
      } catch (error) {
        throw (rig.lastError = error);
      }
    };
  return Object.fromEntries(Object.entries(handlers).map(([name, handler]) => [name, keeping(handler)]));
}

function emptyScratch() {
  for (const name of readdirSync(SCRATCH)) rmSync(join(SCRATCH, name), { recursive: true });
}

let isInUse = false;

export class CoreRig extends BaseRig {
  standIn = new ShimStandIn();
  log = logTo(this);
  daemon = { pid: process.pid };
  /** A test that sets its `canWatch` to false runs with no watcher, as on a Mac. */
  disks = new JournalDisks();

  /** With `throughWorker`, no job is done on the main thread, as on a Mac. */
  constructor({ throughWorker = false } = {}) {
    if (isInUse) throw new Error('A process has one CoreRig at a time.');
    isInUse = true;
    super(SCRATCH);
    this.workers = throughWorker
      ? new Lane(PATIENCE_MS, { minThreads: 1, maxThreads: 1 }, new Set(), this.log)
      : new WorkerPool(this.log);
  }

  async startDaemon() {
    const { log, workers } = this;
    mkdirSync(process.env.HOME, { recursive: true });
    process.env.HERMES_HOME = this.home;
    const settingsFile = new SettingsFile(locations.settings, locations.lastGoodSettings, {
      async faultInExamples(input) {
        const job = { task: 'checkExamples', input, characters: 0, deadline: Date.now() + PATIENCE_MS };
        return (await workers.run(job)).fault;
      },
      warn: (message) => log.warn({}, message),
      onChange: (settings) => sidecar.keepWatchOnAll(settings),
    });
    const sidecar = new Sidecar(log, settingsFile, HOMES, this.disks);
    const handlers = createHandlers({ sidecar, workers }, () => ({ port: null, problem: null }));
    Object.assign(this.daemon, { sidecar, handlers: keepingErrors(handlers, this) });
    await settingsFile.current();
  }

  async stopDaemon() {
    this.daemon.sidecar?.flush();
    this.daemon.sidecar?.journal.close();
    Object.assign(this.daemon, { sidecar: undefined, handlers: undefined });
  }

  /** Nothing is left of earlier users, in memory or on disk. */
  async startAfresh(settings) {
    await this.stopDaemon();
    emptyScratch();
    this.output = '';
    await super.startAfresh(settings);
    await this.startDaemon();
  }

  async dispose() {
    await this.stopDaemon();
    await Promise.all([this.workers.close(), this.disks.close()]);
    emptyScratch();
    isInUse = false;
  }

  get handlers() {
    if (!this.daemon.handlers) throw new Error('The daemon is stopped. An outage needs the real shim, on rig.js.');
    return this.daemon.handlers;
  }

  async answer(body) {
    return JSON.stringify(await respond(body, { handlers: this.handlers, client, log: this.log }));
  }

  async send(request) {
    return JSON.parse(await this.answer(JSON.stringify(request)));
  }

  async sendEvent(id, headers, event) {
    const [status, reply] = await this.handlers.hostEvent({ id, headers, body: JSON.stringify(event) }, client);
    return { status, body: JSON.parse(JSON.stringify(reply)) };
  }

  /** `facts` are laid over the request's `caller`, for what the shim learns from Hermes and not from a variable. */
  as(env, facts = this.facts) {
    return Object.assign(super.as(env), { facts });
  }

  async shim(action, ...args) {
    if (!this.standIn[action]) throw new Error(`${action} needs the real shim, on rig.js`);
    return this.standIn[action](this, ...args);
  }

  /** The real program and its real client. The socket is open only while it runs. */
  async cli(...words) {
    const daemons = { env: { ...process.env }, cwd: process.cwd() };
    const programs = { env: this.env, cwd: this.project };
    const server = createServer(async (request, response) => {
      const body = await text(request);
      enter(daemons);
      const reply = await this.answer(body);
      enter(programs);
      response.end(reply);
    });
    mkdirSync(dirname(this.socket), { recursive: true, mode: 0o700 });
    if (this.daemon.handlers) await once(server.listen(this.socket), 'listening');
    try {
      return await runProgram(words, programs);
    } finally {
      server.close();
    }
  }
}
