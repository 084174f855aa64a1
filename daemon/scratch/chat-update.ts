import type { ChatChanges, ChatNotes, Span } from '../../proto/notes.js';

type Unfit = ChatNotes['unfit'][string];

/** Well short of the size at which a chat's table drops rows. */
const MAX_UNFIT_CHARACTERS = 400_000;
const ROW_CHARACTERS = 60;

/** Gathers changes to the tables that sparing keeps. */
export class ChatUpdate {
  readonly changes: Required<Pick<ChatChanges, 'made' | 'unfit' | 'doomed' | 'losses'>> = {
    made: {},
    unfit: {},
    doomed: {},
    losses: {},
  };

  private unfitCharacters?: number;

  constructor(private readonly chat: ChatNotes) {}

  /** A dropped row would make scar lenient, so past the bound one row at `/` marks everything. */
  markAsPersons(path: string, why: Unfit['why']): void {
    const sizeOf = (key: string): number => key.length + ROW_CHARACTERS;
    this.unfitCharacters ??= Object.keys(this.chat.unfit).reduce((sum, key) => sum + sizeOf(key), 0);
    this.unfitCharacters += sizeOf(path);
    this.changes.unfit[this.unfitCharacters > MAX_UNFIT_CHARACTERS ? '/' : path] = { why, at: Date.now() };
  }

  /** The chat has removed something of the person's, so all that it has made may be the only copy. */
  noteLoss(kind: 'named' | 'unseen', [from, to]: Span): void {
    const { chat, changes } = this;
    for (const [path, { filled }] of Object.entries(chat.made)) {
      changes.made[path] = null;
      // It may be a cache, or lie in one.
      if (filled) this.markAsPersons(path, 'copy');
    }
    for (const path of Object.keys(chat.doomed)) changes.doomed[path] = null;
    changes.losses[kind] = [chat.losses[kind]?.[0] ?? from, to];
  }
}
