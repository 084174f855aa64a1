import { readdirSync, rmSync, statSync } from 'node:fs';
import type { Version } from '../../../proto/journal.js';
import type { RefChange } from '../../../proto/refs.js';
import { digestOf } from '../../common/digest.js';
import { Recent } from '../../common/recent.js';
import { parsed, replaceFile, textOf } from '../store-files.js';
import { tickOf } from '../version.js';
import { objectsNamed, unlessGitFails } from './ask.js';
import { isRepository, readRefs, refFilesOf, type Refs } from './refs.js';

const MAX_REPOSITORIES = 200;

/** An lstat of each path, which is safe on a mount that does not answer. */
export type Inspect = (paths: string[]) => Promise<(Version | undefined)[]>;

interface Known {
  refs: Refs;
  files: string[];
  /**
   * The sizes and times of the ref files just before git was asked. Absent if one had changed too recently to be
   * trusted.
   */
  stamp?: string;
}

async function stampOf(files: string[], inspect: Inspect): Promise<string | undefined> {
  const now = Date.now();
  const all = await inspect(files);
  const isYoung = (ctime: number): boolean => Math.abs(now - ctime) < tickOf(ctime);
  if (all.some((each) => each && isYoung(each.ctime))) return undefined;
  return all.map((each) => each && `${each.inode} ${each.size} ${each.ctime}`).join();
}

function changesBetween(repository: string, old: Refs, now: Refs): RefChange[] {
  const named = (kind: 'branch' | 'tag', before: Map<string, string>, after: Map<string, string>): RefChange[] =>
    [...new Set([...before.keys(), ...after.keys()])]
      .filter((name) => before.get(name) !== after.get(name))
      .map((name) => ({ kind, repository, name, before: before.get(name), after: after.get(name) }));
  const stashesOnlyIn = (refs: Refs, other: Refs): string[] => refs.stashes.filter((id) => !other.stashes.includes(id));

  const changes = [...named('branch', old.branches, now.branches), ...named('tag', old.tags, now.tags)];
  if (old.head !== now.head || old.branch !== now.branch)
    changes.push({ kind: 'head', repository, branch: old.branch, before: old.head, after: now.head });
  for (const before of stashesOnlyIn(old, now)) changes.push({ kind: 'stash', repository, before });
  for (const after of stashesOnlyIn(now, old)) changes.push({ kind: 'stash', repository, after });
  for (const [name, { path, branch, commit }] of old.worktrees) {
    if (!now.worktrees.has(name)) changes.push({ kind: 'worktree', repository, name, path, branch, before: commit });
  }
  return changes;
}

/** The refs as last seen, so that a call which outlasts the daemon is still compared with them. */
class StoredRefs {
  constructor(private readonly folder: string) {}

  get(top: string): Known | undefined {
    const stored = parsed<Known>(textOf(this.fileOf(top)));
    if (!stored) return undefined;
    const { branches, tags, worktrees } = stored.refs;
    const maps = { branches: new Map(branches), tags: new Map(tags), worktrees: new Map(worktrees) };
    return { ...stored, refs: { ...stored.refs, ...maps } };
  }

  set(top: string, known: Known | undefined): void {
    const asLists = (_: string, value: unknown): unknown => (value instanceof Map ? [...value] : value);
    const file = this.fileOf(top);
    try {
      rmSync(file, { force: true });
      if (!known) return;
      replaceFile(file, JSON.stringify(known, asLists));
      const names = readdirSync(this.folder).map((name) => `${this.folder}/${name}`);
      if (names.length > MAX_REPOSITORIES)
        rmSync(names.reduce((a, b) => (statSync(a).mtimeMs < statSync(b).mtimeMs ? a : b)));
    } catch {
      // On a full disk the refs are known only until the daemon ends.
    }
  }

  private fileOf(top: string): string {
    return `${this.folder}/${digestOf(top)}.json`;
  }
}

/** Follows the branches, tags, stashes and worktrees of repositories. Git is asked only when their files have changed. */
export class RefWatch {
  private readonly known = new Recent<string, Known>(MAX_REPOSITORIES);
  private readonly stored?: StoredRefs;

  constructor(store?: string) {
    if (store) this.stored = new StoredRefs(`${store}/refs`);
  }

  /** As of the last look. */
  refsOf(top: string): Refs | undefined {
    return this.known.get(top)?.refs;
  }

  /** What has changed since the last look. Two looks at one repository must not overlap, or both would report it. */
  async look(top: string, inspect: Inspect): Promise<RefChange[]> {
    // If git fails, what is known stays, so a later look finds the change.
    return (await unlessGitFails(this.compare(top, inspect))) ?? [];
  }

  private async compare(top: string, inspect: Inspect): Promise<RefChange[]> {
    const old = this.known.get(top) ?? this.stored?.get(top);
    if (old?.stamp && old.stamp === (await stampOf(old.files, inspect))) {
      this.known.set(top, old);
      return [];
    }

    const historyGone: RefChange[] = [{ kind: 'history', repository: top }];
    const [folder, gitFolder] = await inspect([top, `${top}/.git`]);
    if (!gitFolder || !(await isRepository(top))) {
      this.known.take(top);
      if (old) this.stored?.set(top, undefined);
      // If the whole working tree has gone, it was moved, or its loss is already reported as deleted files.
      return old?.refs.head && folder ? historyGone : [];
    }

    const files = await refFilesOf(top);
    const stamp = await stampOf(files, inspect);
    const refs = await readRefs(top);
    const oldHead = old?.refs.head;
    const oldTips = old && oldHead && oldHead !== refs.head ? [oldHead, ...old.refs.branches.values()] : [];
    const isAnother = oldTips.length > 0 && !(await objectsNamed(top, oldTips)).some(Boolean);
    const known = this.known.set(top, { refs, files, stamp });
    this.stored?.set(top, known);
    if (!old) return [];
    return isAnother ? historyGone : changesBetween(top, old.refs, refs);
  }
}
