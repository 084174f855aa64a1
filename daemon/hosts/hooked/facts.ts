import { join } from 'node:path';
import type { Reply } from '../../actions/flow/events.js';
import { quote, type Arguments } from '../../common/text.js';
import { filesOf, type HostProgram } from './program.js';

// The scripts in shim/hosts/ know no host. Setup writes each host's facts to a file, which they source.

/** What the hook's scripts must know of a host, to forward its events and to answer them while the daemon is down. */
export interface HookFacts {
  /** The shell variable from which the hook takes each of these fields of a `HookPost`. */
  variables?: { project?: string; entry?: string; agent?: string };
  /** The events that start a chat, start a turn, and come before a call. The first of `call` is the usual one. */
  events: { start: string[]; prompt: string[]; call: string[] };
  /** The tools whose `command` argument is run. */
  shellTools: string[];
  /** For a host whose MCP tools have no prefix: any name with a `_` is taken for one, except these. */
  ownToolsWithUnderscore?: string[];
}

export const factsFile = (program: HostProgram): string => join(filesOf(program), 'facts.sh');

/** `encode` is the host's own, so that the hook answers in the same form as the daemon. */
export function factsText(
  program: HostProgram,
  { variables, events, shellTools, ownToolsWithUnderscore }: HookFacts,
  encode: (reply: Reply, event: Arguments) => object,
): string {
  // outage.awk fills in each word between two `@`.
  const form = (reply: Reply): string => JSON.stringify(encode(reply, { hook_event_name: '@event@' }));
  const constants = {
    start_events: events.start.join('|'),
    prompt_events: events.prompt.join('|'),
    call_events: events.call.join('|'),
    shell_tools: shellTools.join('|'),
    mcp_has_no_prefix: ownToolsWithUnderscore ? 'yes' : '',
    own_tools: ownToolsWithUnderscore?.join('|') ?? '',
    block_form: form({ verdict: 'block', message: '@reason@', notice: '@notice@' }),
    notice_form: form({ verdict: 'allow', message: '', notice: '@notice@' }),
  };
  return [
    `# Written by \`scar setup\`: what the hook must know of ${program.name}.`,
    ...Object.entries({ folder: program.folder.variable, ...variables }).map(([name, source]) => `${name}=$${source}`),
    ...Object.entries(constants).map(([name, value]) => `${name}=${quote(value)}`),
    '',
  ].join('\n');
}
