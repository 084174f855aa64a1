import { child, isWithin } from '../../disk/paths.js';
import { callText } from '../../engine/call.js';
import type { FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import type { GuardInput, HostRules } from '../../guards/input.js';
import type { Threat } from '../../guards/self/threat.js';
import { recentDisk } from '../../guards/touched-homes.js';
import { addressFile, folderOf, LAUNCHER, type HostProgram } from './program.js';
import { jsonIn, valueAt } from './settings.js';

/** The part of a settings file that concerns scar, as text to compare. The rest is the agent's to edit. */
export type ScarsPart = (text: string) => string;

/** How scar could be switched off in one hooked host. Paths are relative to the host's folder. */
export interface Switches {
  /** scar's own files there. */
  plugin: string[];
  settings: Record<string, ScarsPart>;
  /** By the end of their path, in any project. */
  projectSettings: Record<string, ScarsPart>;
  /** Matches the files in which a No is looked for, below the folder of the transcripts. */
  transcripts?: RegExp;
  /** The variables that make the host start without scar, beside the one that moves its folder. */
  variables: string[];
  /** Whether the host's program, with these arguments, removes scar or runs without it. */
  dropsScar(args: string[]): boolean;
}

const SPEAKS_OF_HOOKS = /hook|plugin|extension|\bscar\b/i;
const SHELLS = /^((ba|da|z|k|a)?sh|source|\.|busybox|perl)$/;

/** For a JSON file: the values at these paths of keys. */
export function valuesAt(...paths: string[][]): ScarsPart {
  return (text) => {
    const json = jsonIn(text);
    return json === undefined ? 'unreadable' : JSON.stringify(paths.map((keys) => valueAt(json, keys)));
  };
}

export function rulesFor(program: HostProgram, switches: Switches): HostRules {
  const address = addressFile(program);
  return {
    threatIn(input) {
      const { analysis } = input;
      const runs = analysis.deep.invocations.filter((each) => each.program === program.id && !each.remote);
      if (!runs.length && !analysis.effects.changes.length) return undefined;
      if (!recentDisk(input).exists(address)) return undefined;
      if (runs.some(({ args }) => switches.dropsScar(args))) return { does: 'remove-from-host', host: program.name };
      if (runs.length && setsAny(input, [program.folder.variable, ...switches.variables])) {
        return { does: 'start-host-without', host: program.name };
      }
      return fileThreat(program, switches, input);
    },
    runsHook,
  };
}

function setsAny({ call }: GuardInput, variables: string[]): boolean {
  const text = callText(call.actions);
  return variables.some((name) => text.includes(`${name}=`));
}

function runsHook({ program, args }: Invocation): boolean {
  const isHook = (word: string): boolean =>
    word.endsWith(LAUNCHER) || /scar\/hosts\/(forward|outage)\.(sh|pl)$/.test(word);
  return isHook(program) || (SHELLS.test(program) && args.some(isHook));
}

function fileThreat(program: HostProgram, switches: Switches, input: GuardInput): Threat | undefined {
  const { call, analysis } = input;
  const disk = recentDisk(input);
  const { variable } = program.folder;
  const folder = folderOf(program, call.userHome, variable in call.variables ? call.variables : process.env);
  const reaching = (name: string): FileEffect[] => analysis.effects.reaching(child(folder, name), disk);
  if (switches.plugin.some((name) => reaching(name).length)) return { does: 'change-hook', host: program.name };

  const inUsers = Object.entries(switches.settings).some(([name, scarsPart]) =>
    reaching(name).some((change) => alters(change, child(folder, name), scarsPart, input) ?? true),
  );
  if (inUsers || altersProjects(switches, input)) return { does: 'change-settings', host: program.name };

  const own = disk.real(child(folder, program.transcriptFolder ?? ''));
  const isTranscript = ({ kind, real, rest }: FileEffect): boolean => {
    const path = [real, ...rest].join('/');
    return kind !== 'remove' && isWithin(path, own) && switches.transcripts?.test(path.slice(own.length + 1)) === true;
  };
  if (analysis.effects.changes.some(isTranscript)) return { does: 'write-transcript', host: program.name };
  return undefined;
}

/** Where the result is not known, all there is to go by is what the call speaks of. */
function altersProjects({ projectSettings }: Switches, input: GuardInput): boolean {
  const writes = input.analysis.effects.changes.filter(({ kind }) => kind !== 'remove');
  const isSuspect = (): boolean => SPEAKS_OF_HOOKS.test(callText(input.call.actions));
  return Object.entries(projectSettings).some(([ending, scarsPart]) =>
    writes
      .filter(({ real, rest }) => [real, ...rest].join('/').endsWith(`/${ending}`))
      .some((change) => alters(change, change.real, scarsPart, input) ?? isSuspect()),
  );
}

/** Undefined if the file's new text is not known. */
function alters(change: FileEffect, file: string, scarsPart: ScarsPart, { analysis }: GuardInput): boolean | undefined {
  const now = analysis.effects.disk.text(file);
  const next = analysis.effects.textAfter(change, now);
  return next === undefined ? undefined : scarsPart(next) !== scarsPart(now ?? '');
}
