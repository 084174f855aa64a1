import { resolve } from 'node:path';
import { caller as callerSchema } from '../../proto/caller.js';
import { PROTOCOL, type Method, type Params, type Result } from '../../proto/methods.js';
import { inWords, Refusal, type Outcome } from '../../proto/outcome.js';
import { adopt } from '../actions/commands/adopt.js';
import { approvalLogCommand } from '../actions/commands/approval-log.js';
import { list } from '../actions/commands/list.js';
import { memoryShieldCommand } from '../actions/commands/memory-shield.js';
import { scarCommand } from '../actions/commands/scar.js';
import { statusOf } from '../actions/commands/status.js';
import { jobsAgainstScars } from '../actions/jobs.js';
import { unsavedWarning } from '../actions/keep.js';
import { servicesFor, type Connection, type Services } from '../actions/services.js';
import { UnusableFile } from '../common/json-lines.js';
import { locations, PROGRAM_SURFACE, VERSION } from '../common/locations.js';
import type { Caller } from '../engine/caller.js';
import type { Sender } from '../hosts/hermes/actions.js';
import { hermesCaller, shownToPerson } from '../hosts/hermes/caller.js';
import { collectHeldDenies } from '../hosts/hermes/held-denies.js';
import { HERMES_HOST, type Hook, type Message } from '../hosts/hermes/host.js';
import { inHome } from '../hosts/hermes/layout.js';
import { checkAsGiven, runTool } from '../hosts/hermes/tools.js';
import { OWN_HOME } from '../hosts/homes.js';
import { respondAs } from '../hosts/host.js';
import { importAny } from '../hosts/import.js';
import { terminalCaller } from '../hosts/terminal.js';
import { respondToHost, type HostPost } from './host-events.js';

/** The client of one request. */
export type Client = Pick<Connection, 'isWaiting'>;

type MethodHandlers = { [M in Method]: (params: Params<M>, client: Client) => Result<M> | Promise<Result<M>> };

export interface Handlers extends MethodHandlers {
  hostEvent(post: HostPost, client: Client): ReturnType<typeof respondToHost>;
}

const SLASH_COMMANDS = { scar: scarCommand, 'approval-log': approvalLogCommand, 'memory-shield': memoryShieldCommand };

/** A shim that names no time waits 2.6 s. */
const SHIM_WAITS_MS = 2600;
const PROGRAM_WAITS_MS = 10_000;
const LONGEST_WAIT_MS = 25_000;
/** The time that is left for the answer to travel back. */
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

async function runCommand(
  services: Services,
  caller: Caller,
  { name, text, masked }: Params<'command'>,
): Promise<Result<'command'>> {
  const result = await answer(() => SLASH_COMMANDS[name](services, caller, text, masked ?? text));
  const reply = inWords(result);
  const warning = name === 'scar' ? unsavedWarning(services.home) : '';
  const whole = reply.includes(warning) ? reply : `${reply}\nWarning: ${warning}`;
  return { ...result, text: shownToPerson(caller, whole) };
}

function runImport(
  services: Services,
  caller: Caller,
  { file = inHome(services.home.path).config, dry_run = false }: Params<'import'>,
): Outcome | Promise<Outcome> {
  if (file === OWN_HOME) return adopt(services, caller, services.sidecar.home(OWN_HOME, services.settings));
  return importAny(services, caller, { file, dryRun: dry_run });
}

/** What every method but `ping` is given. */
type Asker = Pick<Params<'command'>, 'caller' | 'wait_ms'> & { session_id?: string };

export function createHandlers(
  daemon: Pick<Connection, 'sidecar' | 'workers'>,
  tcpStatus: () => Result<'status'>['tcp'],
): Handlers {
  function connect(client: Client, waitsMs: number): Connection {
    const givesUpAt = Date.now() + Math.min(waitsMs, LONGEST_WAIT_MS);
    const isWaiting = async (): Promise<boolean> => (await client.isWaiting()) && Date.now() < givesUpAt;
    return { deadline: givesUpAt - MARGIN_MS, isWaiting, ...daemon };
  }

  async function servicesOf(asker: Asker, client: Client): Promise<Services> {
    const { caller, wait_ms } = asker;
    const usualWait = caller.surface === PROGRAM_SURFACE ? PROGRAM_WAITS_MS : SHIM_WAITS_MS;
    const home = caller.home ? resolve(caller.home) : daemon.sidecar.finder.defaultHome();
    const services = await servicesFor(connect(client, wait_ms ?? usualWait), home);
    // A shim that is delivering an answer tells the person about it itself.
    if (!('event_id' in asker)) await collectHeldDenies(services);
    return services;
  }

  /** Does an action for the `scar` program, or for Hermes. */
  async function act<T>(
    asker: Asker,
    client: Client,
    action: (services: Services, sender: Sender) => T | Promise<T>,
  ): Promise<T> {
    const { caller: reported, session_id = '' } = asker;
    const services = await servicesOf(asker, client);
    const callerOf = reported.surface === PROGRAM_SURFACE ? terminalCaller : hermesCaller;
    return action(services, { home: services.home, caller: callerOf(services, reported, session_id), reported });
  }

  function hermesHook<H extends Hook>(hook: H): (params: Params<H>, client: Client) => Promise<Result<H>> {
    return async (params, client) =>
      (await respondAs(
        HERMES_HOST,
        { hook, params } as Message,
        await servicesOf(params as Asker, client),
      )) as Result<H>;
  }

  return {
    hostEvent: (post, client) => respondToHost(post, connect(client, SHIM_WAITS_MS)),
    pre_tool_call: hermesHook('pre_tool_call'),
    post_tool_call: hermesHook('post_tool_call'),
    transform_tool_result: hermesHook('transform_tool_result'),
    pre_llm_call: hermesHook('pre_llm_call'),
    approval_response: hermesHook('approval_response'),
    ping: health,
    async status({ home }, client) {
      const status = await act(asOwner({ home }), client, async (services, { caller }) => ({
        ...statusOf(services, caller),
        jobs: await jobsAgainstScars(services, caller),
      }));
      return { ...health(), socket: locations.socket, tcp: tcpStatus(), ...status };
    },
    scar_check: ({ home, cwd, ...given }, client) =>
      answer(() => act(asOwner({ home, cwd }), client, (services, sender) => checkAsGiven(services, sender, given))),
    scar_list: ({ home, limit }, client) =>
      answer(() => act(asOwner({ home }), client, (services, { caller }) => list(services, caller, limit))),
    tool: ({ tool, arguments: args, masked, ...asker }, client) =>
      answer(() =>
        act(asker, client, (services, sender) => runTool(services, sender, tool, args, masked ?? undefined)),
      ),
    command: (params, client) => act(params, client, (services, { caller }) => runCommand(services, caller, params)),
    import: (params, client) =>
      answer(() => act(params, client, (services, { caller }) => runImport(services, caller, params))),
  };
}

/** A read-only method answers as it would for the owner's own agent. */
function asOwner(place: { home?: string; cwd?: string }): Asker {
  return { caller: callerSchema.parse({ ...place, surface: PROGRAM_SURFACE, skips_cards: false }) };
}
