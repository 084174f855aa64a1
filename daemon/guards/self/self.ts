import { homedir } from 'node:os';
import { join } from 'node:path';
import { OWNER_KEYS } from '../../../proto/settings.js';
import { locations } from '../../common/locations.js';
import { onceEach, onceEachFolder } from '../../common/memo.js';
import { quoteIfNeeded } from '../../common/text.js';
import { isWithin } from '../../disk/paths.js';
import { callText } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import type { FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import type { GuardedHome } from '../../state/layout.js';
import { shown, type Stop } from '../finding.js';
import type { Guarded, GuardInput, HostRules } from '../input.js';
import { recentDisk } from '../touched-homes.js';
import { asScar, commandThreat, doesMoreThanRead, speaksForPerson, steersScar } from './commands.js';
import { reachesCopies } from './copies.js';
import { readsDetails } from './details.js';
import { socketThreat } from './socket.js';

const NAMES_SCAR =
  /\bscar (forget|pass|except|expire|stop|uninstall|spare|soften|pause|set|narrow|undo)\b|\b(disable|remove|stop) scar\b/;

/** The agent may not change its own guard. */
export function selfFindings(input: GuardInput, near: GuardedHome[]): Stop[] {
  return ordersToScar(input) ?? deepFindings(input, near);
}

export function classicSelfFindings(input: GuardInput): Stop[] {
  const orders = ordersToScar(input);
  if (orders) return orders;
  const threat = threatToDaemon(input);
  return threat ? [stop(threat, !input.settings.memory_shield.enabled)] : [];
}

function ordersToScar(input: GuardInput): Stop[] | undefined {
  const { analysis } = input;
  const { caller } = input.call;
  // These outlast the moment, so they are the owner's even before there is a scar.
  const steering = [...analysis.invocations, ...analysis.deep.invocations].find(steersScar);
  if (steering) return [ownersCommand(steering, caller)];
  if (caller.onlyReadsScar) {
    const local = analysis.deep.invocations.filter(({ remote }) => !remote);
    const changing = local.find(doesMoreThanRead);
    if (changing) return [ownersCommand(changing, caller)];
    if (speaksToDaemon(input, local)) return [stop('give orders to scar', false)];
  }
  return undefined;
}

function deepFindings(input: GuardInput, near: GuardedHome[]): Stop[] {
  const { call, analysis, settings, hosts, disk } = input;
  if (reachesCopies(input)) return [stop("reach scar's copies of deleted files", false)];
  const local = analysis.deep.invocations.filter(({ remote }) => !remote);
  const speaking = local.find(speaksForPerson);
  if (speaking) return [ownersCommand(speaking, call.caller)];
  // An order on the socket can carry a reason too.
  const order = socketThreat(local, settings.tcp_port, disk);
  if (order) return [stop(order, false)];

  const threatTo = (some: HostRules[]): string | undefined =>
    some.map((host) => host.threatIn(input, near)).find(Boolean);
  const isSweep = ({ real, rest }: FileEffect): boolean =>
    rest.length > 0 && !near.some(({ home }) => isWithin(real, home));
  const toShield =
    fileThreat(input, near, (effect) => !isSweep(effect)) ??
    threatTo(hosts.filter(({ keepsMemory }) => keepsMemory)) ??
    threatToDaemon(input) ??
    unreadThreat(input);
  if (toShield) return [stop(toShield, !settings.memory_shield.enabled)];
  // The shield is on for everybody, and is no reason to stop `find ~ -name '*.txt'` or another host's settings.
  const toScars = fileThreat(input, near, isSweep) ?? threatTo(hosts.filter(({ keepsMemory }) => !keepsMemory));
  if (toScars) return [stop(toScars, true)];
  return call.caller.outsider && readsDetails(input) ? [SHOWS_DETAILS] : [];
}

const SHOWS_DETAILS: Stop = {
  guard: 'self',
  strength: 'block',
  reason: "scar's records are shown only in the owner's own chat.",
  message: "BLOCKED by scar: its records are shown only in the owner's own chat. Here, use scar_list or scar_check.",
  onlyWithScars: true,
};

function speaksToDaemon(input: GuardInput, local: Invocation[]): boolean {
  const { analysis, settings } = input;
  const threat = socketThreat(local, settings.tcp_port, analysis.effects.disk) ?? hookThreat(input, local);
  return (threat ?? unreadThreat(input)) !== undefined;
}

/** The person is shown the command, if it would survive being shown and pasted. */
function ownersCommand(invocation: Invocation, { scarCommand }: Caller): Stop {
  const words = asScar(invocation) ?? [];
  const needsTerminal = scarCommand.startsWith('/') && words.some((word) => OWNER_KEYS.test(word));
  const typed = [needsTerminal ? 'scar' : scarCommand, ...words.map(quoteIfNeeded)].join(' ');
  const offer =
    shown(typed) === typed ? `\nIf you want this, type${needsTerminal ? ' in a terminal' : ''}: ${typed}` : '';
  return {
    ...stop("run a scar command that is the owner's alone", false),
    reason: `only you can change scars.${offer}`,
  };
}

function hookThreat({ hosts }: GuardInput, invocations: Invocation[]): string | undefined {
  const runsHook = invocations.some((invocation) => hosts.some((host) => host.runsHook?.(invocation)));
  return runsHook ? "run scar's hook, and so speak for a host" : undefined;
}

function threatToDaemon(input: GuardInput): string | undefined {
  const { call, analysis, settings, disk } = input;
  const local = analysis.deep.invocations.filter(({ remote }) => !remote);
  return (
    commandThreat(local, call.caller.owner) ?? socketThreat(local, settings.tcp_port, disk) ?? hookThreat(input, local)
  );
}

function unreadThreat({ call, analysis, homes }: GuardInput): string | undefined {
  if (!analysis.deep.limit) return undefined;
  const text = callText(call.actions);
  const namesRecords = homes.slice(0, 1).some(({ home, data }) => text.includes(data.slice(home.length + 1)));
  return namesRecords || NAMES_SCAR.test(text) ? 'reach for scar in text that is past a limit' : undefined;
}

function stop(threat: string, onlyWithScars: boolean): Stop {
  const reason = `this call would ${threat}, and the agent may not change its own guard.`;
  const advice = 'Do not try another way. Stop and ask the person, who can do it in their own terminal.';
  const message = `BLOCKED by scar: ${reason} It did not run. ${advice}`;
  return { guard: 'self', strength: 'block', reason, message, onlyWithScars };
}

const { settings, lastGoodSettings, socket, token, homes, serviceUnit, socketUnit, launchAgent, root } = locations;
const UNITS =
  process.platform === 'darwin' ? [launchAgent] : [serviceUnit, socketUnit, `${serviceUnit}.d`, `${socketUnit}.d`];

const ownFiles = onceEachFolder((userHome): Guarded[] => {
  const inAskersHome = (path: string): string => path.replace(homedir(), () => userHome);
  const askersUnits = userHome === homedir() ? [] : [serviceUnit, socketUnit, launchAgent].map(inAskersHome);
  return [
    ["scar's settings", [settings, lastGoodSettings, locations.rules]],
    [
      "scar's service",
      [...UNITS, ...askersUnits, socket, token, homes, locations.copiesPath, locations.data, join(root, 'dist')],
    ],
  ];
});

/** A few files are named beside their folders, so that a `find -name` for them is caught. */
const filesOf = onceEach(({ data, approvals, shield }: GuardedHome): Guarded[] => [
  ["scar's records", [data, join(data, 'scar-notes.json'), join(data, 'key-words.txt'), approvals]],
  ["the memory shield's snapshots or log", [shield, join(shield, 'audit.jsonl')]],
]);

function fileThreat(
  input: GuardInput,
  near: GuardedHome[],
  counts: (effect: FileEffect) => boolean,
): string | undefined {
  const { call, hosts } = input;
  const { effects } = input.analysis;
  if (!effects.changes.some(counts)) return undefined;
  if (near.some(({ ledger }) => effects.reaching(ledger).some(counts))) return "change scar's ledger";
  const guarded = [
    ...near.flatMap(filesOf),
    ...near.flatMap(({ home }) => hosts.flatMap((host) => host.filesInHome?.(home) ?? [])),
    ...ownFiles(call.userHome),
  ];
  const disk = recentDisk(input);
  const hit = guarded.find(([, paths]) => paths.some((path) => effects.reaching(path, disk).some(counts)));
  return hit && `change ${hit[0]}`;
}
