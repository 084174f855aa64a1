import { createHash } from 'node:crypto';
import { basename, dirname, relative, resolve } from 'node:path/posix';
import { lazily } from '../../common/memo.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk, Entry } from '../../disk/disk.js';
import { child, fold, upFrom } from '../../disk/paths.js';
import { IgnoreRules } from './ignore-rules.js';
import { readIndex, type IndexEntry } from './index-file.js';
import { Objects } from './objects.js';
import { readReftable } from './reftable.js';

// While a call is judged, repositories are read from the disk, and no process is started.

const MAX_REFS_BYTES = 32_000_000;
const MAX_COMPARED_BYTES = 16_000_000;
const MAX_SYMBOLIC_REFS = 5;
const OBJECT_ID = /^[\da-f]{40}(?:[\da-f]{24})?$/;
const REF_FOLDERS = ['', 'refs/', 'refs/tags/', 'refs/heads/', 'refs/remotes/'];
/** A name, and perhaps how many commits to go back from it. */
const REVISION = /^([^~^]{1,300})(?:[~^]|~(\d\d?))?$/;

/** What a commit has at a path. */
export type Held = { id: string } | 'nothing' | 'unknown';

export class Repository {
  /** Holds this working tree's index and HEAD. */
  readonly gitFolder: string;
  /** Holds the refs, which the linked worktrees share. */
  readonly commonFolder: string;
  private readonly index = lazily(() => readIndex(this.gitFolder, this.hashBytes(), this.disk));
  private readonly indexWrittenAt = lazily(() => this.disk.entry(`${this.gitFolder}/index`).modified);
  private readonly headMovedAt = lazily(() => this.disk.entry(`${this.gitFolder}/logs/HEAD`).modified);
  private readonly foldedNames = lazily(() => new Map([...this.tracked.keys()].map((name) => [fold(name), name])));
  private readonly objects = lazily(() => new Objects(`${this.commonFolder}/objects`, this.hashBytes(), this.disk));
  private readonly ownTables = lazily(() => readReftable(this.gitFolder, this.hashBytes(), this.disk));
  private readonly sharedTables = lazily(() => readReftable(this.commonFolder, this.hashBytes(), this.disk));
  private readonly hashBytes = lazily(() =>
    /objectformat *= *sha256/i.test(this.disk.text(`${this.commonFolder}/config`) ?? '') ? 32 : 20,
  );
  private readonly hasNoCommit = lazily(() => this.currentBranch !== undefined && !this.hasBranch(this.currentBranch));
  private readonly treeIds = new Map<string, string | undefined>();

  private constructor(
    /** The real path of the working tree. */
    readonly top: string,
    private readonly disk: Disk,
  ) {
    // In a linked worktree or a submodule, `.git` is a file that names the folder.
    const named = disk.text(`${top}/.git`)?.replace('gitdir:', '').trim() ?? '.git';
    this.gitFolder = disk.real(resolve(top, named));
    this.commonFolder = disk.real(resolve(this.gitFolder, disk.text(`${this.gitFolder}/commondir`)?.trim() ?? '.'));
  }

  /** The repository that a path lies in. */
  static around(path: string, disk: Disk): Repository | undefined {
    if (!isKnown(path) || !path.startsWith('/')) return undefined;
    const top = upFrom(disk.real(path)).find((folder) => disk.exists(child(folder, '.git')));
    return top === undefined ? undefined : new Repository(top, disk);
  }

  /** The main working tree's folder, which the linked ones share. */
  get project(): string {
    return basename(this.commonFolder) === '.git' ? dirname(this.commonFolder) : this.commonFolder;
  }

  /** The main working tree. A bare repository and a submodule name none, so this one stands in. */
  get mainTop(): string {
    return this.project === this.commonFolder ? this.top : this.project;
  }

  get currentBranch(): string | undefined {
    return /^ref: refs\/heads\/(.+)/.exec(this.ref('HEAD') ?? '')?.[1];
  }

  hasBranch(name: string): boolean {
    return this.ref(`refs/heads/${name}`) !== undefined;
  }

  /** The folders of the linked worktrees. */
  get worktrees(): string[] {
    return this.disk.children(`${this.commonFolder}/worktrees`).flatMap((folder) => {
      const gitFile = this.disk.text(`${folder}/gitdir`)?.trim();
      return gitFile ? dirname(resolve(folder, gitFile)) : [];
    });
  }

  /** The submodules that are checked out. */
  get submodules(): Repository[] {
    const folders = [...this.tracked].flatMap(([name, { isSubmodule }]) => (isSubmodule ? child(this.top, name) : []));
    return folders.filter((top) => this.disk.exists(`${top}/.git`)).map((top) => new Repository(top, this.disk));
  }

  /** The tracked files, by their path from the top. None if the index cannot be read. */
  get tracked(): Map<string, IndexEntry> {
    return this.index().files;
  }

  indexEntry(path: string): IndexEntry | undefined {
    return this.tracked.get(this.nameOf(path));
  }

  /** Whether a file is tracked, and may hold what its index entry does not. */
  isModified({ path, kind, size, modified }: Entry): boolean {
    const entry = this.indexEntry(path);
    if (!entry) return false;
    if (entry.size !== size % 2 ** 32) return true;
    // A file that was written as the index was may have changed again within the same tick.
    if (Math.abs(entry.modified - modified) < 1 && modified < this.indexWrittenAt()) return false;
    const bytes = kind === 'file' ? this.disk.bytes(path, MAX_COMPARED_BYTES) : undefined;
    const hash = createHash(this.hashBytes() === 32 ? 'sha256' : 'sha1');
    return !bytes || hash.update(`blob ${size}\0`).update(bytes).digest('hex') !== entry.id;
  }

  /** Whether the last commit surely holds a file as it is, by the index alone. A file beside a staged one is in doubt. */
  isCommitted(entry: Entry): boolean {
    const name = this.nameOf(entry.path);
    const isSettled = this.isSettled(dirname(name)) && entry.modified <= this.headMovedAt();
    return isSettled && this.tracked.has(name) && !this.isModified(entry);
  }

  /** Whether nothing has been staged in a folder, given from the top, since a commit was last tried. */
  isSettled(folder: string): boolean {
    return this.index().settledFolders.has(folder);
  }

  /** What a commit has at a path. The revision must be a ref or a whole id, with at most one `^` or `~N`. */
  heldBy(revision: string, path: string): Held {
    if (!this.treeIds.has(revision)) this.treeIds.set(revision, this.treeOf(revision));
    let id = this.treeIds.get(revision);
    if (id === undefined) return revision === 'HEAD' && this.hasNoCommit() ? 'nothing' : 'unknown';
    for (const name of this.nameOf(path).split('/')) {
      const tree = this.objects().tree(id);
      id = tree?.get(name);
      if (id === undefined) return tree ? 'nothing' : 'unknown';
    }
    return { id };
  }

  textOf(id: string): string | undefined {
    return this.objects().read(id)?.toString();
  }

  /** The repository's own rules, as the disk has them. */
  ignoreRules(): IgnoreRules {
    return new IgnoreRules(this.top, [this.excludeFile], [], (path) => this.disk.text(path));
  }

  get excludeFile(): string {
    return `${this.commonFolder}/info/exclude`;
  }

  /** The path from the top, as the index spells it. */
  private nameOf(path: string): string {
    const name = relative(this.top, path);
    return this.tracked.has(name) ? name : (this.foldedNames().get(relative(fold(this.top), fold(path))) ?? name);
  }

  /** An id, or `ref: ` and another ref's name. */
  private ref(name: string): string | undefined {
    const isShared = name.startsWith('refs/');
    const tables = isShared ? this.sharedTables() : this.ownTables();
    if (tables) return tables.get(name);
    const loose = this.disk.text(`${isShared ? this.commonFolder : this.gitFolder}/${name}`)?.trim();
    if (loose !== undefined || !isShared) return loose;
    const packed = this.disk.text(`${this.commonFolder}/packed-refs`, MAX_REFS_BYTES) ?? '';
    const end = packed.indexOf(` ${name}\n`);
    return end < 0 ? undefined : packed.slice(end - 2 * this.hashBytes(), end);
  }

  private idOf(name: string): string | undefined {
    if (OBJECT_ID.test(name)) return name;
    let value = REF_FOLDERS.map((folder) => this.ref(folder + name)).find(Boolean);
    for (let left = MAX_SYMBOLIC_REFS; left > 0 && value?.startsWith('ref: '); left--) value = this.ref(value.slice(5));
    return OBJECT_ID.test(value ?? '') ? value : undefined;
  }

  private treeOf(revision: string): string | undefined {
    const [, name = '', count] = REVISION.exec(revision) ?? [];
    const linkFrom = (id: string | undefined, field: string): string | undefined => {
      const header = id && this.textOf(id)?.split('\n\n', 1)[0];
      const target = header
        ?.split('\n')
        .find((line) => line.startsWith(`${field} `))
        ?.slice(field.length + 1);
      return OBJECT_ID.test(target ?? '') ? target : undefined;
    };
    const named = this.idOf(name === '@' ? 'HEAD' : name);
    // A tag with a message is an object that names the commit.
    let commit = linkFrom(named, 'object') ?? named;
    for (let left = Number(count ?? name !== revision); left > 0; left--) commit = linkFrom(commit, 'parent');
    return linkFrom(commit, 'tree');
  }
}
