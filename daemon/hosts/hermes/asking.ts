import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Caller } from '../../../proto/caller.js';
import type { Asking, Connection, Host } from '../../actions/asking.js';
import { chatKey } from '../../state/chats.js';
import { decode, SHELL_TOOL } from './decode.js';
import { limitsIn } from './plugin-host.js';
import { identify, PROGRAM_SURFACE, sessionOf } from './who.js';

function hermesOf(caller: Caller): Host {
  return {
    name: 'Hermes',
    shellCall: (command) => ({ tool: SHELL_TOOL, args: { command } }),
    decode: (asking, tool, args) => decode(asking, caller, tool, args),
    limits: ({ home }) => limitsIn(home.path, caller),
  };
}

/** Who is asking, from what the shim or the `scar` program says. */
export async function askingOf(connection: Connection, caller: Caller, sessionId = ''): Promise<Asking> {
  const { sidecar } = connection;
  const settings = await sidecar.settingsFile.current();
  const session = sessionOf(caller, settings);
  const userHome = caller.user_home ?? homedir();
  const fromProgram = session.platform === PROGRAM_SURFACE;
  return {
    host: hermesOf(caller),
    settings,
    home: sidecar.home(caller.home ? resolve(caller.home) : sidecar.finder.defaultHome(), settings),
    who: identify(caller, session, settings),
    session,
    chat: sessionId ? chatKey(sessionId) : undefined,
    seat: fromProgram ? undefined : seatOf(caller),
    scarCommand: fromProgram ? 'scar' : '/scar',
    userHome,
    cwd: resolve(caller.cwd ?? userHome),
    utcOffset: caller.utc_offset,
    ...connection,
  };
}

/** A messaging chat or thread, or else one Hermes process. */
function seatOf({ platform, chat_id, thread_id, pid }: Caller): string {
  return chatKey(JSON.stringify(chat_id ? [platform, chat_id, thread_id] : [pid]));
}
