import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { onceEachFolder } from '../../common/memo.js';
import type { Layout } from '../../state/layout.js';

export interface HermesLayout extends Layout {
  config: string;
  /** Hermes loads its variables from here. */
  env: string;
  /** The chats that the gateway knows. */
  chats: string;
  /** The cron jobs, and the folder of their scripts. */
  jobs: string;
  scripts: string;
  shim: string;
  /** Tells the shim where the daemon listens. */
  address: string;
  /** Where the shim leaves the Denies that the daemon has not stored. */
  heldDenies: string;
}

export function hermesHome(): string {
  return resolve(process.env.HERMES_HOME || join(homedir(), '.hermes'));
}

export const isHomeNamed = (): boolean => Boolean(process.env.HERMES_HOME);

/** The homes that Hermes and scar use when no profile is chosen. */
const DEFAULT_HOME = /\/(\.hermes|scar\/home)$/;

/** Where things lie inside one Hermes home. */
export const inHome = onceEachFolder((home): Readonly<HermesLayout> => {
  const data = join(home, 'plugin-data', 'scar');
  return {
    home,
    profile: DEFAULT_HOME.test(home) ? 'default' : basename(home),
    data,
    config: join(home, 'config.yaml'),
    env: join(home, '.env'),
    chats: join(home, 'channel_directory.json'),
    jobs: join(home, 'cron', 'jobs.json'),
    scripts: join(home, 'scripts'),
    shim: join(home, 'plugins', 'scar'),
    address: join(data, 'daemon.json'),
    heldDenies: join(data, 'held-denies'),
    approvals: join(home, 'plugin-data', 'approval-ledger'),
    shield: join(home, 'plugin-data', 'memory-shield'),
    memoryFiles: { user: join(home, 'memories', 'USER.md'), memory: join(home, 'memories', 'MEMORY.md') },
  };
});

export function rootOf(home: string): string {
  return home.replace(/\/profiles\/[^/]+$/, '');
}
