import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { absolutePath, type Caller } from '../../proto/caller.js';
import type { Settings } from '../../proto/settings.js';
import { causeOf, writeDurably } from '../common/files.js';
import { JsonLines } from '../common/json-lines.js';
import { defaultHome, locations } from '../common/locations.js';
import { Recent } from '../common/recent.js';
import { AgentFiles } from './agent-files.js';
import { Home } from './home.js';
import { SettingsFile, type InForce } from './settings.js';
import { identify, type Who } from './who.js';

const MAX_HOMES = 256;
/** Fewer, so that looking at all of them never evicts the one that is asking. */
const MAX_SERVED = 200;

export type Log = Record<'info' | 'warn', (fields: object, message: string) => void>;

/** One request: who asks, in which home, under which settings. */
export interface Asking extends InForce {
  sidecar: Sidecar;
  caller: Caller;
  who: Who;
  home: Home;
  userHome: string;
  /** The folder that Hermes works in. */
  cwd: string;
}

/** The daemon's state. */
export class Sidecar {
  readonly settingsFile: SettingsFile;
  readonly agentFiles = new AgentFiles();
  /** Text sent to a running process that has not been ended by a newline. */
  readonly unfinishedLines = new Recent<string, string>(1_000_000, (text) => text.length + 1000);
  private readonly homes = new Recent<string, Home>(MAX_HOMES);
  /** The homes that have had a ledger or the shield. The list is stored, so that a restart does not leave an idle one unguarded. */
  private readonly served = new Recent<string, string>(MAX_SERVED);

  constructor(
    readonly log: Log,
    onSettings: (settings: Settings) => void,
  ) {
    this.settingsFile = new SettingsFile(
      locations.settings,
      locations.lastGoodSettings,
      (message) => log.warn({}, message),
      onSettings,
    );
    const stored = new JsonLines(locations.homes, z.object({ home: absolutePath }));
    this.quietly('read the list of homes', () => stored.rows().forEach(({ home }) => this.served.set(home, home)));
  }

  ask(caller: Caller): Asking {
    const { settings, shaper } = this.settingsFile.current();
    const home = this.home(caller.home ? resolve(caller.home) : defaultHome(), settings.file);
    const userHome = caller.user_home ?? homedir();
    return {
      sidecar: this,
      settings,
      shaper,
      caller,
      who: identify(caller, settings),
      home,
      userHome,
      cwd: resolve(caller.cwd ?? userHome),
    };
  }

  /** The asker's home first. */
  servedHomes({ home, settings }: Asking): Home[] {
    const root = home.path.replace(/\/profiles\/[^/]+$/, '');
    const paths = new Set([home.path, root, defaultHome(), ...this.served.values()]);
    return [...paths].map((path) => this.home(path, settings.file));
  }

  noteServed({ path }: Home): void {
    if (this.served.get(path)) return;
    this.served.set(path, path);
    const lines = this.served.values().map((home) => `${JSON.stringify({ home })}\n`);
    this.quietly('store the list of homes', () => writeDurably(locations.homes, lines.join('')));
  }

  /** Tries again to write the scars that are held in memory. */
  flush(): void {
    for (const { ledger } of this.homes.values()) ledger.flush();
  }

  /** For record-keeping whose failure must not change an answer. */
  quietly(what: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.log.warn({}, `could not ${what}: ${causeOf(error)}`);
    }
  }

  private home(path: string, ledgerFile: string): Home {
    const known = this.homes.get(path);
    return this.homes.set(path, known?.ledgerFile === ledgerFile ? known : new Home(path, ledgerFile));
  }
}
