import { join, resolve } from 'node:path';
import { newCall } from '../../actions/calls.js';
import {
  idInChat,
  type CallOutput,
  type HookRequest,
  type HostEvent,
  type Reply,
  type TranscriptFormat,
} from '../../actions/flow/events.js';
import type { Services } from '../../actions/services.js';
import { commandOfProcess } from '../../common/processes.js';
import { textIn, withUserHome, type Arguments } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import { OWN_COMPUTER, type Caller } from '../../engine/caller.js';
import type { FileLines } from '../../guards/hidden/values.js';
import { chatKey, chatOf } from '../../state/chats.js';
import type { Host } from '../host.js';
import { factsText, type HookFacts } from './facts.js';
import { installerFor } from './installer.js';
import type { Plugin } from './plugin.js';
import { DOCTORS_CHAT, folderOf, type HostProgram } from './program.js';
import { rulesFor, type Switches } from './rules.js';

// A "hooked" host runs scar as a shell hook, and has no home of its own. Every host but Hermes is one.

/** One event in the host's own JSON, with what the hook says about its surroundings. */
export interface HookPost {
  event: Arguments;
  userHome: string;
  /** The variables of the host that scar has a use for. */
  variables: Record<string, string>;
  /** The folder that the chat began in, if the event's own follows the shell. */
  project: string;
  /** How the host was started, in its own words. */
  entry: string;
  /** The host's name and version, where it says them. */
  agent: string;
}

/** A tool call as the host names it, or any other event. Its ids need be unique only in their chat. */
export type HookedEvent =
  | { kind: 'call'; id: string; tool: string; args: Arguments; remote?: boolean; unmaskedRead?: FileLines }
  | Exclude<HostEvent, { kind: 'call' | 'probe' | 'forget' }>;

/** What a tool call would do, and the folder that it names. */
export type ToolFacts = Pick<Call, 'actions' | 'cwdIsGuess'> & { folder?: unknown };

/** All that differs between the hooked hosts. */
export interface Adapter {
  program: HostProgram;
  plugin: Plugin;
  switches: Switches;
  hook: HookFacts;
  /** A hook can raise a card, and the call does not run unless a person approves it. */
  asks: boolean;
  eventIn(event: Arguments): HookedEvent;
  factsOf(tool: string, args: Arguments, cwd: string): ToolFacts;
  /** What the model is about to get, if this event ends a call. */
  outputIn(event: Arguments): CallOutput | undefined;
  /** Undefined if the host has no id for a turn. */
  turnOf?(event: Arguments): string;
  /** Nobody can answer a card. */
  isUnattended?(post: HookPost): boolean;
  scratchFolders?(post: HookPost): string[];
  /** Why scar cannot guard this chat. It is asked at each prompt. */
  gapIn?(post: HookPost): string | undefined;
  /** A chat starts. */
  onStart?(post: HookPost): void;
  /** The person would see a line in the reply. */
  showsNotice(event: Arguments): boolean;
  /** Beside that line, the person would see all that a blocked call tells the model. */
  showsBlock?: boolean;
  encode(reply: Reply, event: Arguments): object;
  transcripts?: TranscriptFormat;
}

export interface HookedHost extends Host<HookPost> {
  program: HostProgram;
  /** The text of the file from which the hook's scripts read this host's facts. */
  hookFacts: string;
}

export function isHooked(host: Host): host is HookedHost {
  return 'program' in host;
}

export function hookedHost(adapter: Adapter): HookedHost {
  const { program, plugin, switches } = adapter;
  const hookFacts = factsText(program, adapter.hook, adapter.encode);
  return {
    id: program.id,
    name: program.name,
    asks: adapter.asks,
    program,
    hookFacts,
    decode: (post, services) => requestIn(adapter, post, services),
    encode: (reply, { message }) => adapter.encode(reply, message.event),
    rules: rulesFor(program, switches),
    installer: installerFor(plugin, hookFacts),
  };
}

function callerIn({ program, asks, isUnattended, scratchFolders }: Adapter, post: HookPost): Caller {
  const { event, userHome, variables } = post;
  const unattended = isUnattended?.(post) ?? false;
  return {
    hostName: program.name,
    sharesScars: true,
    surface: program.name,
    // A subagent has its parent's session.
    chat: chatKey(`${program.id} ${textIn(event.session_id)}`),
    messaging: OWN_COMPUTER,
    audience: 'direct',
    listed: false,
    // A model can write a prompt for itself, so nothing in a hook proves the owner.
    owner: false,
    scheduled: false,
    review: false,
    unattended,
    present: !unattended,
    hostAsks: asks,
    seesCards: asks && !unattended,
    onlyReadsScar: true,
    scarCommand: '!scar',
    userHome,
    scratchFolders: scratchFolders?.(post),
    cwd: resolve(userHome, textIn(event.cwd)),
    variables,
    remote: false,
  };
}

function requestIn(adapter: Adapter, post: HookPost, services: Services): HookRequest {
  const { program, transcripts: format } = adapter;
  const { event, userHome, variables } = post;
  const caller = callerIn(adapter, post);
  const [session, file] = [textIn(event.session_id), textIn(event.transcript_path)];
  const folder = folderOf(program, userHome, variables);
  const folders = [folder, join(folder, program.transcriptFolder ?? '')];
  const hostEvent = hostEventIn(adapter, post, caller, services);
  if (hostEvent.kind === 'start') services.sidecar.quietly('update a plugin', () => adapter.onStart?.(post));
  const gap = hostEvent.kind === 'prompt' ? adapter.gapIn?.(post) : undefined;
  const output = adapter.outputIn(event);
  return {
    event: hostEvent,
    output: output && { ...output, callId: idInChat(chatOf(caller), output.callId) },
    gap,
    seemsHeadless: () => wasStartedHeadless(program, post),
    caller,
    agent: textIn(event.agent_id),
    showsNotice: adapter.showsNotice(event) && !caller.unattended && !gap && session !== DOCTORS_CHAT,
    showsBlock: adapter.showsBlock && adapter.showsNotice(event),
    reportsAll: true,
    transcript: format && file ? { file, session, format, folders } : undefined,
  };
}

function wasStartedHeadless({ headlessWords }: HostProgram, { entry }: HookPost): boolean {
  if (!headlessWords || !/^\d{1,9}$/.test(entry)) return false;
  return commandOfProcess(Number(entry))
    .split(/[\s=]/)
    .some((word) => headlessWords.includes(word));
}

function hostEventIn(adapter: Adapter, post: HookPost, caller: Caller, { home }: Services): HostEvent {
  const event = adapter.eventIn(post.event);
  const turn = (!post.event.agent_id && adapter.turnOf?.(post.event)) || undefined;
  const unique = (id = ''): string => idInChat(chatOf(caller), id);
  switch (event.kind) {
    case 'call': {
      const { id, tool, args, remote = false, unmaskedRead: lines } = event;
      const { folder, ...facts } = adapter.factsOf(tool, args, caller.cwd);
      const cwd = resolve(caller.cwd, withUserHome(textIn(folder), caller.userHome));
      const workspace = post.project || caller.cwd;
      const call = newCall(home, caller, args, {
        ...facts,
        tool,
        cwd,
        workspace,
        remote,
        callId: unique(id),
        turn: turn ?? '',
      });
      if (post.event.session_id === DOCTORS_CHAT) return { kind: 'probe', call };
      const unmaskedRead = lines && { ...lines, path: resolve(cwd, withUserHome(lines.path, caller.userHome)) };
      return { kind: 'call', call, idInHost: id, unmaskedRead };
    }
    case 'card':
      return { ...event, call: { ...event.call, id: unique(event.call.id) } };
    case 'answer':
      return {
        ...event,
        answer: { ...event.answer, call: { ...event.answer.call, id: unique(event.answer.call.id) } },
      };
    case 'finish':
      return { ...event, id: unique(event.id) };
    case 'prompt':
      return { ...event, turn };
    default:
      return event;
  }
}
