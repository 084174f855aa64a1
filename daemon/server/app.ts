import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import type { Log } from '../state/sidecar.js';
import { health, type Client, type Handlers } from './handlers.js';
import { CODES, failure } from './faults.js';
import { respond } from './rpc.js';

const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** Gemini CLI gives its hook all of a call's output, which could not be masked if it were refused. */
const MAX_EVENT_BYTES = 32 * 1024 * 1024;
const REQUEST_TIMEOUT_MS = 10_000;
const GRACE_MS = 3000;

const utf8 = new TextDecoder();

/** The HTTP side, the same on the socket and on the port. */
export function createApp(handlers: Handlers, log: Log): FastifyInstance {
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    http: { connectionsCheckingInterval: 2000, headersTimeout: REQUEST_TIMEOUT_MS, requireHostHeader: false },
  });
  // A client that has closed only its sending side still gets its answer.
  Object.assign(app.server, { httpAllowHalfOpen: true });
  // Plain `curl -d` calls its body a form.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
  app.setErrorHandler((error: FastifyError, { routeOptions }, reply) => {
    const cause = error.statusCode === 413 ? `the body is larger than ${routeOptions.bodyLimit} bytes` : error.code;
    void reply.code(error.statusCode ?? 500).send(failure(CODES.request, `Invalid Request: ${cause}`));
  });
  app.get('/health', () => ({ ok: true, ...health() }));
  app.post<{ Body: Buffer | undefined }>('/rpc', async ({ body, socket }, reply) => {
    const answer = await respond(utf8.decode(body), { handlers, client: clientOn(socket), log });
    return answer ?? reply.code(204).send();
  });
  app.post<{ Body: Buffer | undefined; Params: { id: string } }>(
    '/hosts/:id',
    { bodyLimit: MAX_EVENT_BYTES },
    async (request, reply) => {
      const { params, headers, body, socket } = request;
      const post = { id: params.id, headers, body: utf8.decode(body) };
      const [status, answer] = await handlers.hostEvent(post, clientOn(socket));
      return reply.code(status).send(answer);
    },
  );
  return app;
}

/** A shim that gives up closes its connection. */
function clientOn(socket: Socket): Client {
  return {
    async isWaiting() {
      // Node sees a closed connection only at the event loop's next poll, which comes between these two waits.
      await setImmediate();
      await setImmediate();
      return !socket.readableEnded && !socket.destroyed;
    },
  };
}

/** Stops listening, lets open calls finish, and gives up on clients that never complete theirs. */
export async function close({ server }: FastifyInstance): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), 20);
  const patience = setTimeout(() => server.closeAllConnections(), GRACE_MS);
  await once(server.close(), 'close');
  clearInterval(sweep);
  clearTimeout(patience);
}
