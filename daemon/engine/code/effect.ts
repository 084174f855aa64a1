export type Language = 'python' | 'javascript' | 'perl' | 'ruby';

/** Python functions that a host provides, by dotted name: what each does, or the variable whose folder it gives. */
export type HostCalls = Record<string, 'runs a script' | 'writes a file' | 'edits a file' | { folderIn: string }>;

/** What a program starts with. Any of these strings may hold UNKNOWN. */
export interface Surroundings {
  cwd: string;
  /** The words after the code or the script's name. */
  args: readonly string[];
  /** The script's own path. */
  file?: string;
  calls?: HostCalls;
  variable(name: string): string;
  /** The changing part of a temporary name, different each time. */
  randomPart(): string;
  /** Charges built-up text to the reading's budget. Throws once that is used up. */
  spend(characters: number): void;
}

/** One thing that code does, said in the shell's terms so that every guard needs only one vocabulary. */
export type Deed =
  | { script: string; stdin?: string }
  | { words: string[]; stdin?: string }
  | { write: string; text: string; append: boolean }
  | { temporary: string; folder: boolean };

/** A deed, with how and where it happens. */
export type CodeEffect = Deed & {
  /** The call that does it, such as `shutil.rmtree`. It becomes a step of the trail. */
  via: string;
  /** Where that call stands in the source; 0 for Perl and Ruby. */
  position: number;
  /** The stretches of code round it that may not run, outermost first. */
  branches: readonly number[];
  /** Where it happens, if not in the starting folder. May be relative to that folder. */
  cwd?: string;
  /** The variables that the code has set for the programs that it starts. */
  environment?: [string, string][];
  /** The values are one possibility among several, as after an assignment in a branch. */
  doubtful?: boolean;
  /** So is the text that it writes, or gives to a program's input. */
  textIsDoubtful?: boolean;
};
