import type { Reach } from '../../../proto/settings.js';
import type { Disk, Entry } from '../../disk/disk.js';
import { pathIn } from '../../disk/paths.js';
import type { NamedEffect } from '../../programs/program.js';
import { namedEffectsOf } from '../../programs/table.js';
import type { Surroundings } from '../code/effect.js';
import type { AgentFile, Invocation, Reading } from '../invocation.js';
import { Budget } from '../limits.js';
import { TRUNK, type TextOrigin } from './scope.js';

export const PATH_COST = 4;

/** What a call starts from. The reader touches nothing else. */
export interface StartingPoint {
  reach: Reach;
  cwd: string;
  variables: Record<string, string>;
  /** The call starts in a container or on another machine. */
  remote?: boolean;
  /** Set for the second reading, which goes zsh's way wherever that may be the shell. */
  asZsh?: boolean;
  /** The calls that the hosts add to Python. */
  calls?: Surroundings['calls'];
  /** The arguments of the text that is read. */
  args?: string[];
  /** For a reading that is part of a larger piece of work. */
  budget?: Budget;
  /** What a file may hold, if the agent has written it. */
  agentFile?(path: string): AgentFile[];
  /** Absent when a text is read as if it ran anywhere. */
  disk?: Disk;
}

/** The text on a command's standard input. */
export interface Input {
  text: string;
  /** The file that it is redirected from. */
  file?: string;
  /** For a pipe: how many invocations had been read when its pipeline began. */
  since?: number;
  doubtful?: boolean;
}

/** One write by the call being read. */
export interface Written {
  /** What the file may hold after it. */
  versions: AgentFile[];
  branch: number;
  doubtful: boolean;
  /** How many invocations had been read by then. */
  after: number;
  previous?: Written;
}

/** With absolute paths, and the stretch of script that holds it. */
type PlayedEffect = NamedEffect & { branch: number };

/** What all frames of one reading share. */
export class Reader {
  readonly reading: Reading = { invocations: [], writes: [] };
  readonly budget: Budget;
  /** The invocations that come from what the agent wrote into a file. */
  readonly agentsOwn = new Set<Invocation>();
  /** The last write to each file, and the pipes of process substitutions. */
  readonly files = new Map<string, Written>();
  /** What runs on text written to a `>(...)`. */
  readonly sinks = new Map<string, (input: Input) => void>();
  /** Where each heredoc, quoted text of several lines or file was written, in case it is run. */
  readonly origins = new Map<string, TextOrigin>();
  /** For each folder that the shell was taken to be in after a `cd` that failed: where it really was. */
  readonly mistakenFolders = new Map<string, string[]>();
  /** The invocations that have not been asked for their effects yet, each with the folders that it really runs in. */
  readonly unplayed: [Invocation, string[]][] = [];
  private readonly played: PlayedEffect[] = [];
  /** For each pattern that find has picked, made absolute: whether its tests may pick a file. */
  readonly finds = new Map<string, (entry: Entry) => boolean>();
  /** How often a doubtful value has been used. Whatever is worked out while this grows is doubtful too. */
  doubts = 0;
  /** Whether names of files have been split at blanks, on their way to the command that is being read. */
  hasSplitNames = false;
  /** Whether something has been read that zsh would take in another way than bash. */
  differsInZsh = false;
  /** How many loop turns have begun. */
  turns = 0;
  /** The last number given to a branch, a pipe or a temporary name. */
  serial = 0;

  constructor(readonly start: StartingPoint) {
    this.budget = start.budget ?? new Budget();
  }

  /** What the call may have done to folders by its words alone, less the last invocation if that is still being read. */
  effectsSoFar(isReadingLast: boolean): PlayedEffect[] {
    for (const [invocation, folders] of this.unplayed.splice(0, this.unplayed.length - (isReadingLast ? 1 : 0))) {
      for (const folder of folders) {
        for (const { path, from, ...effect } of namedEffectsOf(invocation).filter(mayChangeFolders)) {
          this.budget.spend(PATH_COST * (folder.length + path.length));
          this.played.push({
            ...effect,
            branch: invocation.branches.at(-1) ?? TRUNK,
            path: pathIn(folder, path),
            from: from && { ...from, path: pathIn(folder, from.path) },
          });
        }
      }
    }
    return this.played;
  }

  /** Notes that some text is split at blanks. A glob in it may stand for names that were filled in before that. */
  noteSplit(text: string): void {
    this.hasSplitNames ||= /[*?]/.test(text);
  }
}

function mayChangeFolders({ folder, tree, linksTo, onlyIfEmpty }: NamedEffect): boolean {
  return Boolean(folder || tree || linksTo || onlyIfEmpty);
}
