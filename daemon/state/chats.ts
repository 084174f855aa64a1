import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { chatChanges, CHAT_TABLES, type ChatChanges, type ChatNotes } from '../../proto/notes.js';
import { digestOf } from '../common/digest.js';
import { JsonLines } from '../common/json-lines.js';
import { Recent } from '../common/recent.js';
import type { Caller } from '../engine/caller.js';

type Table = keyof ChatNotes;

/** Past this, a table drops its oldest rows. */
const MAX_TABLE_CHARACTERS = 1_000_000;
const MAX_FILE_BYTES = 8_000_000;
const MAX_STORED_CHATS = 200;
const EXTENSION = '.jsonl';
const NO_NOTES = Object.fromEntries(CHAT_TABLES.map((name) => [name, {}])) as ChatNotes;

/** A chat's name inside scar. It is safe as a file's name, whatever the host's id holds. */
export function chatKey(id: string): string {
  return digestOf(id);
}

/** Calls that name no chat share this one. */
export const NAMELESS_CHAT = chatKey('');

export function chatOf({ chat }: Pick<Caller, 'chat'>): string {
  return chat ?? NAMELESS_CHAT;
}

/** What one chat has made and been denied. Each change is one line of its file, so a crash loses none. */
export class Chat {
  private readonly file: JsonLines<ChatChanges>;
  private readonly tables = new Map<Table, Recent<string, [key: string, row: unknown]>>();
  private snapshot = NO_NOTES;
  /** The tables that have changed since the snapshot. */
  private readonly stale = new Set<Table>();

  constructor(path: string) {
    this.file = new JsonLines(path, chatChanges);
    for (const name of CHAT_TABLES) {
      this.tables.set(name, new Recent(MAX_TABLE_CHARACTERS, (entry) => JSON.stringify(entry).length));
    }
  }

  load(): void {
    for (const changes of this.file.rows()) this.apply(changes);
  }

  /** The same object until something changes. */
  get notes(): ChatNotes {
    for (const name of this.stale) {
      this.snapshot = { ...this.snapshot, [name]: Object.fromEntries(this.tables.get(name)?.values() ?? []) };
    }
    this.stale.clear();
    return this.snapshot;
  }

  /** The changes hold even if writing them fails. */
  change(changes: ChatChanges): void {
    this.apply(changes);
    const line = storedLine(changes);
    if (line && this.file.append(line) > MAX_FILE_BYTES) this.file.replace([storedLine(this.notes)]);
  }

  private apply(changes: ChatChanges): void {
    for (const [name, rows] of this.tables) {
      for (const [key, row] of Object.entries(changes[name] ?? {})) {
        if (row === null) rows.take(key);
        else rows.set(key, [key, row]);
        this.stale.add(name);
      }
    }
  }
}

export function isEmpty(changes: ChatChanges): boolean {
  return Object.values(changes).every((rows) => Object.keys(rows).length === 0);
}

function storedLine(changes: ChatChanges): string {
  const filled = CHAT_TABLES.filter((name) => Object.keys(changes[name] ?? {}).length);
  return filled.length ? JSON.stringify(Object.fromEntries(filled.map((name) => [name, changes[name]]))) : '';
}

/** The folder of one home's chats. */
export class ChatFolder {
  constructor(private readonly folder: string) {}

  pathOf(key: string): string {
    return `${this.folder}/${key}${EXTENSION}`;
  }

  /** The keys of the stored chats, the one that changed last first. */
  keys(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names
      .filter((name) => name.endsWith(EXTENSION))
      .map((name) => basename(name, EXTENSION))
      .map((key) => ({ key, changedAt: statSync(this.pathOf(key)).mtimeMs }))
      .sort((a, b) => b.changedAt - a.changedAt)
      .map(({ key }) => key);
  }

  /** Leaves room for a chat that has no file yet. */
  makeRoomFor(key: string): void {
    if (existsSync(this.pathOf(key))) return;
    for (const old of this.keys().slice(MAX_STORED_CHATS - 1)) rmSync(this.pathOf(old));
  }
}
