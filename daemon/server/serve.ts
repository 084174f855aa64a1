import { setFlagsFromString } from 'node:v8';
import type { Family } from '../../proto/family.js';
import { sweepJournal } from '../actions/journal.js';
import { takeOverCopies } from '../actions/undo/take-over.js';
import { locations, PROCESS_TITLE, VERSION } from '../common/locations.js';
import type { Workers } from '../guards/tasks.js';
import { HOMES } from '../hosts/hosts.js';
import { SettingsFile } from '../state/settings.js';
import { Sidecar } from '../state/sidecar.js';
import { close, createApp } from './app.js';
import { createHandlers } from './handlers.js';
import { JournalDisks } from './journal-disks.js';
import { createLog } from './log.js';
import { Loopback } from './loopback.js';
import { listenOnSocket, SpareSocket } from './socket.js';
import { WorkerPool } from './workers.js';

const UPKEEP_MS = 500;
const SWEEP_MS = 3600_000;
const EXAMPLES_MS = 10_000;

async function faultInExamples(workers: Workers, families: Family[]): Promise<string | undefined> {
  const deadline = Date.now() + EXAMPLES_MS;
  const checked = await workers.run({ task: 'checkExamples', input: families, characters: 0, deadline });
  return checked ? checked.fault : 'families: a pattern is too slow on its examples';
}

/** Runs the daemon until SIGTERM or SIGINT. Throws if it cannot start. */
export async function serve(logFile?: string): Promise<void> {
  // V8 lets a heap grow to four times what is in use, which after a large project's first look is 100 MB of garbage.
  setFlagsFromString('--heap-growing-percent=30');
  const stopping = new Promise((stop) => process.on('SIGTERM', stop).on('SIGINT', stop));
  const log = createLog(logFile);
  const workers = new WorkerPool(log);
  const settingsFile = new SettingsFile(locations.settings, locations.lastGoodSettings, {
    faultInExamples: (families) => faultInExamples(workers, families),
    warn: (message) => log.warn({}, message),
    onChange(settings) {
      log.level = settings.log_level;
      sidecar.keepWatchOnAll(settings);
    },
  });
  const disks = new JournalDisks();
  const sidecar = new Sidecar(log, settingsFile, HOMES, disks);
  const loopback = new Loopback(() => createApp(handlers, log), log);
  const spare = new SpareSocket(() => createApp(handlers, log), log);
  const handlers = createHandlers({ sidecar, workers }, () => loopback.status);
  const upkeep = async (): Promise<void> => {
    sidecar.flush();
    await spare.keep();
    await loopback.follow((await settingsFile.current()).tcp_port);
  };

  try {
    const app = createApp(handlers, log);
    await app.ready();
    // `scar stop` recognises the daemon by its title, so that is set before the socket opens.
    process.title = PROCESS_TITLE;
    // fastify's own listen() crashes on an inherited Unix socket.
    await listenOnSocket(app.server);
    await upkeep();
    const timer = setInterval(() => void upkeep(), UPKEEP_MS);
    const connection = { sidecar, workers, deadline: Infinity, isWaiting: () => Promise.resolve(true) };
    const sweep = (): void => void takeOverCopies(connection).then(() => sweepJournal(connection));
    sweep();
    setInterval(sweep, SWEEP_MS).unref();
    log.info({ version: VERSION, socket: locations.socket }, 'listening');

    await stopping;
    clearInterval(timer);
    await Promise.all([close(app), spare.close(), loopback.follow(null)]);
    sidecar.flush();
    log.info('stopped');
  } finally {
    sidecar.journal.close();
    // Node would wait for ever for a thread that is stuck in a system call.
    if ((await Promise.all([workers.close(), disks.close()])).includes(false)) process.kill(process.pid, 'SIGKILL');
  }
}
