import type { Caller } from '../../../proto/caller.js';
import type { Settings } from '../../../proto/settings.js';
import type { Session } from '../../actions/asking.js';
import type { Who } from '../../engine/request.js';

/** The surface of the `scar` program, which asks through the same methods as the shim. */
export const PROGRAM_SURFACE = 'scar-cli';

const LOCAL_SURFACES = [PROGRAM_SURFACE, 'cli', 'tui', 'desktop', 'acp', 'local'];
const UNATTENDED_PLATFORMS = ['webhook', 'msgraph_webhook', 'api_server'];
const DIRECT_CHATS = ['dm', 'direct', 'private', 'im'];

/** These call every chat direct, though anybody may publish to a topic and the sender may be another agent. */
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
function partsOfKey({ session_key }: Caller): { keyPlatform: string; keyType: string } {
  const [prefix, , keyPlatform = '', keyType = ''] = session_key.split(':');
  return prefix === 'agent' ? { keyPlatform, keyType } : { keyPlatform: '', keyType: '' };
}

/** For when the key is all that is known of a session. */
export function keyNamesMessagingChat(caller: Caller): boolean {
  const { keyPlatform } = partsOfKey(caller);
  return keyPlatform !== '' && ![...LOCAL_SURFACES, ...UNATTENDED_PLATFORMS].includes(keyPlatform);
}

/** Older gateways name the chat's type only in the session key. */
function chatTypeOf(caller: Caller, platform: string): string {
  const { keyPlatform, keyType } = partsOfKey(caller);
  return caller.chat_type.trim().toLowerCase() || (keyPlatform === platform ? keyType : '');
}

export function sessionOf(caller: Caller, { trusted_chats }: Settings): Session {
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

function isLocal(caller: Caller, { platform }: Session): boolean {
  if (caller.plugin_host) return false;
  // `hermes -z` marks nothing but the single query.
  return platform ? LOCAL_SURFACES.includes(platform) : caller.interactive || caller.single_query;
}

function isWithOnePerson({ platform, chatType, chatId }: Session): boolean {
  if (NEVER_DIRECT.includes(platform)) return false;
  // Slack's group messages are called direct too.
  if (platform === 'slack' && !chatId.startsWith('D')) return false;
  return DIRECT_CHATS.includes(chatType);
}

function isOwnChat(caller: Caller, session: Session): boolean {
  if (session.trustedChat) return true;
  if (UNATTENDED_PLATFORMS.includes(session.platform)) return false;
  if (session.chatType) return isWithOnePerson(session);
  // A cron job with no chat of its own is the owner's.
  return isLocal(caller, session) || caller.cron;
}

function audienceOf(caller: Caller, session: Session, isUnlisted: boolean): Who['audience'] {
  if (isOwnChat(caller, session)) return isUnlisted ? 'stranger' : 'direct';
  return session.platform || session.chatType ? 'shared' : 'stranger';
}

function surfaceOf(caller: Caller, session: Session): string {
  if (caller.cron) return 'cron';
  return session.platform || (isLocal(caller, session) ? 'cli' : 'unknown');
}

export function identify(caller: Caller, session: Session, { trusted_users }: Settings): Who {
  const { cron, review, single_query, plugin_host } = caller;
  const listed = isListed(trusted_users, session.platform, session.userId);
  const isUnlisted = trusted_users.length > 0 && session.userId !== '' && !listed;
  const audience = audienceOf(caller, session, isUnlisted);
  const unattended = cron || single_query || plugin_host || UNATTENDED_PLATFORMS.includes(session.platform);
  const present = !unattended && !review && (isLocal(caller, session) || session.platform !== '');
  return {
    surface: surfaceOf(caller, session),
    audience,
    listed,
    scheduled: cron,
    review,
    unattended,
    present,
    // A shim that does not say may be running under yolo.
    seesCards: present && caller.skips_cards === false,
    owner: present && audience === 'direct',
  };
}
