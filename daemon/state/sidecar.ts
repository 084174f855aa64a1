import { dirname } from 'node:path';
import { z } from 'zod';
import { absolutePath } from '../../proto/caller.js';
import type { ChatChanges, ChatNotes } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import { causeOf, writeDurably } from '../common/files.js';
import { JsonLines } from '../common/json-lines.js';
import { locations } from '../common/locations.js';
import { Recent } from '../common/recent.js';
import type { Disks } from '../journal/jobs.js';
import { Journal } from '../journal/journal.js';
import { Chat, isEmpty } from './chats.js';
import { Home } from './home.js';
import { LastCalls } from './last-calls.js';
import type { GuardedHome, Homes } from './layout.js';
import type { RulesFile } from './rules-files.js';
import type { SettingsFile } from './settings.js';

const MAX_HOMES = 256;
/** Fewer than the homes that are held in memory, so that going through them all never evicts the one that is asking. */
const MAX_SERVED = 200;
const MAX_CHATS = 32;

export type Log = Record<'info' | 'warn', (fields: object, message: string) => void>;

/** The daemon's state. */
export class Sidecar {
  readonly lastCalls = new LastCalls();
  readonly journal: Journal;
  private readonly homes = new Recent<string, Home>(MAX_HOMES);
  private readonly chats = new Recent<string, Chat>(MAX_CHATS);
  /** The homes that have had a ledger or the shield. The list is stored, so that a restart does not leave an idle one unguarded. */
  private readonly served = new Recent<string, string>(MAX_SERVED);
  /** By the asking home. */
  private guarded = new WeakMap<Home, GuardedHome[]>();
  private profiles = new Recent<string, string[]>(MAX_HOMES);

  constructor(
    readonly log: Log,
    readonly settingsFile: SettingsFile,
    readonly finder: Homes,
    disks: Disks,
  ) {
    this.journal = new Journal({
      folder: locations.journal,
      excluded: [locations.data, dirname(locations.log)],
      disks,
      warn: (error) => this.warnOfJournal(error),
      onFirstUse: () =>
        this.quietly('note where the journal is', () => writeDurably(locations.copiesPath, locations.journal)),
    });
    const stored = new JsonLines(locations.homes, z.object({ home: absolutePath }));
    this.quietly('read the list of homes', () => stored.rows().forEach(({ home }) => this.served.set(home, home)));
  }

  home(path: string, { file }: Pick<Settings, 'file'>): Home {
    const known = this.homes.get(path);
    if (known?.ledgerFile === file) return this.homes.set(path, known);
    const otherProfiles = (): Home[] => this.otherProfilesOf(path).map((other) => this.home(other, { file }));
    return this.homes.set(path, new Home(this.finder.layoutOf(path), file, otherProfiles));
  }

  /** The asker's home first. */
  servedHomes(home: Home, settings: Settings): Home[] {
    const paths = [home.path, this.finder.parentOf(home.path), this.finder.defaultHome(), ...this.served.values()];
    return [...new Set(paths)].map((path) => this.home(path, settings));
  }

  /** The same homes as plain data, and the same array until the list changes. */
  guardedHomes(home: Home, settings: Settings): GuardedHome[] {
    const homes = this.guarded.get(home) ?? this.servedHomes(home, settings).map(({ guarded }) => guarded);
    this.guarded.set(home, homes);
    return homes;
  }

  /** Once a home has something to lose, it is guarded from the other homes too, and its shim is told what to stop. */
  keepWatch(home: Home, settings: Settings): void {
    if (!this.served.get(home.path)) {
      const hasRules = home.ledger.view().state !== 'absent' || home.rulesFiles.hasRules(settings);
      if (!hasRules && !settings.memory_shield.enabled && !settings.ask_first) return;
      this.served.set(home.path, home.path);
      this.guarded = new WeakMap();
      this.profiles = new Recent(MAX_HOMES);
      const lines = this.served.values().map((path) => `${JSON.stringify({ home: path })}\n`);
      this.quietly('store the list of homes', () => writeDurably(locations.homes, lines.join('')));
    }
    this.quietly('store the key words', () => home.publishKeyWords(settings));
  }

  noteRulesFiles(home: Home, settings: Settings, files: RulesFile[]): void {
    for (const file of files) this.quietly('store the last good rules', () => home.rulesFiles.change(file, settings));
    if (files.length) this.keepWatch(home, settings);
  }

  /** Tells every home's shim what to stop, after the settings have changed. */
  keepWatchOnAll(settings: Settings): void {
    const homes = this.servedHomes(this.home(this.finder.defaultHome(), settings), settings);
    for (const home of homes.filter(({ exists }) => exists)) this.keepWatch(home, settings);
  }

  chatNotes(home: Home, key: string): ChatNotes {
    return this.chat(home, key).notes;
  }

  changeChat(home: Home, key: string, changes: ChatChanges): void {
    if (isEmpty(changes)) return;
    this.quietly('drop the oldest chats', () => home.chats.makeRoomFor(key));
    this.quietly("store a chat's notes", () => this.chat(home, key).change(changes));
  }

  /** Tries again to write what is held in memory. */
  flush(): void {
    for (const { ledger, notes } of this.homes.values()) {
      ledger.flush();
      notes.flush();
    }
    this.journal.save();
  }

  /** A system error's message names a file of the person's, so only its code is logged. */
  warnOfJournal(error: unknown): void {
    const { code, name, syscall, stack = '' } = error as NodeJS.ErrnoException;
    const at = stack.split('\n').find((line) => line.startsWith('    at ') && line.includes('/daemon/'));
    this.log.warn({ error: code ?? name, syscall, at: at?.trim() }, 'the journal failed');
  }

  /** For record-keeping whose failure must not change an answer. */
  quietly<T>(what: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.log.warn({}, `could not ${what}: ${causeOf(error)}`);
      return undefined;
    }
  }

  private otherProfilesOf(path: string): string[] {
    const root = this.finder.parentOf(path);
    const isSibling = (other: string): boolean => other !== path && this.finder.parentOf(other) === root;
    return (
      this.profiles.get(path) ??
      this.profiles.set(path, [...new Set([root, ...this.served.values()])].filter(isSibling))
    );
  }

  private chat(home: Home, key: string): Chat {
    const path = home.chats.pathOf(key);
    const known = this.chats.get(path);
    const chat = known ?? new Chat(path);
    if (!known) this.quietly("read a chat's notes", () => chat.load());
    return this.chats.set(path, chat);
  }
}
