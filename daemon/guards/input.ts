import type { ChatNotes } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import { lazily, onceEach } from '../common/memo.js';
import { Disk } from '../disk/disk.js';
import { analyse, analyseProjectScripts, type Analysis, type ReadOptions } from '../engine/analyse.js';
import { callText, type Call, type ScriptAction } from '../engine/call.js';
import type { Invocation } from '../engine/invocation.js';
import { Scripts } from '../engine/scripts.js';
import { Shaper } from '../engine/shapes/shapes.js';
import type { Made } from '../journal/made.js';
import { locationOf, type Location } from '../programs/git/project.js';
import type { ActiveScars } from '../state/in-force.js';
import type { GuardedHome } from '../state/layout.js';
import type { RulesFile, RulesFiles } from '../state/rules-files.js';
import type { OwnFiles, Threat } from './self/threat.js';

/** What the guards know besides the call. Each part is plain data, and the same object until it changes. */
export interface Policy {
  settings: Settings;
  active: ActiveScars;
  /** The guarded homes, the asker's own first. */
  homes: GuardedHome[];
  chat: ChatNotes;
  made: Made;
  /** Absent for a task that judges no call. */
  rulesFiles?: RulesFiles;
}

export type Guarded = [files: OwnFiles, paths: string[]];

/** What the core needs to know about one host in order to judge a call, whichever host makes that call. */
export interface HostRules {
  /** How to read the host's own command-line programs. */
  programs?: ReadOptions['programs'];
  /** What the functions do that the host gives to Python code. */
  calls?: ReadOptions['calls'];
  /** scar's files that the host keeps in a home. */
  filesInHome?(home: string): Guarded[];
  /** How a call would switch scar off in this host. */
  threatIn(input: GuardInput, near: GuardedHome[]): Threat | undefined;
  /** The scripts that a call would have the host's scheduler run. They are then read as part of the call. */
  scheduledScripts?(input: GuardInput): ScriptAction[];
  /** Whether an invocation runs the host's hook, which tells the daemon what the host and the person did. */
  runsHook?(invocation: Invocation): boolean;
  /** The memory shield runs in this host, so to switch scar off there is to lift the shield. */
  keepsMemory?: boolean;
  /** Words by which a call can name a home without its path, in lower case. */
  homeNames?: string[];
}

/** One call before the guards: all that any of them may look at. */
export interface GuardInput extends Policy, Pick<ReadOptions, 'disk' | 'scripts' | 'shaper'> {
  call: Call;
  analysis: Analysis;
  hosts: HostRules[];
  rulesFiles: RulesFiles;
  /** The rules files whose scars are among the active ones, once `scarsInForce` has found them. */
  filesInForce: RulesFile[];
  /** What the project's own scripts that the call names would do. It is worked out when it is first asked for. */
  projectScripts(): ReturnType<typeof analyseProjectScripts>;
  /** Where a folder is, and by default the chat's. */
  locate(folder?: string): Location;
}

const shaperFor = onceEach((settings: Settings) => new Shaper(settings));

const vocabularyOf = onceEach((hosts: HostRules[]) => ({
  programs: new Map(hosts.flatMap(({ programs }) => [...(programs ?? [])])),
  calls: Object.fromEntries(hosts.flatMap(({ calls }) => Object.entries(calls ?? {}))),
}));

/**
 * Whether a call's text may refer to scar. At classic reach only such a call is read deeply, to see whether it weakens
 * the guard.
 */
function mayNameScar({ actions }: Call): boolean {
  return /scar|main\.js/i.test(callText(actions).replace(/["'\\]/g, ''));
}

export function guardInputFor(call: Call, policy: Policy, hosts: HostRules[]): GuardInput {
  const { settings, active, homes, chat, made, rulesFiles = {} } = policy;
  const { programs, calls } = vocabularyOf(hosts);
  const disk = new Disk();
  const shaper = shaperFor(settings);
  const scripts = new Scripts(chat, disk);
  const { reach, memory_shield: shield } = settings;
  const needsPaths = reach === 'deep' || shield.enabled || call.caller.onlyReadsScar === true || mayNameScar(call);
  const options: ReadOptions = { reach, programs, calls, shaper, scripts, disk, needsPaths };
  const analysis = analyse(call, options);
  const projectScripts = lazily(() => (reach === 'deep' ? analyseProjectScripts(call, analysis, options) : undefined));
  const locations = new Map<string, Location>();
  const locate = (folder = call.workspace): Location => {
    const location =
      locations.get(folder) ?? (call.remote ? { real: folder } : locationOf(folder, call.userHome, disk));
    locations.set(folder, location);
    return location;
  };
  const input = {
    settings,
    active,
    homes,
    chat,
    made,
    rulesFiles,
    filesInForce: [],
    call,
    analysis,
    disk,
    scripts,
    shaper,
    hosts,
    projectScripts,
    locate,
  };
  const scheduled = reach === 'deep' ? hosts.flatMap((host) => host.scheduledScripts?.(input) ?? []) : [];
  if (!scheduled.length) return input;
  const whole = { ...call, actions: [...call.actions, ...scheduled] };
  return { ...input, call: whole, analysis: analyse(whole, options) };
}
