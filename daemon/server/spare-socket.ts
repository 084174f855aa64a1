import { lstatSync } from 'node:fs';
import type { FastifyInstance } from 'fastify';
import { causeOf } from '../common/files.js';
import { locations } from '../common/locations.js';
import type { Log } from '../state/sidecar.js';
import { close } from './app.js';
import { listenOnPath } from './socket.js';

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
      // Closing deletes whatever has the name, so it comes first. Its open calls finish meanwhile.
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
