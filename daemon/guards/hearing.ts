import type { ChatNotes } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import { onceEach } from '../common/memo.js';
import { analyse, type Analysis, type Equipment } from '../engine/analyse.js';
import type { Invocation } from '../engine/invocation.js';
import { Disk } from '../engine/paths/disk.js';
import type { Request, ScriptAction } from '../engine/request.js';
import { Scripts } from '../engine/scripts.js';
import { Shaper } from '../engine/shapes/shapes.js';
import type { Rulings } from '../state/home.js';
import type { GuardedHome } from '../state/layout.js';

/** What the guards know besides the call. Each part is plain data, and the same object until it changes. */
export interface Known {
  settings: Settings;
  rulings: Rulings;
  /** The asker's first. */
  homes: GuardedHome[];
  chat: ChatNotes;
}

/** Files of scar's, with what to call them. */
export type Guarded = [what: string, paths: string[]];

/** What the core needs to know about one host in order to judge a call, whichever host makes that call. */
export interface HostRules {
  /** How to read the host's own command-line programs. */
  programs?: Equipment['programs'];
  /** What the functions do that it gives to Python code. */
  calls?: Equipment['calls'];
  /** scar's files that the host keeps in a home. */
  filesInHome?(home: string): Guarded[];
  /** How a call would switch scar off in this host, worded to follow "this call would". */
  threatIn(hearing: Hearing, near: GuardedHome[]): string | undefined;
  /** The scripts that a call would have the host's scheduler run. They are then read as part of the call. */
  scheduledScripts?(hearing: Hearing): ScriptAction[];
  /** Whether an invocation runs the host's hook, which tells the daemon what the host and the person did. */
  runsHook?(invocation: Invocation): boolean;
  /** Words by which a call can name a home without its path, in lower case. */
  homeNames?: string[];
}

/** One call before the guards: all that any of them may look at. */
export interface Hearing extends Known {
  request: Request;
  analysis: Analysis;
  equipment: Equipment;
  hosts: HostRules[];
}

const shaperFor = onceEach((settings: Settings) => new Shaper(settings));

const vocabularyOf = onceEach((hosts: HostRules[]) => ({
  programs: new Map(hosts.flatMap(({ programs }) => [...(programs ?? [])])),
  calls: Object.fromEntries(hosts.flatMap(({ calls }) => Object.entries(calls ?? {}))),
}));

export function openHearing(request: Request, known: Known, hosts: HostRules[]): Hearing {
  const { settings, rulings, homes, chat } = known;
  const { programs, calls } = vocabularyOf(hosts);
  const disk = new Disk();
  const equipment: Equipment = {
    reach: settings.reach,
    programs,
    calls,
    shaper: shaperFor(settings),
    scripts: new Scripts(chat, disk),
    disk,
    needsPaths: settings.reach === 'deep' || settings.memory_shield.enabled || request.who.onlyReadsScar === true,
  };
  const hearing = { settings, rulings, homes, chat, request, analysis: analyse(request, equipment), equipment, hosts };
  const scripts = settings.reach === 'deep' ? hosts.flatMap((host) => host.scheduledScripts?.(hearing) ?? []) : [];
  if (!scripts.length) return hearing;
  const whole = { ...request, actions: [...request.actions, ...scripts] };
  return { ...hearing, request: whole, analysis: analyse(whole, equipment) };
}
