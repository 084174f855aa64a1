import { basename } from 'node:path/posix';
import { Refusal } from '../../proto/outcome.js';
import type { Settings } from '../../proto/settings.js';
import { locations } from '../common/locations.js';
import { onceEach } from '../common/memo.js';
import { textIn } from '../common/text.js';
import type { Request, Who } from '../engine/request.js';
import type { Workers } from '../guards/tasks.js';
import { chatKey } from '../state/chats.js';
import type { Home } from '../state/home.js';
import { fieldsNamedBy } from '../state/scars/ledger-format.js';
import type { LedgerView } from '../state/scars/ledger.js';
import type { Sidecar } from '../state/sidecar.js';

export type Arguments = Record<string, unknown>;

/** What a host makes of one of its tool calls. */
export type Decoded = Pick<Request, 'actions' | 'cwd' | 'cwdIsGuess' | 'variables' | 'remote'>;

/** One agent program, as the actions see it. */
export interface Host {
  name: string;
  /** The tool call by which it would run a shell command. */
  shellCall(command: string): { tool: string; args: Arguments };
  decode(asking: Asking, tool: string, args: Arguments): Decoded;
  /** What in its setup keeps scar from working in full, each with its fix. */
  limits?(asking: Asking): Promise<string[]>;
}

/** What the server gives each request. */
export interface Connection {
  sidecar: Sidecar;
  workers: Workers;
  /** When the work on it must stop, on the clock of `Date.now()`. */
  deadline: number;
  /** False once the asker has given up, and has gone on without the answer. */
  isWaiting(): Promise<boolean>;
}

/** Where a person is talking to the agent. All of it is empty on their own computer. */
export interface Session {
  platform: string;
  chatType: string;
  chatId: string;
  chatName: string;
  userId: string;
  userName: string;
  trustedChat: boolean;
}

/** One request: who asks, in which home, under which settings. */
export interface Asking extends Connection {
  host: Host;
  /** The host to name in the receipt of a Deny. Absent where no other host shares the scars. */
  signature?: string;
  settings: Settings;
  home: Home;
  who: Who;
  session: Session;
  /** The chat's key, if the host names the chat. */
  chat?: string;
  /** Where the person sits, which outlasts any one chat. Absent for the `scar` program. */
  seat?: string;
  /** How the person starts a scar command here, such as `/scar`. */
  scarCommand: string;
  userHome: string;
  /** The folder that the chat works in. */
  cwd: string;
  /** Minutes east of UTC. */
  utcOffset?: number;
}

/** Calls that name no chat share this one. */
export const NAMELESS_CHAT = chatKey('');

export function chatOf({ chat }: Asking): string {
  return chat ?? NAMELESS_CHAT;
}

const handWrittenIn = onceEach(({ scars }: LedgerView) =>
  scars.filter((scar) => fieldsNamedBy(scar, scar.tool).length),
);

export function requestFor(asking: Asking, tool: string, args: Arguments, facts: Partial<Request> = {}): Request {
  const { host, home, who, userHome } = asking;
  const decoded = host.decode(asking, tool, args);
  const fieldNames = handWrittenIn(home.ledger.view()).flatMap((scar) => fieldsNamedBy(scar, tool));
  return {
    tool,
    ...decoded,
    variables: {
      HOME: userHome,
      USER: basename(userHome),
      SHELL: '/bin/sh',
      BASH: '/bin/bash',
      SCAR_SOCKET: locations.socket,
      SCAR_CONFIG: locations.settings,
      ...decoded.variables,
    },
    workspace: asking.cwd,
    userHome,
    who,
    turn: '',
    callId: '',
    nested: false,
    fields: Object.fromEntries(fieldNames.map((key) => [key, textIn(args[key])])),
    ...facts,
  };
}

export function shellRequest(asking: Asking, command: string, facts?: Partial<Request>): Request {
  const { tool, args } = asking.host.shellCall(command);
  return requestFor(asking, tool, args, facts);
}

export function requireOwner({ owner }: Who, sameFromTerminal: string, prefix = ''): void {
  if (owner) return;
  throw new Refusal(
    'not_owner',
    `${prefix}Only the owner may do that: in the CLI, a direct chat or a trusted chat, and as one of trusted_users once that is set.`,
    `On the computer that runs scar, \`${sameFromTerminal}\` does the same.`,
  );
}

export function requirePerson({ present }: Who, sameFromTerminal: string): void {
  if (present) return;
  throw new Refusal(
    'unattended',
    'That needs a person, and nobody is present in this session.',
    `A person can run \`${sameFromTerminal}\`.`,
  );
}
