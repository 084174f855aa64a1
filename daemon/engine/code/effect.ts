export type Language = 'python' | 'javascript' | 'perl' | 'ruby';

/** What a program starts with. Any of these strings may hold UNKNOWN. */
export interface Surroundings {
  cwd: string;
  /** The words after the code or the script's name. */
  args: readonly string[];
  variable(name: string): string;
  /** Charges built-up text to the reading's budget. Throws once the budget or the deadline is passed. */
  spend(characters: number): void;
}

/** One thing that code does, said in the shell's terms so that every guard needs only one vocabulary. */
export type Effect = {
  /** The call that does it, such as `shutil.rmtree`. It becomes a step of the trail. */
  via: string;
  /** Where it happens, if not in the starting folder. May be relative to that folder. */
  cwd?: string;
  /** The values are one possibility among several, as after an assignment in a branch. */
  doubtful?: boolean;
} & (
  | { script: string; stdin?: string }
  | { words: string[]; stdin?: string }
  | { write: string; text: string; append: boolean }
);
