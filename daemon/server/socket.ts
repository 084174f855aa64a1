import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { causeOf } from '../common/files.js';
import { locations, socketProblem } from '../common/locations.js';
import type { Log } from '../state/sidecar.js';
import { close } from './app.js';

const FIRST_INHERITED_FD = 3;
const BACKLOG = 1024;

/** Listens on the socket that systemd handed over, or else on one of its own. */
export async function listenOnSocket(server: Server): Promise<void> {
  if (process.env.LISTEN_PID === String(process.pid) && Number(process.env.LISTEN_FDS) > 0) {
    await once(server.listen({ fd: FIRST_INHERITED_FD }), 'listening');
    // If the file of systemd's socket was deleted, a daemon that was killed since may have left its own in that place.
    await removeIfStale(locations.socket).catch(() => undefined);
    return;
  }
  await listenOnPath(server);
}

async function listenOnPath(server: Server): Promise<void> {
  const path = locations.socket;
  const problem = socketProblem();
  if (problem) throw new Error(`${problem} Set SCAR_SOCKET to a shorter one.`);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // A folder that the person chose may be shared, as /tmp is.
  if (dirname(path) === locations.data) chmodSync(locations.data, 0o700);
  await removeIfStale(path);
  const umask = process.umask(0o177);
  try {
    await once(server.listen({ path, backlog: BACKLOG }), 'listening');
  } finally {
    process.umask(umask);
  }
}

async function removeIfStale(path: string): Promise<void> {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return;
  if (!found.isSocket()) throw new Error(`${path} exists and is not a socket. Move it aside, or set SCAR_SOCKET.`);
  const probe = connect(path);
  const stale = await once(probe, 'connect').then(
    () => false,
    ({ code }: NodeJS.ErrnoException) => code === 'ECONNREFUSED' || code === 'ENOENT',
  );
  probe.destroy();
  if (!stale) throw new Error(`Another daemon is already listening on ${path}.`);
  if (lstatSync(path, { throwIfNoEntry: false })?.ctimeMs === found.ctimeMs) rmSync(path);
}

/** Listens again when the socket's file is deleted. A socket cannot be given its name back, so this is a new one. */
export class SpareSocket {
  private app?: FastifyInstance;
  private mending?: Promise<void>;
  private problem = '';

  constructor(
    private readonly createApp: () => FastifyInstance,
    private readonly log: Log,
  ) {}

  async keep(): Promise<void> {
    await (this.mending ??= this.mend().finally(() => (this.mending = undefined)));
  }

  async close(): Promise<void> {
    await this.mending;
    if (this.app?.server.listening) await close(this.app);
  }

  private async mend(): Promise<void> {
    try {
      if (lstatSync(locations.socket, { throwIfNoEntry: false })) return;
      // Closing a server deletes the file with its name, so the old one closes first. Its open calls finish meanwhile.
      if (this.app?.server.listening) void close(this.app);
      else await this.app?.close();
      this.app = this.createApp();
      await this.app.ready();
      await listenOnPath(this.app.server);
      this.problem = '';
      this.log.warn({ socket: locations.socket }, 'the socket was deleted, and is back');
    } catch (error) {
      if (causeOf(error) !== this.problem) this.log.warn({ error: causeOf(error) }, 'the socket cannot be made again');
      this.problem = causeOf(error);
    }
  }
}
