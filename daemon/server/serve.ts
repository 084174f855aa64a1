import { locations, PROCESS_TITLE, VERSION } from '../common/locations.js';
import { Sidecar } from '../hermes/sidecar.js';
import { close, createApp } from './app.js';
import { createHandlers } from './handlers.js';
import { createLog } from './log.js';
import { Loopback } from './loopback.js';
import { listenOnSocket } from './socket.js';

const UPKEEP_MS = 500;

/** Runs the daemon until SIGTERM or SIGINT. Throws if it cannot start. */
export async function serve(logFile?: string): Promise<void> {
  const stopping = new Promise((stop) => process.on('SIGTERM', stop).on('SIGINT', stop));
  const log = createLog(logFile);
  const sidecar = new Sidecar(log, ({ log_level }) => (log.level = log_level));
  const loopback = new Loopback(() => createApp(handlers, log), log);
  const handlers = createHandlers(sidecar, () => loopback.status);
  const upkeep = (): Promise<void> => {
    sidecar.flush();
    return loopback.follow(sidecar.settingsFile.current().settings.tcp_port);
  };

  const app = createApp(handlers, log);
  await app.ready();
  // fastify's own listen() crashes on an inherited Unix socket.
  await listenOnSocket(app.server);
  process.title = PROCESS_TITLE;
  await upkeep();
  const timer = setInterval(() => void upkeep(), UPKEEP_MS);
  log.info({ version: VERSION, socket: locations.socket }, 'listening');

  await stopping;
  clearInterval(timer);
  await Promise.all([close(app), loopback.follow(null)]);
  sidecar.flush();
  log.info('stopped');
}
