import { z } from 'zod';
import { methods, type Method } from '../../proto/methods.js';
import { faultIn } from '../common/files.js';
import type { Log } from '../state/sidecar.js';
import { CODES, excessIn, failure, logInternal } from './faults.js';
import type { Client, Handlers } from './handlers.js';

const MAX_BATCH = 100;

const id = z.union([z.string(), z.number(), z.null()]);
const envelope = z.object({
  jsonrpc: z.literal('2.0'),
  method: z.string(),
  params: z.custom<object>((value) => typeof value === 'object' && value !== null, 'must be an object').optional(),
  id: id.optional(),
});

interface Exchange {
  handlers: Handlers;
  client: Client;
  log: Log;
}

/** The reply to a JSON-RPC 2.0 body; undefined if it held only notifications. */
export async function respond(body: string, exchange: Exchange): Promise<object | undefined> {
  const excess = excessIn(body);
  if (excess) return failure(CODES.request, `Invalid Request: ${excess}`);
  let parsed: unknown;
  try {
    parsed = JSON.parse(body);
  } catch {
    return failure(CODES.parse, 'Parse error: the body is not valid JSON');
  }
  if (!Array.isArray(parsed)) return respondToOne(parsed, exchange);
  if (!parsed.length || parsed.length > MAX_BATCH)
    return failure(CODES.request, `Invalid Request: a batch holds 1 to ${MAX_BATCH} requests`);
  const replies: object[] = [];
  for (const request of parsed) {
    // Other clients get their turn between the requests of a batch.
    await new Promise(setImmediate);
    const reply = await respondToOne(request, exchange);
    if (reply) replies.push(reply);
  }
  return replies.length ? replies : undefined;
}

async function respondToOne(given: unknown, exchange: Exchange): Promise<object | undefined> {
  const request = envelope.safeParse(given);
  if (!request.success) {
    const to = id.safeParse((given as { id?: unknown } | null)?.id).data;
    return failure(CODES.request, `Invalid Request: ${faultIn(request.error).text}`, to);
  }
  const { method, params = {}, id: to } = request.data;
  const reply = await invoke(method, Array.isArray(params) && !params.length ? {} : params, exchange);
  return to === undefined ? undefined : { jsonrpc: '2.0', id: to, ...reply };
}

async function invoke(name: string, given: object, { handlers, client, log }: Exchange): Promise<object> {
  if (!Object.hasOwn(methods, name)) return { error: { code: CODES.method, message: 'Method not found' } };
  const params = methods[name as Method].params.safeParse(given);
  if (!params.success)
    return { error: { code: CODES.params, message: `Invalid params: ${faultIn(params.error).text}` } };
  try {
    return { result: await handlers[name as Method](params.data as never, client) };
  } catch (error) {
    logInternal(log, name, error);
    return { error: { code: CODES.internal, message: 'Internal error' } };
  }
}
