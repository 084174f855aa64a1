import type { Change, Step, Version } from '../../proto/journal.js';
import { Recent } from '../common/recent.js';
import type { Steps } from './steps.js';

/** One file, link or folder that a chat has made, as its calls last left it. */
export interface MadeFile extends Version {
  turn: string;
  /** When the call that made it began, in Unix milliseconds. */
  madeAt: number;
  /** That call's text named it. */
  isNamed: boolean;
}

/** What a chat's calls have made. It is replaced, and never changed in place. */
export interface Made {
  files: ReadonlyMap<string, MadeFile>;
  /** The `.git` folders that the chat has made. */
  repositories: string[];
  /**
   * When its latest call ended, in Unix milliseconds. It is used only to notice later commits in those repositories.
   */
  endedAt: number;
  /** The time span of the calls in which a program that scar cannot read removed something of the person's. */
  removals?: { from: number; to: number };
}

const MAX_CHATS = 50;

export const NOTHING_MADE: Made = { files: new Map(), repositories: [], endedAt: 0 };

function withStep(made: Made, { turn, ts, beganAt = 0, removesUnnamed }: Step, changes: Change[]): Made {
  const own = changes.filter(({ path, isMade }) => isMade || made.files.has(path));
  if (!own.length && !removesUnnamed) return made;
  const files = new Map(made.files);
  for (const { path, before, after, isMade, named } of own) {
    const { turn: madeIn = turn, madeAt = beganAt, isNamed = named !== undefined } = (before && files.get(path)) ?? {};
    if (isMade && after) files.set(path, { ...after, turn: madeIn, madeAt, isNamed });
    else files.delete(path);
  }
  const endedAt = Math.max(Math.round(ts * 1000), beganAt + 1);
  return {
    files,
    repositories: [...files.keys()].filter((path) => path.endsWith('/.git')),
    endedAt,
    removals: removesUnnamed ? { from: made.removals?.from ?? beganAt, to: endedAt } : made.removals,
  };
}

/** What each chat has made. It follows from the steps, so it outlasts a restart. */
export class MadeByChats {
  private readonly chats = new Recent<string, Made>(MAX_CHATS);

  constructor(private readonly steps: Steps) {}

  of(chat: string): Made {
    return this.chats.set(chat, this.chats.get(chat) ?? this.fromSteps(chat));
  }

  /** A call has ended. It has no step if it has changed nothing that is followed. */
  note(chat: string, step: Step | undefined, changes: Change[]): void {
    const made = step ? withStep(this.of(chat), step, changes) : this.of(chat);
    this.chats.set(chat, made.repositories.length ? { ...made, endedAt: Date.now() } : made);
  }

  private fromSteps(chat: string): Made {
    const calls = this.steps.all().filter((step) => step.kind === 'call' && step.chat === chat);
    return calls.reduce((made, step) => withStep(made, step, this.steps.changesOf(step.id).files), NOTHING_MADE);
  }
}
