import { caller as callerSchema } from '../../proto/caller.js';
import { PROTOCOL, type Method, type Params, type Result } from '../../proto/methods.js';
import { inWords, Refusal, type Outcome } from '../../proto/outcome.js';
import { adopt } from '../actions/adopt.js';
import type { Asking, Connection } from '../actions/asking.js';
import { approvalLogCommand } from '../actions/commands/approval-log.js';
import { memoryShieldCommand } from '../actions/commands/memory-shield.js';
import { scarCommand } from '../actions/commands/scar.js';
import { importFile, importScars } from '../actions/import.js';
import { unsavedWarning } from '../actions/keep.js';
import { list } from '../actions/list.js';
import { statusOf } from '../actions/status.js';
import { checkAsGiven, runTool } from '../actions/tools.js';
import { decode } from '../common/files.js';
import { UnusableFile } from '../common/json-lines.js';
import { locations, VERSION } from '../common/locations.js';
import { approvalResponse } from '../hosts/hermes/approval-hook.js';
import { askingOf } from '../hosts/hermes/asking.js';
import { inHome } from '../hosts/hermes/layout.js';
import { shownToPerson } from '../hosts/hermes/shown.js';
import { postToolCall, preToolCall } from '../hosts/hermes/tool-hooks.js';
import { PROGRAM_SURFACE } from '../hosts/hermes/who.js';
import { OWN_HOME } from '../hosts/homes.js';
import { respondToHost, type HostPost } from './host-events.js';

/** The client of one request. */
export type Client = Pick<Connection, 'isWaiting'>;

type MethodHandlers = { [M in Method]: (params: Params<M>, client: Client) => Result<M> | Promise<Result<M>> };

export interface Handlers extends MethodHandlers {
  hostEvent(post: HostPost, client: Client): ReturnType<typeof respondToHost>;
}

const COMMANDS = { scar: scarCommand, 'approval-log': approvalLogCommand, 'memory-shield': memoryShieldCommand };

/** A shim that names no time waits 2.6 s. */
const SHIM_WAITS_MS = 2600;
const PROGRAM_WAITS_MS = 10_000;
const LONGEST_WAIT_MS = 25_000;
/** For the answer to travel back. */
const MARGIN_MS = 400;

export const health = (): Result<'ping'> => ({ protocol: PROTOCOL, version: VERSION, pid: process.pid });

async function answer(work: () => Outcome | Promise<Outcome>): Promise<Outcome> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) return error.outcome;
    if (error instanceof UnusableFile)
      return new Refusal('internal', `${error.message}.`, 'Mend the file, or move it aside.').outcome;
    const { syscall, message } = error as NodeJS.ErrnoException;
    // A system error names a file and a cause. Any other could hold a command.
    if (syscall) return new Refusal('internal', `${message}.`, 'Run `scar doctor`.').outcome;
    throw error;
  }
}

async function runCommand(asking: Asking, { name, text, masked }: Params<'command'>): Promise<Result<'command'>> {
  const result = await answer(() => COMMANDS[name](asking, text, masked ?? text));
  const reply = inWords(result);
  const warning = name === 'scar' ? unsavedWarning(asking) : '';
  const whole = reply.includes(warning) ? reply : `${reply}\nWarning: ${warning}`;
  return { ...result, text: shownToPerson(asking, whole) };
}

function runImport(asking: Asking, file = inHome(asking.home.path).config): Outcome | Promise<Outcome> {
  if (file === OWN_HOME) return adopt(asking, asking.sidecar.home(OWN_HOME, asking.settings));
  if (!/\.ya?ml$/i.test(file)) return importFile(asking, file, importScars);
  // The YAML parser is large, and this is its only use on the main thread.
  return importFile(asking, file, async (_, bytes) => {
    const { importShield } = await import('../hosts/hermes/import-shield.js');
    return importShield(asking, decode(bytes));
  });
}

export function createHandlers(
  daemon: Pick<Connection, 'sidecar' | 'workers'>,
  tcpStatus: () => Result<'status'>['tcp'],
): Handlers {
  function connect(client: Client, waitsMs: number): Connection {
    const givesUpAt = Date.now() + Math.min(waitsMs, LONGEST_WAIT_MS);
    const isWaiting = async (): Promise<boolean> => (await client.isWaiting()) && Date.now() < givesUpAt;
    return { deadline: givesUpAt - MARGIN_MS, isWaiting, ...daemon };
  }

  function ask(params: Pick<Params<'command'>, 'caller' | 'session_id' | 'wait_ms'>, client: Client): Promise<Asking> {
    const usualWait = params.caller.surface === PROGRAM_SURFACE ? PROGRAM_WAITS_MS : SHIM_WAITS_MS;
    return askingOf(connect(client, params.wait_ms ?? usualWait), params.caller, params.session_id);
  }

  /** A read-only method answers as it would for the owner's own agent. */
  function askAsOwner(place: { home?: string; cwd?: string }, client: Client): Promise<Asking> {
    const caller = callerSchema.parse({ ...place, surface: PROGRAM_SURFACE, skips_cards: false });
    return ask({ caller, session_id: '' }, client);
  }

  return {
    hostEvent: (post, client) => respondToHost(post, connect(client, SHIM_WAITS_MS)),
    ping: health,
    async status({ home }, client) {
      const asking = await askAsOwner({ home }, client);
      return { ...health(), socket: locations.socket, tcp: tcpStatus(), ...(await statusOf(asking)) };
    },
    scar_check: ({ home, cwd, ...given }, client) =>
      answer(async () => checkAsGiven(await askAsOwner({ home, cwd }, client), given)),
    scar_list: ({ home, limit }, client) => answer(async () => list(await askAsOwner({ home }, client), limit)),
    async pre_tool_call(params, client) {
      return { protocol: PROTOCOL, ...(await preToolCall(await ask(params, client), params)) };
    },
    async post_tool_call(params, client) {
      return { protocol: PROTOCOL, ...(await postToolCall(await ask(params, client), params)) };
    },
    async approval_response(params, client) {
      return { protocol: PROTOCOL, ...(await approvalResponse(await ask(params, client), params)) };
    },
    tool: (params, client) =>
      answer(async () => runTool(await ask(params, client), params.tool, params.arguments, params.masked ?? undefined)),
    command: async (params, client) => runCommand(await ask(params, client), params),
    import: ({ caller, file }, client) =>
      answer(async () => runImport(await ask({ caller, session_id: '' }, client), file)),
  };
}
