import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { absolutePath } from '../../proto/caller.js';
import type { Connection } from '../actions/asking.js';
import { faultIn } from '../common/files.js';
import { ADAPTERS } from '../hosts/adapters.js';
import type { Adapter, Surroundings } from '../hosts/hooked/adapter.js';
import { answerEvent } from '../hosts/hooked/flow.js';
import { CODES, excessIn, failure, logInternal } from './faults.js';

// POST /hosts/<id> takes a hook's event in the host's own JSON and answers in it, so that the hook needs no parser.

/** Node reads a header as Latin-1, and a path is UTF-8. */
const header = z
  .string()
  .default('')
  .transform((text) => Buffer.from(text, 'latin1').toString());

const hookHeaders = z.object({
  'scar-home': header.pipe(absolutePath),
  'scar-user-home': header.pipe(absolutePath),
  'scar-temporary': header,
  'scar-folder': header,
  'scar-project': header,
  'scar-entry': header,
});

const hookEvent = z.looseObject({
  hook_event_name: z.string(),
  // The guard lets the agent send a body that names a read-only method, so no such body may count as an event.
  method: z.never().optional(),
});

export interface HostPost {
  id: string;
  headers: IncomingHttpHeaders;
  body: string;
}

function surroundingsIn(headers: z.infer<typeof hookHeaders>, { program }: Adapter): Surroundings {
  const variables = { TMPDIR: headers['scar-temporary'], [program.folder.variable]: headers['scar-folder'] };
  return {
    home: headers['scar-home'],
    userHome: headers['scar-user-home'],
    variables: Object.fromEntries(Object.entries(variables).filter(([, value]) => value)),
    project: headers['scar-project'],
    entry: headers['scar-entry'],
  };
}

function jsonIn(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** On any status but 200, the hook judges the call as it does while the daemon is down. */
export async function respondToHost(post: HostPost, connection: Connection): Promise<[status: number, reply: object]> {
  const invalid = (cause: string): [number, object] => [400, failure(CODES.request, `Invalid Request: ${cause}`)];
  const adapter = ADAPTERS.find(({ program }) => program.id === post.id);
  if (!adapter) return [404, failure(CODES.method, 'Host not found')];
  const excess = excessIn(post.body);
  if (excess) return invalid(excess);
  const headers = hookHeaders.safeParse(post.headers);
  if (!headers.success) return invalid(faultIn(headers.error).text);
  const given = hookEvent.safeParse(jsonIn(post.body));
  if (!given.success) return invalid(`the body is not a hook's event (${faultIn(given.error).text})`);

  try {
    const surroundings = surroundingsIn(headers.data, adapter);
    const event = adapter.read(given.data, surroundings);
    return [200, await answerEvent({ connection, adapter, surroundings, event })];
  } catch (error) {
    logInternal(connection.sidecar.log, post.id, error);
    return [500, failure(CODES.internal, 'Internal error')];
  }
}
