import type { IncomingHttpHeaders } from 'node:http';
import { resolve } from 'node:path';
import { z } from 'zod';
import { absolutePath } from '../../proto/caller.js';
import { servicesFor, type Connection } from '../actions/services.js';
import { faultIn } from '../common/files.js';
import type { Arguments } from '../common/text.js';
import { collectHeldDenies } from '../hosts/hermes/held-denies.js';
import type { HookedHost, HookPost } from '../hosts/hooked/host.js';
import { respondAs } from '../hosts/host.js';
import { HOOKED_HOSTS } from '../hosts/hosts.js';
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
  'scar-agent': header,
});

const hookEvent = z.looseObject({
  hook_event_name: z.string(),
  // The agent may send the daemon a body that names a read-only method, so a body with a `method` must never count as
  // an event.
  method: z.never().optional(),
});

export interface HostPost {
  id: string;
  headers: IncomingHttpHeaders;
  body: string;
}

function postOf(event: Arguments, headers: z.infer<typeof hookHeaders>, { program }: HookedHost): HookPost {
  const variables = { TMPDIR: headers['scar-temporary'], [program.folder.variable]: headers['scar-folder'] };
  return {
    event,
    userHome: headers['scar-user-home'],
    variables: Object.fromEntries(Object.entries(variables).filter(([, value]) => value)),
    project: headers['scar-project'],
    entry: headers['scar-entry'],
    agent: headers['scar-agent'],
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
  const host = HOOKED_HOSTS.find(({ id }) => id === post.id);
  if (!host) return [404, failure(CODES.method, 'Host not found')];
  const excess = excessIn(post.body);
  if (excess) return invalid(excess);
  const headers = hookHeaders.safeParse(post.headers);
  if (!headers.success) return invalid(faultIn(headers.error).text);
  const given = hookEvent.safeParse(jsonIn(post.body));
  if (!given.success) return invalid(`the body is not a hook's event (${faultIn(given.error).text})`);

  try {
    const services = await servicesFor(connection, resolve(headers.data['scar-home']));
    await collectHeldDenies(services);
    return [200, await respondAs(host, postOf(given.data, headers.data, host), services)];
  } catch (error) {
    logInternal(connection.sidecar.log, post.id, error);
    return [500, failure(CODES.internal, 'Internal error')];
  }
}
