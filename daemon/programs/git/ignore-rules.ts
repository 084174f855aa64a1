import { dirname, relative } from 'node:path/posix';
import { matchesPath } from '../../common/wildcard.js';
import { isWithin } from '../../disk/paths.js';
import { supervisor } from '../../disk/supervisor.js';

// The libraries for .gitignore turn each line into a regular expression, which a call could make slow.

interface Rule {
  folder: string;
  patterns: string[];
  isNegated: boolean;
  isForFolders: boolean;
}

function rulesIn(lines: string[], folder: string): Rule[] {
  const used = lines
    .map((line) => line.replace(/^\uFEFF/, '').trimEnd())
    .filter((line) => line && !line.startsWith('#'));
  return used.map((line) => {
    const isNegated = line.startsWith('!');
    const isForFolders = line.endsWith('/');
    const path = line.slice(isNegated ? 1 : 0, isForFolders ? -1 : undefined);
    const names = path.split('/').filter(Boolean);
    // A final `**` is what lies inside, and not the folder itself.
    if (names.at(-1) === '**') names.push('*');
    return { folder, patterns: path.includes('/') ? names : ['**', ...names], isNegated, isForFolders };
  });
}

/** What some rules make git ignore. */
export class IgnoreRules {
  private readonly typed: Rule[];
  private readonly rulesByFolder = new Map<string, Rule[]>();
  private readonly ignoredFolders = new Map<string, boolean>();

  constructor(
    private readonly root: string,
    /** The files whose rules rank below those of every .gitignore, lowest first. */
    private readonly outerFiles: string[],
    /** The command's own patterns, which outrank the files'. */
    patterns: string[],
    private readonly textOf: (path: string) => string | undefined,
  ) {
    this.typed = rulesIn(patterns, root);
  }

  cover(path: string, isFolder = false): boolean {
    if (path === this.root || !isWithin(path, this.root)) return false;
    if (this.coverFolder(dirname(path))) return true;
    const rules = [...this.rulesFor(dirname(path)), ...this.typed];
    supervisor?.beforeWork?.(rules.length * path.length);
    const applies = ({ folder, patterns, isForFolders }: Rule): boolean =>
      (isFolder || !isForFolders) && matchesPath(patterns, relative(folder, path).split('/'));
    return rules.findLast(applies)?.isNegated === false;
  }

  private coverFolder(folder: string): boolean {
    const isIgnored = this.ignoredFolders.get(folder) ?? this.cover(folder, true);
    this.ignoredFolders.set(folder, isIgnored);
    return isIgnored;
  }

  /** The rules that apply in a folder, with the highest ranking last. */
  private rulesFor(folder: string): Rule[] {
    const known = this.rulesByFolder.get(folder);
    if (known) return known;
    const from = (file: string): Rule[] => rulesIn(this.textOf(file)?.split('\n') ?? [], folder);
    const outer = folder === this.root ? this.outerFiles.flatMap(from) : this.rulesFor(dirname(folder));
    const rules = [...outer, ...from(`${folder}/.gitignore`)];
    this.rulesByFolder.set(folder, rules);
    return rules;
  }
}
