import { basename, dirname } from 'node:path/posix';
import type { Span } from '../../proto/notes.js';
import type { Allowance, Disk, Entry } from '../disk/disk.js';
import { child, isWithin, upFrom } from '../disk/paths.js';
import { isBuildOutput, outputsBeside } from '../journal/build-output.js';
import { isDuring } from './made.js';

export const TAG = 'CACHEDIR.TAG';
export const MANIFEST = 'package.json';
export const PACKAGES = 'node_modules';
export const BYTECODE = '__pycache__';

const SIGNATURE = 'Signature: 8a477f597d28d172789f06886806bc55';
const MAX_TAG_BYTES = 65_536;
/** A program tags its cache as it makes it. */
const TAGGING_MS = 60_000;
const DAY_MS = 86_400_000;
/** A proven cache may be any size, so only its top is searched for strays. */
const SEARCHED_NAMES = 3000;

/** The package managers write one of these as the last step of an install. */
const INSTALL_MARKERS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

/** The folders that a new file could make look like caches. */
export function foldersProvenBy(file: string): string[] {
  if (basename(file) === TAG) return [dirname(file)];
  return [...(basename(file) === MANIFEST ? [child(dirname(file), PACKAGES)] : []), ...outputsBeside(file)];
}

/** Finds the folders that prove to be caches or build output, for the length of one call. */
export class Caches {
  private readonly proofs = new Map<string, boolean>();

  constructor(
    /** Real paths. A cache counts only below one of them. */
    private readonly workingFolders: string[],
    /** When something of the person's vanished without a command saying where to. */
    private readonly unseenLoss: Span | undefined,
    private readonly disk: Disk,
    private readonly allowance: Allowance,
  ) {}

  /** The cache that a real path is, or lies in. */
  around(path: string): string | undefined {
    const isBelow = (folder: string): boolean =>
      this.workingFolders.some((working) => isWithin(dirname(folder), working));
    // A project that lies inside a cache, as some tools' checkouts do, is still a project.
    const holdsWork = (folder: string): boolean => this.workingFolders.some((working) => isWithin(working, folder));
    return upFrom(path).find((folder) => isBelow(folder) && !holdsWork(folder) && this.isProven(folder));
  }

  isTagged(folder: string): boolean {
    const tag = this.disk.entry(child(folder, TAG));
    if (tag.kind !== 'file' || !this.disk.text(tag.path, MAX_TAG_BYTES)?.startsWith(SIGNATURE)) return false;
    // A program that was not read may just have put it there.
    const isLate = tag.changed - this.disk.entry(folder).born > TAGGING_MS;
    return !isLate || Date.now() - tag.changed > DAY_MS;
  }

  /** When packages were last installed in a cache, in Unix milliseconds. Undefined if it holds none. */
  installedAt(cache: string): number | undefined {
    const records = ['lib/python*/site-packages/*.dist-info/RECORD', ...INSTALL_MARKERS].flatMap((pattern) =>
      this.disk.locate(child(cache, pattern), false),
    );
    const times = records.map(({ real }) => this.disk.entry(real).modified).filter(Boolean);
    return times.length ? Math.max(...times) : undefined;
  }

  isProven(folder: string): boolean {
    const proven = this.proofs.get(folder) ?? this.prove(this.disk.entry(folder));
    this.proofs.set(folder, proven);
    return proven;
  }

  private prove(folder: Entry): boolean {
    const { path, kind, born, device } = folder;
    if (kind !== 'folder' || !born) return false;
    const isPackages = basename(path) === PACKAGES && this.disk.entry(child(dirname(path), MANIFEST)).kind === 'file';
    const isBytecode = basename(path) === BYTECODE && this.holdsOnlyBytecode(folder);
    if (!isPackages && !isBytecode && !this.isTagged(path) && !isBuildOutput(path, this.disk)) return false;
    if (device !== this.disk.entry(dirname(path)).device) return false;
    return !this.holdsStray(folder, isBytecode);
  }

  private holdsOnlyBytecode(folder: Entry): boolean {
    const names = this.disk.list(folder, this.allowance);
    return names?.every((each) => each.isFile() && /\.py[co]$/.test(each.name)) ?? false;
  }

  /**
   * A repository, or something older than its cache, which was moved there. A package manager's hard links are older too,
   * but have another name.
   */
  private holdsStray(folder: Entry, isBytecode: boolean): boolean {
    const lossTimes = this.unseenLoss && !isBytecode ? [this.unseenLoss] : [];
    for (const entry of this.disk.tree(folder.path, { left: SEARCHED_NAMES })) {
      if (--this.allowance.left < 0) return true;
      if (entry.kind === 'unchecked') continue;
      if (basename(entry.path) === '.git' && (entry.kind === 'folder' || entry.size > 0)) return true;
      const hasOtherName = entry.kind === 'file' && entry.links > 1;
      if (entry.born < folder.born && !hasOtherName) return true;
      if (isDuring(entry.changed, lossTimes) || (entry.kind === 'folder' && entry.device !== folder.device))
        return true;
    }
    return false;
  }
}
