import { z } from 'zod';
import { decode, parseJson, readBytes } from '../../common/files.js';
import { homeChannelsIn, variablesIn } from './config.js';
import { inHome } from './layout.js';

// Hermes's home channel is the chat on each platform to which it reports. /sethome chooses it.

const MAX_BYTES = 4_000_000;
const HOME_VARIABLE = /^(\w{1,40})_HOME_(?:CHANNEL|ROOM|ADDRESS)$/;

/** On these platforms a chat's id shows whether it is a direct one. */
const DIRECT_IDS: Record<string, RegExp> = {
  telegram: /^\d+$/,
  irc: /^[^#&+!]/,
  slack: /^[DUW]/,
  signal: /^(?!group:)/,
  whatsapp: /^\+?\d+$|@(s\.whatsapp\.net|lid)$/,
  whatsapp_cloud: /^\+?\d+$/,
  sms: /^\+?\d+$/,
  email: /@/,
};

const directory = z.object({
  platforms: z.record(z.string(), z.array(z.object({ id: z.coerce.string(), type: z.string().catch('') }))),
});

/** A file of Hermes's that is missing or broken says nothing. */
function readOr<T>(path: string, read: (text: string) => T, otherwise: T): T {
  try {
    return read(decode(readBytes(path, MAX_BYTES) ?? Buffer.alloc(0)));
  } catch {
    return otherwise;
  }
}

function chatsAmong(variables: NodeJS.Dict<string>): Record<string, string> {
  const chats = Object.entries(variables).flatMap(([name, value = '']): [string, string][] => {
    const platform = HOME_VARIABLE.exec(name)?.[1]?.toLowerCase();
    return platform && value.trim() ? [[platform, value.trim()]] : [];
  });
  return Object.fromEntries(chats);
}

/** By platform. As in Hermes, .env outranks the environment, and both outrank config.yaml. */
export function homeChannels(home: string, environment: NodeJS.Dict<string> = {}): Record<string, string> {
  const { config, env } = inHome(home);
  return {
    ...readOr(config, homeChannelsIn, {}),
    ...chatsAmong(environment),
    ...chatsAmong(readOr(env, variablesIn, {})),
  };
}

/** Where the id does not show it, Hermes's list of the chats that it has been in may. */
export function isKnownDirect(home: string, platform: string, chatId: string): boolean {
  const form = DIRECT_IDS[platform];
  if (form) return form.test(chatId);
  const chatsIn = (text: string): { id: string; type: string }[] =>
    directory.parse(parseJson(text)).platforms[platform] ?? [];
  return readOr(inHome(home).chats, chatsIn, []).some(({ id, type }) => id === chatId && type === 'dm');
}
