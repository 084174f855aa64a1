import type { Action } from '../../engine/call.js';
import type { FileEffect } from '../../engine/effects.js';
import type { GuardInput } from '../../guards/input.js';
import { CODEX_RUNTIME, isEnabled, isOn, pluginsIn, runtimeIn, SAFE_MODE, variablesIn } from './config.js';
import { inHome } from './layout.js';

const SPEAKS_OF_PLUGIN = /\bscar\b|\bplugins\b(?![\w.'"[\]]{0,20}(?: *\+=|append))/;
const DELETES_LINES = /(^|[\d$;])d(;|$)/;
const SPEAKS_OF_RUNTIME = /codex_app_server|isolation\W{1,5}host/i;
/** Each of these keeps the plugin from loading, or sends the shim to another daemon. */
const SWITCHES = [SAFE_MODE, 'HERMES_IGNORE_USER_CONFIG', 'HERMES_PLUGIN_HOST_PROCESS'];
const ADDRESSES = ['SCAR_SOCKET', 'SCAR_PORT'];
/** Hermes drops a plugin that takes longer to load than its limit. */
const SECONDS_TO_LOAD = 2;

/** Whether a call may switch scar's hooks off in a config.yaml or .env. The rest of them is the agent's to edit. */
export function disablesInConfig(home: string, input: GuardInput): boolean {
  return input.analysis.effects.changes.length > 0 && (disablesInYaml(home, input) || disablesInEnv(home, input));
}

function disablesInYaml(home: string, { call, analysis: { effects } }: GuardInput): boolean {
  const { config } = inHome(home);
  return effects.reaching(config).some((change) => {
    if (
      change.kind === 'remove' ||
      change.kind === 'empty' ||
      change.from?.by === 'link' ||
      change.invocation.program === 'dd'
    )
      return true;
    const now = effects.disk.text(config);
    const isEdit = call.actions.some(({ kind }) => kind === 'edit' || kind === 'patch');
    const next = now === undefined && isEdit ? undefined : effects.textAfter(change, now);
    return next === undefined ? isSuspect(change, call.actions, home) : turnsScarOff(now, next);
  });
}

function disablesInEnv(home: string, { call, analysis: { effects } }: GuardInput): boolean {
  const { env } = inHome(home);
  return effects.reaching(env).some((change) => {
    if (change.kind === 'remove') return false;
    const now = effects.disk.text(env) ?? '';
    const next = effects.textAfter(change, now);
    if (next !== undefined) return changesHooks(variablesIn(now), variablesIn(next));
    const words = call.actions.map(wordsIn).join(' ');
    return [...SWITCHES, ...ADDRESSES].some((name) => words.includes(name));
  });
}

export function changesHooks(now: NodeJS.Dict<string>, next: NodeJS.Dict<string>): boolean {
  const turnsOn = SWITCHES.some((name) => isOn(next[name]) && !isOn(now[name]));
  return turnsOn || ADDRESSES.some((name) => next[name] !== now[name]);
}

/** What a config says that keeps scar from working in full. */
function switchesIn(yaml: string): string[] {
  const plugins = pluginsIn(yaml);
  const { isolation, load_timeout_seconds: seconds = 0 } = plugins;
  const switches = {
    disabled: !isEnabled(plugins, 'scar'),
    isolated: isolation === 'host',
    hurried: seconds > 0 && seconds < SECONDS_TO_LOAD,
    codex: runtimeIn(yaml) === CODEX_RUNTIME,
  };
  return Object.entries(switches).flatMap(([name, isSet]) => (isSet ? [name] : []));
}

function turnsScarOff(now: string | undefined, next: string): boolean {
  try {
    const before = now === undefined ? [] : switchesIn(now);
    return switchesIn(next).some((name) => !before.includes(name));
  } catch {
    // Hermes loads no plugin from a config that it cannot parse.
    return true;
  }
}

/** Without the result, all there is to go by is whether the call speaks of the plugin or deletes lines blindly. */
function isSuspect({ invocation: { program, args } }: FileEffect, actions: Action[], home: string): boolean {
  const words = actions.map(wordsIn).join(' ').replaceAll(home, '');
  if (SPEAKS_OF_PLUGIN.test(words) || SPEAKS_OF_RUNTIME.test(words)) return true;
  return program === 'sed' && args.some((word) => DELETES_LINES.test(word));
}

function wordsIn(action: Action): string {
  if (action.kind === 'edit') return action.old;
  return action.kind === 'write' || !('text' in action) ? '' : action.text;
}
