import { readFileSync } from 'node:fs';
import { request, type RequestOptions } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Method, Given, Result } from '../../proto/methods.js';
import { locations } from '../common/locations.js';
import { hasSandboxMarker } from '../hosts/homes.js';
import { CliError, EXIT } from './exit.js';

const TIMEOUT_MS = 10_000;

function address(): RequestOptions {
  const port = process.env.SCAR_PORT;
  if (!port) return { socketPath: locations.socket };
  const token = readFileSync(process.env.SCAR_TOKEN_FILE || locations.token, 'utf8').trim();
  return { host: '127.0.0.1', port, headers: { authorization: `Bearer ${token}` } };
}

function post(body: string, timeout: number): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const sent = request({ ...address(), method: 'POST', path: '/rpc', agent: false, timeout });
    sent.on('response', (response) => resolve(json(response)));
    sent.on('timeout', () => sent.destroy(new Error('no answer in time')));
    sent.on('error', reject).end(body);
  });
}

/** This process may not use the socket, whether or not a daemon is behind it. */
export class SandboxError extends CliError {}

/** A sandbox refuses the socket, or hides it. */
async function isInSandbox({ code }: NodeJS.ErrnoException): Promise<boolean> {
  return code === 'EPERM' || (code !== 'ECONNREFUSED' && (await hasSandboxMarker()));
}

/** One JSON-RPC call to the daemon. Throws a CliError with EXIT.unreachable when nothing answers. */
export async function call<M extends Method>(method: M, params: Given<M>, timeoutMs = TIMEOUT_MS): Promise<Result<M>> {
  let reply: { result: Result<M>; error?: { message: string } };
  try {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    reply = (await post(body, timeoutMs)) as typeof reply;
  } catch (error) {
    const where = process.env.SCAR_PORT ? `port ${process.env.SCAR_PORT}` : locations.socket;
    const cause = (error as Error).message;
    if (await isInSandbox(error as Error)) {
      const advice =
        'The daemon may well be running. The person can type this command themselves, after a `!`, or in a terminal of their own.';
      throw new SandboxError(
        `This command runs in the agent's sandbox, which keeps it from ${where} (${cause}). ${advice}`,
        EXIT.unreachable,
      );
    }
    throw new CliError(`The daemon does not answer on ${where} (${cause}). Run \`scar start\`.`, EXIT.unreachable);
  }
  if (reply.error) throw new CliError(`The daemon refused the request: ${reply.error.message}`);
  return reply.result;
}
