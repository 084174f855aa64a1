import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { copy, type Copy } from '../../../proto/copies.js';
import type { UndoLimits } from '../../../proto/settings.js';
import { writeDurably } from '../../common/files.js';
import { locations } from '../../common/locations.js';
import { objectIn } from '../../common/text.js';
import { upFrom } from '../../disk/paths.js';
import { newCode } from '../scars/passes.js';
import { writeJson } from './copy.js';

export const MEGABYTE = 1_000_000;
const MAX_COPIES = 2000;
const DRAFT = '.draft';

/** A copy that is being made. Its folder gets its real name only once it is whole and in time. */
export interface CopyDraft {
  id: string;
  folder: string;
  /** The most bytes that it may take up. */
  room: number;
}

/** The copies of deleted files, for every home. Each is a folder. */
export class CopyStore {
  private copies?: Map<string, Copy>;
  private readonly drafts = new Set<string>();
  private readonly folder = locations.copies;

  /** Oldest first. */
  all(): Copy[] {
    return [...this.loaded().values()];
  }

  get(id: string): Copy | undefined {
    return this.loaded().get(id);
  }

  folderOf(id: string): string {
    return join(this.folder, id);
  }

  /** No copy goes for a call that has not run, so until then the store may be over its bound, by one call's worth. */
  startDraft({ total_mb, call_mb, free_mb }: UndoLimits): CopyDraft {
    // With a letter first, an id is never taken for a scar's number.
    const id = `c${newCode().slice(1)}`;
    const perCall = Math.min(call_mb, total_mb) * MEGABYTE;
    const spare = (total_mb * MEGABYTE + perCall - bytesOf(this.all())) / (this.drafts.size + 1);
    const { bavail, bsize } = statfsSync(upFrom(this.folder).find((each) => existsSync(each)) ?? '/');
    this.drafts.add(id + DRAFT);
    return { id, folder: this.folderOf(id + DRAFT), room: Math.min(spare, bavail * bsize - free_mb * MEGABYTE) };
  }

  /** Without `whole`, the draft is dropped. */
  endDraft({ id, folder }: CopyDraft, whole?: Omit<Copy, 'id' | 'ts' | 'scar_copy_version'>): Copy | undefined {
    this.drafts.delete(id + DRAFT);
    try {
      if (!whole) return undefined;
      const made: Copy = { scar_copy_version: 1, id, ts: Date.now() / 1000, ...whole };
      if (!this.loaded().size) writeDurably(locations.copiesPath, this.folder);
      writeJson(join(folder, 'copy.json'), made);
      renameSync(folder, this.folderOf(id));
      this.loaded().set(id, made);
      return made;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  change(id: string, changes: Partial<Copy>): void {
    const old = this.get(id);
    if (!old) return;
    this.loaded().set(id, { ...old, ...changes });
    writeJson(join(this.folderOf(id), 'copy.json'), { ...old, ...changes });
  }

  remove(id: string): void {
    this.loaded().delete(id);
    // Without this file, what a crash leaves is swept.
    rmSync(join(this.folderOf(id), 'copy.json'), { force: true });
    rmSync(this.folderOf(id), { recursive: true, force: true });
  }

  /** Brings the store within its bounds: copies of scratch go first, and then the oldest. */
  trim({ days, total_mb }: UndoLimits): void {
    for (const { id, ts } of this.all()) if (Date.now() / 1000 - ts > days * 86_400) this.remove(id);
    const ended = this.all().filter(({ state }) => state !== 'open');
    const going = [...ended.filter(({ scratch }) => scratch), ...ended.filter(({ scratch }) => !scratch)];
    let bytes = bytesOf(ended);
    for (const [at, each] of going.entries()) {
      if (bytes <= total_mb * MEGABYTE && going.length - at <= MAX_COPIES) break;
      this.remove(each.id);
      bytes -= each.bytes;
    }
  }

  /** Reads the folder anew, and removes all in it that is no whole copy, such as what kill -9 has left. */
  sweep(): void {
    const names = (existsSync(this.folder) ? readdirSync(this.folder) : []).filter((name) => !this.drafts.has(name));
    const copies = names.flatMap((name) => this.wholeOrRemoved(name) ?? []).sort((a, b) => a.ts - b.ts);
    this.copies = new Map(copies.map((each) => [each.id, each]));
  }

  private wholeOrRemoved(name: string): Copy | undefined {
    let stored: unknown;
    try {
      stored = JSON.parse(readFileSync(join(this.folderOf(name), 'copy.json'), 'utf8'));
    } catch (error) {
      // A disk that fails for a moment must not cost a copy.
      if (
        !(error instanceof SyntaxError) &&
        !['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')
      )
        return undefined;
    }
    const whole = copy.safeParse(stored).data;
    if (whole?.id === name) return whole;
    const isFromNewerScar = Number(objectIn(stored).scar_copy_version) > 1;
    if (!isFromNewerScar) rmSync(this.folderOf(name), { recursive: true, force: true });
    return undefined;
  }

  private loaded(): Map<string, Copy> {
    if (!this.copies) this.sweep();
    return this.copies as Map<string, Copy>;
  }
}

function bytesOf(copies: Copy[]): number {
  return copies.reduce((sum, { bytes }) => sum + bytes, 0);
}
