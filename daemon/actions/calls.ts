import { basename } from 'node:path/posix';
import { locations } from '../common/locations.js';
import { onceEach } from '../common/memo.js';
import { textIn, type Arguments } from '../common/text.js';
import type { Caller } from '../engine/caller.js';
import type { Call } from '../engine/call.js';
import type { Home } from '../state/home.js';
import { fieldsNamedBy, SHELL_TOOL } from '../state/scars/scar.js';
import type { ScarsView } from '../state/scars/store.js';

/** What a host makes of one of its tool calls. The rest follows from the caller. */
export type CallFacts = Pick<Call, 'tool' | 'actions'> & Partial<Call>;

const handWrittenIn = onceEach(({ scars }: ScarsView) => scars.filter(({ tool }) => tool));

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export function newCall(home: Home, caller: Caller, args: Arguments, facts: CallFacts): Call {
  const { userHome, cwd, remote } = caller;
  const fieldNames = handWrittenIn(home.scars.view()).flatMap((scar) => fieldsNamedBy(scar, facts.tool));
  return {
    cwd,
    remote,
    variables: {
      HOME: userHome,
      USER: basename(userHome),
      SHELL: '/bin/sh',
      BASH: '/bin/bash',
      SCAR_SOCKET: locations.socket,
      SCAR_CONFIG: locations.settings,
      ...caller.variables,
    },
    workspace: cwd,
    userHome,
    caller,
    turn: '',
    callId: '',
    nested: false,
    fields: Object.fromEntries(fieldNames.map((key) => [key, textIn(args[key])])),
    argumentText: home.ledger.view().problem ? textsIn(args).join('\n') : undefined,
    ...facts,
  };
}

/** A command that the person types, as the call that would run it. `masked` is its text after the host's redactor. */
export function shellCall(home: Home, caller: Caller, command: string, masked?: string): Call {
  return newCall(home, caller, { command }, { tool: SHELL_TOOL, actions: [{ kind: 'shell', text: command }], masked });
}
