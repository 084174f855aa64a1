import type { ScarNotes } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import type { Caller } from '../engine/caller.js';
import type { MemoryTarget } from '../engine/call.js';

/** Where the files of one home lie. The host that owns the home decides. */
export interface Layout {
  home: string;
  /** The name of the home in the log. */
  profile: string;
  /** The folder of the ledger, the history and all that is kept beside them. */
  data: string;
  approvals: string;
  shield: string;
  memoryFiles: Record<MemoryTarget, string>;
}

/** A job that is switched on, and runs a script. */
export interface ScheduledJob {
  id: string;
  name: string;
  script: string;
  /** What the person types to pause it. */
  pauseCommand: string;
}

/** How homes are found. */
export interface Homes {
  defaultHome(): string;
  layoutOf(home: string): Layout;
  /** The home that a profile belongs to; for any other, itself. */
  parentOf(home: string): string;
  /** The hosts that are set up to use a home, and whether scar can raise a card in each. */
  hostsUsing(home: string): { name: string; asks: boolean }[];
  /** The names of all the hosts in which scar cannot raise a card. */
  hostsWithoutCards: string[];
  jobsIn(home: string): ScheduledJob[];
  /** A line for each profile that scar does not guard, with its fix. */
  unguardedProfiles(home: string): string[];
  /** Who the owner is on each messaging platform, in words. */
  ownersIn(home: string, notes: ScarNotes, settings: Settings): string[];
  /** What in the setup of its host keeps scar from working in full, each with its fix. */
  limitsIn(home: string, caller: Caller): string[];
}

/** A home that the daemon serves, and whose files it guards. */
export interface GuardedHome extends Layout {
  ledger: string;
}
