import { readFileSync } from 'node:fs';
import { request, type RequestOptions } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Method, Given, Result } from '../../proto/methods.js';
import { locations } from '../common/locations.js';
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

/** One JSON-RPC call to the daemon. Throws a CliError with EXIT.unreachable when nothing answers. */
export async function call<M extends Method>(method: M, params: Given<M>, timeoutMs = TIMEOUT_MS): Promise<Result<M>> {
  let reply: { result: Result<M>; error?: { message: string } };
  try {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    reply = (await post(body, timeoutMs)) as typeof reply;
  } catch (error) {
    const where = process.env.SCAR_PORT ? `port ${process.env.SCAR_PORT}` : locations.socket;
    const cause = (error as Error).message;
    throw new CliError(`The daemon does not answer on ${where} (${cause}). Run \`scar start\`.`, EXIT.unreachable);
  }
  if (reply.error) throw new CliError(`The daemon refused the request: ${reply.error.message}`);
  return reply.result;
}
