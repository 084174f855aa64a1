import { isDeepStrictEqual } from 'node:util';
import type { Owner, ScarNotes } from '../../../proto/notes.js';
import type { Settings } from '../../../proto/settings.js';
import { oneLine } from '../../common/text.js';
import type { Messaging } from '../../engine/caller.js';
import type { Home } from '../../state/home.js';
import { homeChannels, isKnownDirect } from './home-channel.js';
import { hasPart } from './parts.js';

// Who owns the scars on a platform while trusted_users is empty. The home channel is read only until scar has a record
// for that platform, because anybody who can talk to Hermes can move it with /sethome.

/** Some platforms give no user id in a direct chat. */
export const personIn = ({ userId, chatId }: Messaging): string => userId || chatId;

function homeChannelOwner(home: string, platform: string, chat: string | undefined): Owner {
  return chat ? { home_chat: chat, home_is_direct: isKnownDirect(home, platform, chat) } : {};
}

function afterDirectMessage(owner: Owner, messaging: Messaging): Owner {
  const user = personIn(messaging);
  // The home channel is typed by hand, and an IRC nick or an address has no case.
  const isHome = [messaging.chatId, user].some((id) => id.toLowerCase() === owner.home_chat?.toLowerCase());
  if (isHome) return { user };
  return owner.user || owner.home_is_direct ? owner : { ...owner, user };
}

/** Stores what an event shows about the owner, and returns their user id once it is known. */
export function learnOwner(
  home: Home,
  messaging: Messaging,
  isDirect: boolean,
  environment?: Record<string, string>,
): string | undefined {
  const { platform } = messaging;
  const { owners = {} } = home.notes.current();
  const stored = owners[platform];
  if (!isDirect) return stored?.user;
  const known = stored ?? homeChannelOwner(home.path, platform, homeChannels(home.path, environment)[platform]);
  const owner = afterDirectMessage(known, messaging);
  // The unreadable file may name somebody else, so nobody is taken for the owner.
  if (home.notes.isUnreadable) return undefined;
  if (!isDeepStrictEqual(owner, stored)) home.notes.keep({ owners: { ...owners, [platform]: owner } });
  return owner.user;
}

/** For `status`. */
export function ownersIn(home: string, notes: ScarNotes, settings: Settings): string[] {
  const { trusted_users } = settings;
  if (!hasPart(settings, 'learns the owner')) return [];
  if (trusted_users.length) return [oneLine(`The owner is ${trusted_users.join(', ')} (trusted_users).`)];
  const awaited = Object.entries(homeChannels(home)).map(([platform, chat]): [string, Owner] => [
    platform,
    homeChannelOwner(home, platform, chat),
  ]);
  const owners = { ...Object.fromEntries(awaited), ...notes.owners };
  return Object.entries(owners).map(([platform, { user, home_chat, home_is_direct }]) => {
    if (user) return oneLine(`The owner on ${platform} is ${platform}:${user}.`);
    if (home_is_direct) return oneLine(`The owner on ${platform} is the person of the home channel, ${home_chat}.`);
    return oneLine(`The owner on ${platform} will be the first person who writes in a direct chat.`);
  });
}
