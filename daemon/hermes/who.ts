import type { Caller } from '../../proto/caller.js';
import { Refusal } from '../../proto/outcome.js';
import type { Settings } from '../../proto/settings.js';
import type { Standing } from '../memory/policy.js';

const LOCAL_SURFACES = ['scar-cli', 'cli', 'tui', 'desktop', 'acp', 'local'];
const UNATTENDED_PLATFORMS = ['webhook', 'msgraph_webhook', 'api_server'];
const DIRECT_CHATS = ['dm', 'direct', 'private', 'im'];

export interface Who extends Standing {
  /** Where the call came from, for the history. */
  surface: string;
  platform: string;
  chatType: string;
  trustedChat: boolean;
  /** Hermes says that nobody can answer a card. */
  unattended: boolean;
  /** Something shows that a person is there. Missing context never does. */
  present: boolean;
  owner: boolean;
}

/** An entry is an id, or `platform:id`. */
function isListed(entries: (string | number)[], platform: string, id: string): boolean {
  const matches = (entry: string): boolean => {
    const at = entry.indexOf(':');
    return at < 0 ? entry === id : entry.slice(0, at).toLowerCase() === platform && entry.slice(at + 1) === id;
  };
  return id !== '' && entries.map(String).some(matches);
}

export function identify(caller: Caller, { trusted_users, trusted_chats }: Settings): Who {
  const { cron, review, single_query, plugin_host } = caller;
  const platform = (caller.platform || caller.surface).trim().toLowerCase();
  // Older gateways name the chat's type only in the session key: agent:<profile>:<platform>:<type>:...
  const [, , keyPlatform, keyType = ''] = caller.session_key.split(':');
  const chatType = caller.chat_type.trim().toLowerCase() || (keyPlatform === platform ? keyType : '');
  const local = !plugin_host && (platform ? LOCAL_SURFACES.includes(platform) : caller.interactive);
  const trustedChat = isListed(trusted_chats, platform, caller.chat_id);
  const listed = isListed(trusted_users, platform, caller.user_id);
  const robot = UNATTENDED_PLATFORMS.includes(platform);
  // A cron job with no chat of its own is the owner's; its platform is only where the result is delivered.
  const own = trustedChat || (!robot && (chatType ? DIRECT_CHATS.includes(chatType) : local || cron));
  const unlisted = trusted_users.length > 0 && caller.user_id !== '' && !listed;
  const chat = own ? (unlisted ? 'stranger' : 'direct') : platform || chatType ? 'shared' : 'stranger';
  const unattended = cron || single_query || plugin_host || robot;
  const present = !unattended && !review && (local || platform !== '');
  const surface = cron ? 'cron' : platform || (local ? 'cli' : 'unknown');
  const owner = present && chat === 'direct';
  return { chat, listed, cron, review, surface, platform, chatType, trustedChat, unattended, present, owner };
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
