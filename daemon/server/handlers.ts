import { caller as callerSchema } from '../../proto/caller.js';
import { PROTOCOL, type Method, type Params, type Result } from '../../proto/methods.js';
import { inWords, Refusal, type Outcome } from '../../proto/outcome.js';
import { locations, VERSION } from '../common/locations.js';
import { approvalResponse } from '../hermes/approval-hook.js';
import { approvalLogCommand } from '../hermes/commands/approval-log.js';
import { memoryShieldCommand } from '../hermes/commands/memory-shield.js';
import { scarCommand } from '../hermes/commands/scar.js';
import { importFile } from '../hermes/import.js';
import { list } from '../hermes/inspect.js';
import { unsavedWarning } from '../hermes/learn.js';
import type { Asking, Sidecar } from '../hermes/sidecar.js';
import { postToolCall, preToolCall } from '../hermes/tool-hooks.js';
import { checkAsGiven, runTool } from '../hermes/tools.js';

export type Handlers = { [M in Method]: (params: Params<M>) => Result<M> | Promise<Result<M>> };

const COMMANDS = { scar: scarCommand, 'approval-log': approvalLogCommand, 'memory-shield': memoryShieldCommand };

export const health = (): Result<'ping'> => ({ protocol: PROTOCOL, version: VERSION, pid: process.pid });

async function answer(work: () => Outcome | Promise<Outcome>): Promise<Outcome> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) return error.outcome;
    const { syscall, message } = error as NodeJS.ErrnoException;
    // A system error names a file and a cause. Any other could hold a command.
    if (syscall) return new Refusal('internal', `${message}.`, 'Run `scar doctor`.').outcome;
    throw error;
  }
}

export function createHandlers(sidecar: Sidecar, tcpStatus: () => Result<'status'>['tcp']): Handlers {
  // A read-only method answers as it would for the owner's own agent.
  const reader = (place: { home?: string; cwd?: string }): Asking =>
    sidecar.ask(callerSchema.parse({ ...place, surface: 'scar-cli' }));
  return {
    ping: health,
    status: ({ home }) => status(reader({ home }), tcpStatus()),
    scar_check: ({ home, cwd, ...given }) => answer(() => checkAsGiven(reader({ home, cwd }), given)),
    scar_list: ({ home, limit }) => answer(() => list(reader({ home }), limit)),
    pre_tool_call: (params) => {
      const started = performance.now();
      const asking = sidecar.ask(params.caller);
      const { directive = null, guard, scar } = preToolCall(asking, params);
      const verdict = directive?.action === 'approve' ? 'ask' : (directive?.action ?? 'allow');
      const ms = Math.round((performance.now() - started) * 1000) / 1000;
      sidecar.log.info(
        { tool: /^[\w.:-]{1,64}$/.test(params.tool) ? params.tool : 'other', verdict, guard, scar, ms },
        'decision',
      );
      return { protocol: PROTOCOL, directive, memory_shield: asking.settings.memory_shield.enabled };
    },
    post_tool_call: (params) => {
      postToolCall(sidecar.ask(params.caller), params);
      return { protocol: PROTOCOL };
    },
    approval_response: (params) => ({ protocol: PROTOCOL, ...approvalResponse(sidecar.ask(params.caller), params) }),
    tool: (params) => answer(() => runTool(sidecar.ask(params.caller), params)),
    command: async ({ caller, name, text, masked }) => {
      const asking = sidecar.ask(caller);
      const result = await answer(() => COMMANDS[name](asking, text, masked ?? text));
      const warning =
        name === 'scar' && !inWords(result).includes(unsavedWarning(asking))
          ? `\nWarning: ${unsavedWarning(asking)}`
          : '';
      return { ...result, text: inWords(result) + warning };
    },
    import: ({ caller, file }) => answer(() => importFile(sidecar.ask(caller), file)),
  };
}

function status({ sidecar, settings, home }: Asking, tcp: Result<'status'>['tcp']): Result<'status'> {
  const { state, scars, problem } = home.ledger.view();
  const unsaved = home.ledger.unsavedCount;
  return {
    ...health(),
    socket: locations.socket,
    tcp,
    settings: { file: sidecar.settingsFile.path, problem: sidecar.settingsFile.problem },
    reach: settings.reach,
    approval_log: settings.approval_log,
    memory_shield: settings.memory_shield.enabled,
    home: home.path,
    ledger: {
      file: home.ledger.path,
      state,
      scars: scars.length,
      full: scars.length >= settings.max_scars,
      unsaved,
      problem: problem ?? (unsaved ? home.ledger.writeProblem : null),
    },
  };
}
