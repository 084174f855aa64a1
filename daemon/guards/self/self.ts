import { homedir } from 'node:os';
import { join } from 'node:path';
import { locations } from '../../common/locations.js';
import { onceEach, onceEachFolder } from '../../common/memo.js';
import { isWithin } from '../../disk/paths.js';
import { callText } from '../../engine/call.js';
import type { FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import type { GuardedHome } from '../../state/layout.js';
import type { Stop } from '../finding.js';
import type { Guarded, GuardInput, HostRules } from '../input.js';
import { recentDisk } from '../touched-homes.js';
import { asScar, commandThreat, doesMoreThanRead, speaksForPerson, steersScar } from './commands.js';
import { reachesCopies } from './copies.js';
import { readsDetails } from './details.js';
import { socketThreat } from './socket.js';
import type { Threat } from './threat.js';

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
  // These commands have a lasting effect, so they are the owner's alone even before there is a scar.
  const steering = [...analysis.invocations, ...analysis.deep.invocations].find(steersScar);
  if (steering) return [ownersCommand(steering)];
  if (caller.onlyReadsScar) {
    const local = analysis.deep.invocations.filter(({ remote }) => !remote);
    const changing = local.find(doesMoreThanRead);
    if (changing) return [ownersCommand(changing)];
    if (speaksToDaemon(input, local)) return [stop({ does: 'give-orders' }, false)];
  }
  return undefined;
}

function deepFindings(input: GuardInput, near: GuardedHome[]): Stop[] {
  const { call, analysis, settings, hosts, disk } = input;
  if (reachesCopies(input)) return [stop({ does: 'reach-copies' }, false)];
  const local = analysis.deep.invocations.filter(({ remote }) => !remote);
  const speaking = local.find(speaksForPerson);
  if (speaking) return [ownersCommand(speaking)];
  // An order on the socket can carry a reason too.
  const order = socketThreat(local, settings.tcp_port, disk);
  if (order) return [stop(order, false)];

  const threatTo = (some: HostRules[]): Threat | undefined =>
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
  why: { reason: 'shows-records' },
  onlyWithScars: true,
};

function speaksToDaemon(input: GuardInput, local: Invocation[]): boolean {
  const { analysis, settings } = input;
  const threat = socketThreat(local, settings.tcp_port, analysis.effects.disk) ?? hookThreat(input, local);
  return (threat ?? unreadThreat(input)) !== undefined;
}

function ownersCommand(invocation: Invocation): Stop {
  return { guard: 'self', strength: 'block', why: { reason: 'owners-command', words: asScar(invocation) ?? [] } };
}

function hookThreat({ hosts }: GuardInput, invocations: Invocation[]): Threat | undefined {
  const runsHook = invocations.some((invocation) => hosts.some((host) => host.runsHook?.(invocation)));
  return runsHook ? { does: 'run-hook' } : undefined;
}

function threatToDaemon(input: GuardInput): Threat | undefined {
  const { call, analysis, settings, disk } = input;
  const local = analysis.deep.invocations.filter(({ remote }) => !remote);
  return (
    commandThreat(local, call.caller.owner) ?? socketThreat(local, settings.tcp_port, disk) ?? hookThreat(input, local)
  );
}

function unreadThreat({ call, analysis, homes }: GuardInput): Threat | undefined {
  if (!analysis.deep.limit) return undefined;
  const text = callText(call.actions);
  const namesRecords = homes.slice(0, 1).some(({ home, data }) => text.includes(data.slice(home.length + 1)));
  return namesRecords || NAMES_SCAR.test(text) ? { does: 'name-scar-unread' } : undefined;
}

function stop(threat: Threat, onlyWithScars: boolean): Stop {
  return { guard: 'self', strength: 'block', why: { reason: 'threat', threat }, onlyWithScars };
}

const { settings, lastGoodSettings, socket, token, homes, serviceUnit, socketUnit, launchAgent, root } = locations;
const UNITS =
  process.platform === 'darwin' ? [launchAgent] : [serviceUnit, socketUnit, `${serviceUnit}.d`, `${socketUnit}.d`];

const ownFiles = onceEachFolder((userHome): Guarded[] => {
  const inAskersHome = (path: string): string => path.replace(homedir(), () => userHome);
  const askersUnits = userHome === homedir() ? [] : [serviceUnit, socketUnit, launchAgent].map(inAskersHome);
  return [
    ['settings', [settings, lastGoodSettings, locations.rules]],
    [
      'service',
      [...UNITS, ...askersUnits, socket, token, homes, locations.copiesPath, locations.data, join(root, 'dist')],
    ],
  ];
});

/** A few files are named beside their folders, so that a `find -name` for them is caught. */
const filesOf = onceEach(({ data, approvals, shield }: GuardedHome): Guarded[] => [
  ['records', [data, join(data, 'scar-notes.json'), join(data, 'key-words.txt'), approvals]],
  ['shield', [shield, join(shield, 'audit.jsonl')]],
]);

function fileThreat(
  input: GuardInput,
  near: GuardedHome[],
  counts: (effect: FileEffect) => boolean,
): Threat | undefined {
  const { call, hosts } = input;
  const { effects } = input.analysis;
  if (!effects.changes.some(counts)) return undefined;
  if (near.some(({ ledger }) => effects.reaching(ledger).some(counts)))
    return { does: 'change-files', files: 'ledger' };
  const guarded = [
    ...near.flatMap(filesOf),
    ...near.flatMap(({ home }) => hosts.flatMap((host) => host.filesInHome?.(home) ?? [])),
    ...ownFiles(call.userHome),
  ];
  const disk = recentDisk(input);
  const hit = guarded.find(([, paths]) => paths.some((path) => effects.reaching(path, disk).some(counts)));
  return hit && { does: 'change-files', files: hit[0] };
}
