import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ReportedCaller } from '../../../proto/caller.js';
import type { Settings } from '../../../proto/settings.js';
import type { Services } from '../../actions/services.js';
import { defused, forChat } from '../../common/chat-text.js';
import { printable } from '../../common/text.js';
import type { Caller, Messaging } from '../../engine/caller.js';
import { chatKey } from '../../state/chats.js';
import { jobNameOf } from './cron.js';
import { learnOwner, personIn } from './owner.js';
import { hasPart } from './parts.js';

const LOCAL_SURFACES = ['cli', 'tui', 'desktop', 'acp', 'local'];
const UNATTENDED_PLATFORMS = ['webhook', 'msgraph_webhook', 'api_server'];
const DIRECT_CHATS = ['dm', 'direct', 'private', 'im'];

/**
 * These platforms call every chat direct, though anybody may publish to a topic and the sender may be another agent.
 */
const NEVER_DIRECT = ['ntfy', 'a2a'];

/** An entry is an id, or `platform:id`. */
function isListed(entries: (string | number)[], platform: string, id: string): boolean {
  const matches = (entry: string): boolean => {
    const at = entry.indexOf(':');
    return at < 0 ? entry === id : entry.slice(0, at).toLowerCase() === platform && entry.slice(at + 1) === id;
  };
  return id !== '' && entries.map(String).some(matches);
}

/** A messaging chat's key is agent:<profile>:<platform>:<type>:... */
function partsOfKey({ session_key }: ReportedCaller): { keyPlatform: string; keyType: string } {
  const [prefix, , keyPlatform = '', keyType = ''] = session_key.split(':');
  return prefix === 'agent' ? { keyPlatform, keyType } : { keyPlatform: '', keyType: '' };
}

/** For when the key is all that is known of a session. */
export function keyNamesMessagingChat(caller: ReportedCaller): boolean {
  const { keyPlatform } = partsOfKey(caller);
  return keyPlatform !== '' && ![...LOCAL_SURFACES, ...UNATTENDED_PLATFORMS].includes(keyPlatform);
}

/** Older gateways name the chat's type only in the session key. */
function chatTypeOf(caller: ReportedCaller, platform: string): string {
  const { keyPlatform, keyType } = partsOfKey(caller);
  return caller.chat_type.trim().toLowerCase() || (keyPlatform === platform ? keyType : '');
}

function messagingOf(caller: ReportedCaller, { trusted_chats }: Settings): Messaging {
  const platform = (caller.platform || caller.surface).trim().toLowerCase();
  return {
    platform,
    chatType: chatTypeOf(caller, platform),
    chatId: caller.chat_id,
    chatName: caller.chat_name,
    userId: caller.user_id,
    userName: caller.user_name,
    trustedChat: isListed(trusted_chats, platform, caller.chat_id),
  };
}

function isLocal(caller: ReportedCaller, { platform }: Messaging): boolean {
  if (platform) return LOCAL_SURFACES.includes(platform);
  // `hermes -z` marks nothing but the single query. A plugin host's variables are not those of a chat.
  return !caller.plugin_host && (caller.interactive || caller.single_query);
}

function isWithOnePerson({ platform, chatType, chatId }: Messaging): boolean {
  if (NEVER_DIRECT.includes(platform)) return false;
  // Slack's group messages are called direct too.
  if (platform === 'slack' && !chatId.startsWith('D')) return false;
  return DIRECT_CHATS.includes(chatType);
}

function isOwnChat(caller: ReportedCaller, messaging: Messaging): boolean {
  if (messaging.trustedChat) return true;
  if (UNATTENDED_PLATFORMS.includes(messaging.platform)) return false;
  if (messaging.chatType) return isWithOnePerson(messaging);
  // A cron job with no chat of its own is the owner's.
  return isLocal(caller, messaging) || caller.cron;
}

function audienceOf(caller: ReportedCaller, messaging: Messaging, isUnlisted: boolean): Caller['audience'] {
  if (isOwnChat(caller, messaging)) return isUnlisted ? 'stranger' : 'direct';
  return messaging.platform || messaging.chatType ? 'shared' : 'stranger';
}

/** Whether the sender is one of `trusted_users`, and whether they are known not to be the owner. */
function standingOf(
  { settings, home }: Services,
  caller: ReportedCaller,
  messaging: Messaging,
): { listed: boolean; isUnlisted: boolean } {
  const { platform, userId, trustedChat } = messaging;
  const isMessage = platform !== '' && ![...LOCAL_SURFACES, ...UNATTENDED_PLATFORMS].includes(platform);
  if (settings.trusted_users.length || !hasPart(settings, 'learns the owner') || !isMessage) {
    const listed = isListed(settings.trusted_users, platform, userId);
    return { listed, isUnlisted: settings.trusted_users.length > 0 && userId !== '' && !listed };
  }
  const person = personIn(messaging);
  const writesDirectly = isWithOnePerson(messaging) && person !== '' && !caller.cron;
  const owner = learnOwner(home, messaging, writesDirectly, caller.home_channels);
  // A job with no sender is the owner's, as it is with trusted_users.
  const isNameless = (caller.cron ? userId : person) === '';
  return { listed: false, isUnlisted: person !== owner && !trustedChat && !isNameless };
}

function surfaceOf(caller: ReportedCaller, messaging: Messaging): string {
  if (caller.cron) return 'cron';
  return messaging.platform || (isLocal(caller, messaging) ? 'cli' : 'unknown');
}

/** A messaging chat or thread, or else one Hermes process. */
function channelOf({ platform, chat_id, thread_id, pid }: ReportedCaller): string {
  return chatKey(JSON.stringify(chat_id ? [platform, chat_id, thread_id] : [pid]));
}

/** Who is asking, from what the shim says. */
export function hermesCaller(services: Services, caller: ReportedCaller, sessionId: string): Caller {
  const { settings, sidecar, home } = services;
  const { cron, review, single_query, plugin_host, user_home: userHome = homedir() } = caller;
  const messaging = messagingOf(caller, settings);
  const { platform } = messaging;
  const { listed, isUnlisted } = standingOf(services, caller, messaging);
  const audience = audienceOf(caller, messaging, isUnlisted);
  const unattended = cron || single_query || plugin_host || UNATTENDED_PLATFORMS.includes(platform);
  const present = !unattended && !review && (isLocal(caller, messaging) || platform !== '');
  return {
    hostName: 'Hermes',
    surface: surfaceOf(caller, messaging),
    chat: sessionId ? chatKey(sessionId) : undefined,
    channel: channelOf(caller),
    messaging,
    audience,
    listed,
    owner: present && audience === 'direct',
    outsider: hasPart(settings, 'tells outsiders less') && audience !== 'direct',
    scheduled: cron,
    job: cron ? sidecar.quietly('read the cron jobs', () => jobNameOf(home.path, sessionId)) : undefined,
    review,
    unattended,
    present,
    firstNoBlocks: true,
    saysDeny: true,
    hostAsks: true,
    // A shim that does not say may be running under yolo.
    seesCards: present && caller.skips_cards === false,
    isolated: plugin_host,
    scarCommand: '/scar',
    userHome,
    scratchFolders: [join(home.path, 'cache', 'scratch')],
    cwd: resolve(caller.cwd ?? userHome),
    variables: { HERMES_HOME: home.path },
    remote: caller.remote,
    utcOffset: caller.utc_offset,
  };
}

/** The surfaces that read no markup. */
const TERMINALS = ['', 'scar-cli', 'cli', 'tui', 'local'];

const isTerminal = ({ messaging }: Caller): boolean => TERMINALS.includes(messaging.platform);

/** A reply, a card or a notice, as the person's surface must get it to show it as text. */
export function shownToPerson(caller: Caller, text: string): string {
  return isTerminal(caller) ? printable(text) : forChat(text);
}

/** What the agent is told. It reads no markup, but may repeat the words in its chat. */
export function shownToAgent(caller: Caller, text: string): string {
  return isTerminal(caller) ? printable(text) : defused(text);
}
