import type { Change, Origin, Version } from '../../proto/journal.js';

// What the journal is told about a call before it runs. It is plain data.

export type Fate = NonNullable<Change['named']>;

/** A path that a call's text acts on, with all that is under it. */
export interface NamedPath {
  path: string;
  fate: Fate;
}

/** One file, link or folder that a call's text would take or write. It is kept even where it is not followed. */
export interface TargetFile extends NamedPath {
  /** The version that the guards saw. If it is absent, the journal looks for itself. */
  version?: Version;
  isScratch?: boolean;
  /** A commit has it, a program can make it again, or the call may well not mean it. Such targets are copied last. */
  isMinor?: boolean;
  /** Why the target is not to be kept. `too-many` is for a folder whose files could not all be listed. */
  leftOut?: 'setting' | 'shredded' | 'too-large' | 'too-many';
}

/** What a call's text says about the files that it can create. */
export interface CreationFacts {
  /** It runs a program that scar cannot read, and that may write anywhere. */
  isUnread: boolean;
  /** The paths that it writes by name. */
  written: string[];
  /** Every path that it names, and the folders that it runs in. */
  visited: string[];
  /** What appears under these paths may be the person's, as when git brings it back. */
  except: string[];
  /**
   * When the chat last removed something of the person's, in Unix milliseconds. What it made before then may be the
   * only copy.
   */
  removedAt: number;
}

export interface CallPlan {
  origin: Origin;
  /** The key by which the host will report the call's end. Empty if it will not. */
  key: string;
  /** The call was made by a script that is still running. */
  isNested?: boolean;
  /** The call's text says that it keeps running after it has returned. */
  goesOn?: boolean;
  roots: string[];
  /** The protected paths. Each is a root, unless another follows it. */
  guarded?: string[];
  named: NamedPath[];
  targets: TargetFile[];
  /** If this is absent, nothing that the call creates counts as scratch. */
  making?: CreationFacts;
}

/** A call deletes files on another machine, or a folder that only running it would name. */
export interface OutOfReach {
  where: 'remote' | 'unplaced';
  label: string;
}
