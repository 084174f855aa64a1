import { dirname } from 'node:path/posix';
import { lazily } from '../../common/memo.js';
import { withUserHome } from '../../common/text.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { child, isWithin, pathIn } from '../../disk/paths.js';
import type { GitPick, Use } from '../program.js';
import { optionsOf } from '../table.js';
import { readConfig } from './config.js';
import { pathsReachedBy, pickedBy } from './pathspec.js';
import { Repository } from './repository.js';

export type Placed = Use & { cwd: string };

const STAGES = ['add', 'stage', 'update-index', 'mv'];

/** Which of a repository's files one git command reaches, after the earlier git commands of its call. */
export class WorkingTree {
  readonly cwd: string;
  /** Undefined if the call itself changes git's settings. */
  readonly config = lazily(() => {
    const { userHome } = this.use;
    return userHome === undefined ? undefined : readConfig(this.repository.commonFolder, userHome, this.disk);
  });
  private readonly owners = new Map<string, Repository>();
  private readonly ignored = lazily(() => this.repository.ignoreRules());

  constructor(
    readonly repository: Repository,
    readonly use: Placed,
    readonly earlier: Placed[],
    readonly disk: Disk,
  ) {
    this.cwd = disk.real(use.cwd);
  }

  /** A path in one of git's settings. */
  pathFor(key: string): string | undefined {
    const path = this.config()?.get(key);
    return path && pathIn(this.repository.top, withUserHome(path, this.use.userHome ?? ''));
  }

  /** The repository that a file belongs to: this one, a submodule, or one that only lies inside it. */
  ownerOf(file: string): Repository {
    const folder = dirname(file);
    if (!isWithin(folder, this.repository.top) || isWithin(this.repository.top, folder)) return this.repository;
    let owner = this.owners.get(folder);
    if (!owner) {
      const found = this.disk.exists(child(folder, '.git')) ? Repository.around(folder, this.disk) : undefined;
      owner = found && this.disk.exists(`${found.gitFolder}/HEAD`) ? found : this.ownerOf(folder);
      this.owners.set(folder, owner);
    }
    return owner;
  }

  /** Whether the outermost nested repository that holds a file is a submodule of this one. */
  isInSubmodule(file: string): boolean {
    const { top } = this.ownerOf(file);
    if (top === this.repository.top) return false;
    return this.repository.indexEntry(top)?.isSubmodule ?? this.isInSubmodule(top);
  }

  /** Whether the command takes a file that the index has. */
  takesTracked(file: string, { takes }: GitPick): boolean {
    if (this.ownerOf(file) !== this.repository) return this.isInSubmodule(file);
    // An index with no files may be one that could not be read.
    const mayBeTracked = !this.repository.tracked.size || this.repository.indexEntry(file) !== undefined;
    return takes === 'tracked' && (mayBeTracked || this.isStagedEarlier(file));
  }

  /** Whether the command throws away a change to a file. */
  discards(file: string, { from, movesTo, dropsNewFiles = false, submodules }: GitPick): boolean {
    const owner = this.ownerOf(file);
    const isOwn = owner === this.repository;
    if (isOwn ? submodules === 'alone' : !this.isInSubmodule(file) || !(submodules ?? this.recurses())) return false;
    const indexed = owner.indexEntry(file);
    if (indexed?.isSubmodule) return false;
    if (!indexed)
      return isOwn && from !== undefined && (this.isStagedEarlier(file) || this.isBroughtBy(movesTo ?? from, file));
    const isModified = (): boolean => owner.isModified(this.disk.entry(file));
    if (from === undefined && isOwn && !this.isUnstagedEarlier(file)) return isModified();
    const held = owner.heldBy(isOwn ? (from ?? 'HEAD') : 'HEAD', file);
    if (held === 'nothing') return dropsNewFiles || !isOwn;
    return held === 'unknown' || held.id !== indexed.id || isModified();
  }

  /** Whether a file is staged, and the last commit has no such file. */
  isNewlyStaged(file: string): boolean {
    return this.repository.indexEntry(file) !== undefined && this.repository.heldBy('HEAD', file) === 'nothing';
  }

  /** Whether an earlier step takes a file out of the index, or puts the last commit's back in it. */
  isUnstagedEarlier(file: string, subcommands = ['reset', 'restore']): boolean {
    return this.earlier.some((use) => {
      const [subcommand = ''] = use.args;
      if (!subcommands.includes(subcommand)) return false;
      // The first operand of a reset may be a commit.
      if (subcommand === 'reset') return !optionsOf(use).has('--soft');
      return (subcommand === 'rm' || optionsOf(use).has('-S --staged')) && this.names(use, file);
    });
  }

  private isStagedEarlier(file: string): boolean {
    return this.earlier.some((use) => {
      if (!STAGES.includes(use.args[0] ?? '') || !this.names(use, file)) return false;
      const options = optionsOf(use);
      return options.has('-f --force') || !(options.has('-u --update') || this.ignored().cover(file));
    });
  }

  /** Another commit may hold a file that is untracked here. */
  private isBroughtBy(revision: string, file: string): boolean {
    return typeof this.repository.heldBy(revision, file) === 'object' && this.disk.exists(file);
  }

  private names(use: Placed, file: string): boolean {
    const [{ operands }, { top }, cwd] = [optionsOf(use), this.repository, this.disk.real(use.cwd)];
    const mayHold = (path: string): boolean =>
      !isKnown(path) || this.disk.locate(pathIn(cwd, path), false).some(({ real }) => isWithin(file, real));
    return !operands.length || (pathsReachedBy(operands, top).some(mayHold) && pickedBy(operands, top, cwd)(file));
  }

  private recurses(): boolean {
    const config = this.config();
    const isOff = config && /^(false|no|off|0)$/i.test(config.get('submodule.recurse') ?? 'false');
    return !isOff && this.use.args[0] !== 'stash' && !this.use.args.includes('--no-recurse-submodules');
  }
}
