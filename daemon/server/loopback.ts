import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { chmodSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import type { FastifyInstance } from 'fastify';
import type { Result } from '../../proto/methods.js';
import { causeOf, readBytes, writeDurably } from '../common/files.js';
import { locations } from '../common/locations.js';
import type { Log } from '../state/sidecar.js';
import { close } from './app.js';
import { CODES, failure } from './faults.js';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

function loadToken(): string {
  const stored = readBytes(locations.token, 1000)?.toString().trim();
  const token = stored || randomBytes(32).toString('hex');
  if (stored) chmodSync(locations.token, 0o600);
  else writeDurably(locations.token, `${token}\n`);
  return token;
}

/** A web page can reach 127.0.0.1, but not without an Origin or, by DNS rebinding, a Host of its own. */
function refusalOf(
  { origin, host = '', authorization = '' }: IncomingHttpHeaders,
  token: string,
): [number, string] | undefined {
  if (origin !== undefined) return [403, 'requests with an Origin are refused'];
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host)) return [403, 'the Host must be 127.0.0.1 or localhost'];
  const given = /^bearer +(\S*)$/i.exec(authorization)?.[1] ?? '';
  return timingSafeEqual(digest(given), digest(token)) ? undefined : [401, 'a valid bearer token is needed'];
}

/** The opt-in TCP listener, which follows the `tcp_port` setting. */
export class Loopback {
  status: Result<'status'>['tcp'] = { port: null, problem: null };
  private app?: FastifyInstance;
  private switching = Promise.resolve();

  constructor(
    private readonly createApp: () => FastifyInstance,
    private readonly log: Log,
  ) {}

  follow(port: number | null): Promise<void> {
    return (this.switching = this.switching.then(() => this.switchTo(port)));
  }

  private async switchTo(port: number | null): Promise<void> {
    if (port === this.status.port && !this.status.problem) return;
    if (this.app) await close(this.app);
    this.app = undefined;
    let problem: string | null = null;
    try {
      if (port) this.app = await this.listen(port);
    } catch (error) {
      problem = `tcp_port: ${causeOf(error)}`;
      if (problem !== this.status.problem) this.log.warn({}, problem);
    }
    this.status = { port, problem };
  }

  private async listen(port: number): Promise<FastifyInstance> {
    const token = loadToken();
    const app = this.createApp().addHook('onRequest', ({ headers }, reply, next) => {
      const [status, cause] = refusalOf(headers, token) ?? [];
      if (status) void reply.code(status).send(failure(CODES.request, `Invalid Request: ${cause}`));
      else next();
    });
    await app.listen({ host: '127.0.0.1', port });
    return app;
  }
}
