import { connect, type NetConnectOpts } from 'node:net';
import type { Method, Request, Result } from '../../proto/methods.js';
import { locations, readText } from '../common/locations.js';
import { CliError, EXIT } from './exit.js';

const TIMEOUT_MS = 10_000;

function address(): { to: NetConnectOpts; headers: string } {
  const port = process.env.SCAR_PORT;
  if (!port) return { to: { path: locations.socket }, headers: '' };
  const token = readText(process.env.SCAR_TOKEN_FILE || locations.token).trim();
  return {
    to: { host: '127.0.0.1', port: Number(port) },
    headers: `Host: 127.0.0.1:${port}\r\nAuthorization: Bearer ${token}\r\n`,
  };
}

/** HTTP/1.0, whose answer is all that comes until the connection closes. node:http would add a fifth to a command's time. */
function post(body: string, timeoutMs: number): Promise<string> {
  const { to, headers } = address();
  return new Promise((resolve, reject) => {
    let answer = '';
    const link = connect(to).setEncoding('utf8');
    link.setTimeout(timeoutMs, () => link.destroy(new Error('no answer in time')));
    link.on('error', reject);
    link.on('data', (chunk: string) => (answer += chunk));
    link.on('end', () => {
      const head = answer.indexOf('\r\n\r\n');
      if (head < 0) reject(new Error('it closed the connection'));
      else resolve(answer.slice(head));
    });
    link.write(`POST /rpc HTTP/1.0\r\n${headers}Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  });
}

/** One JSON-RPC call to the daemon. Throws a CliError with EXIT.unreachable when nothing answers. */
export async function call<M extends Method>(
  method: M,
  params: Request<M>,
  timeoutMs = TIMEOUT_MS,
): Promise<Result<M>> {
  let reply: { result: Result<M>; error?: { message: string } };
  try {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    reply = JSON.parse(await post(body, timeoutMs)) as typeof reply;
  } catch (error) {
    const where = process.env.SCAR_PORT ? `port ${process.env.SCAR_PORT}` : locations.socket;
    const cause = (error as Error).message;
    throw new CliError(`The daemon does not answer on ${where} (${cause}). Run \`scar start\`.`, EXIT.unreachable);
  }
  if (reply.error) throw new CliError(`The daemon refused the request: ${reply.error.message}`);
  return reply.result;
}
