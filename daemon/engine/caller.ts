/** Where a person is talking to the agent. */
export interface Messaging {
  platform: string;
  chatType: string;
  chatId: string;
  chatName: string;
  userId: string;
  userName: string;
  trustedChat: boolean;
}

export const OWN_COMPUTER: Messaging = {
  platform: '',
  chatType: '',
  chatId: '',
  chatName: '',
  userId: '',
  userName: '',
  trustedChat: false,
};

/** The sender, as `trusted_users` would name them. Empty on the person's own computer. */
export function senderOf({ messaging: { platform, userId } }: Caller): string {
  return platform && userId ? `${platform}:${userId}` : '';
}

/** Who makes a call or types a command, and from where. It is plain data. */
export interface Caller {
  hostName: string;
  /** Other hosts use the same scars, so a receipt says in which one a No was given. */
  sharesScars?: boolean;
  /** Where the call came from, for the history. */
  surface: string;
  /** The chat's key, if the host names the chat. */
  chat?: string;
  /** Where the person writes, which outlasts any one chat. Absent where the person steers with the `scar` program. */
  channel?: string;
  messaging: Messaging;

  /** `shared` is a chat that is neither direct nor trusted. `stranger` includes a session that says nothing of itself. */
  audience: 'direct' | 'shared' | 'stranger';
  /** One of `trusted_users`. */
  listed: boolean;
  owner: boolean;
  /** Somebody other than the owner may read the reply, so it holds no scar's preview, places or reason. */
  outsider?: boolean;
  scheduled: boolean;
  /** The name of the scheduled job, if it is known. */
  job?: string;
  /** The host's own review of a finished chat. */
  review: boolean;
  /** The host says that nobody can answer a card. */
  unattended: boolean;
  /** There is evidence that a person is present. A host that sends no context gives none. */
  present: boolean;
  /** Unless the settings choose, a first No here keeps a lasting scar. */
  firstNoBlocks?: boolean;
  /** The host's cards say Deny, where other hosts' say No. */
  saysDeny?: boolean;
  /** The host lets scar raise a card at all. */
  hostAsks: boolean;
  /** A card that scar raises would reach a person, and not be skipped as it is under Hermes's yolo. */
  seesCards: boolean;
  /** The person steers with the `scar` program from inside the host, so the agent may only read with it. */
  onlyReadsScar?: boolean;
  /** The host runs scar's plugin in a separate process, which sees little of a chat. */
  isolated?: boolean;

  /** How the person starts a scar command here, such as `/scar`. */
  scarCommand: string;
  userHome: string;
  /** Where the host tells its agent to keep temporary files. A relative pattern means one in a temporary folder. */
  scratchFolders?: string[];
  /** The folder that its shell is in. */
  cwd: string;
  /** The environment that its commands are known to have, beside the usual. */
  variables: Record<string, string>;
  /** The agent's commands run in a container or on another machine. */
  remote: boolean;
  /** Minutes east of UTC. */
  utcOffset?: number;
}
