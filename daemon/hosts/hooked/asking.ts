import { resolve } from 'node:path';
import type { Asking, Connection } from '../../actions/asking.js';
import type { Who } from '../../engine/request.js';
import { chatKey } from '../../state/chats.js';
import type { Adapter, HostEvent, Surroundings } from './adapter.js';

/** One event, with all that came with it. */
export interface Delivery {
  connection: Connection;
  adapter: Adapter;
  surroundings: Surroundings;
  event: HostEvent;
}

const OWN_COMPUTER = {
  platform: '',
  chatType: '',
  chatId: '',
  chatName: '',
  userId: '',
  userName: '',
  trustedChat: false,
};

function whoOf({ adapter, event: { unattended } }: Delivery): Who {
  return {
    surface: adapter.program.name,
    audience: 'direct',
    listed: false,
    scheduled: false,
    review: false,
    unattended,
    present: !unattended,
    seesCards: adapter.asks && !unattended,
    // A model can write a prompt for itself, so nothing in a hook proves the owner.
    owner: false,
    onlyReadsScar: true,
  };
}

export async function askingOf(delivery: Delivery): Promise<Asking> {
  const { connection, adapter, surroundings, event } = delivery;
  const { sidecar } = connection;
  const { program, shellCall, decode } = adapter;
  const { userHome } = surroundings;
  const settings = await sidecar.settingsFile.current();
  return {
    ...connection,
    host: { name: program.name, shellCall, decode },
    signature: program.name,
    settings,
    home: sidecar.home(resolve(surroundings.home), settings),
    who: whoOf(delivery),
    session: OWN_COMPUTER,
    chat: chatKey(`${program.id} ${event.session}`),
    scarCommand: '!scar',
    userHome,
    cwd: resolve(userHome, event.cwd),
  };
}
