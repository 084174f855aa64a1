import { onceEach } from '../../common/memo.js';
import { distinctBy } from '../../common/lists.js';
import { Recent } from '../../common/recent.js';
import { finderOf } from '../../common/secrets/hidden.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { maskOutput } from '../../engine/hidden/mask.js';
import type { Decision } from '../../guards/decide.js';
import { isScarFinding } from '../../guards/finding.js';
import type { FileLines, HiddenValues } from '../../guards/hidden/values.js';
import type { Report } from '../../guards/report.js';
import { chatOf } from '../../state/chats.js';
import type { Home } from '../../state/home.js';
import { identityOf } from '../../state/scars/receipt.js';
import { newCall } from '../calls.js';
import { charactersIn, policyFor } from '../decision.js';
import type { CallOutput, Reply } from '../flow/events.js';
import { leaveNotice, tellOwner } from '../flow/notices.js';
import { pauseEnd } from '../pauses.js';
import type { Services } from '../services.js';
import { leakNotice, unmaskedReadMessage } from './wording.js';

// Keeps the values of hidden files out of what a call gives the model.

/** What is known of a call that has been let through, until its output comes. */
interface Awaited {
  call: Call;
  /** The hidden files as they were before the call, since it may print a file and then change it. */
  files: HiddenValues[];
  /** The scars that the person has lifted for this call, by a pass or a Yes. */
  lifted: string[];
}

const MAX_AWAITED = 64;

/** By the call's id. Null for a call where no rule hides anything. */
const awaitedIn = onceEach<Home, Recent<string, Awaited | null>>(() => new Recent(MAX_AWAITED));

/** Undefined where no rule hides anything. A look that takes too long gives no values. */
async function lookAt(services: Services, call: Call): Promise<HiddenValues[] | undefined> {
  const { workers, deadline, settings } = services;
  if (settings.reach === 'classic') return undefined;
  const policy = policyFor(services, call.caller);
  const look = await workers.run({ task: 'hidden', input: call, policy, characters: charactersIn(call), deadline });
  return withRedactorTold(look ? look.files : []);
}

function withRedactorTold(files: HiddenValues[] | undefined): HiddenValues[] | undefined {
  if (files?.length) finderOf(files);
  return files;
}

/** The files that are hidden where the caller is. From now on no preview shows their values. */
export function hiddenAt(services: Services, caller: Caller): Promise<HiddenValues[] | undefined> {
  return lookAt(services, newCall(services.home, caller, {}, { tool: '', actions: [] }));
}

/** The guards have looked already, unless the call does nothing that they know. */
export async function hiddenFor(services: Services, call: Call, report: Report): Promise<HiddenValues[] | undefined> {
  if (report.unchecked?.why.reason === 'late') return [];
  return call.actions.length ? withRedactorTold(report.hidden) : lookAt(services, call);
}

/**
 * Returns whether the host should send the call's output. The output of a script's own tool call never reaches the
 * model.
 */
export function awaitOutput({ home }: Services, call: Call, decision: Decision, files?: HiddenValues[]): boolean {
  const scars = [...decision.findings, ...decision.lifted].filter(isScarFinding).map(({ scar }) => identityOf(scar));
  awaitedIn(home).set(call.callId, files ? { call, files, lifted: scars } : null);
  return files !== undefined && !call.nested;
}

/** A read whose output no hook will see is blocked if it would show a value, as from a copy or a saved output. */
export async function blockUnmaskedRead(services: Services, call: Call, lines: FileLines): Promise<Reply | undefined> {
  const { home, workers, deadline } = services;
  const { caller } = call;
  const awaited = awaitedIn(home).take(call.callId);
  const files = awaited?.files.filter(({ scar }) => !awaited.lifted.includes(scar));
  if (!files?.length || pauseEnd(home, caller) !== undefined) return undefined;
  const policy = policyFor(services, caller);
  const look = await workers.run({ task: 'valueInLines', input: { lines, files }, policy, characters: 0, deadline });
  if (look && !look.found) return undefined;
  return { verdict: 'block', message: unmaskedReadMessage(lines.path, look?.found) };
}

async function filesToMask(services: Services, caller: Caller, callId: string): Promise<HiddenValues[]> {
  const awaited = awaitedIn(services.home).take(callId);
  if (awaited === null || pauseEnd(services.home, caller) !== undefined) return [];
  const now = await (awaited ? lookAt(services, awaited.call) : hiddenAt(services, caller));
  const files = [...(now ?? []), ...(awaited?.files ?? [])].filter(({ scar }) => !awaited?.lifted.includes(scar));
  return distinctBy(files, ({ digest }) => digest);
}

/** Undefined if the output is to be passed on as it is. */
export async function maskedOutput(services: Services, caller: Caller, output: CallOutput): Promise<unknown> {
  const files = await filesToMask(services, caller, output.callId);
  if (!files.length) return undefined;
  const { output: masked, names } = maskOutput(output.value, finderOf(files));
  if (!names.length) return undefined;
  if (output.canBeReplaced && !output.isHostTooOld?.()) return masked;

  const text = leakNotice(names, caller, output.canBeReplaced ? 'old host' : 'failed call');
  if (caller.unattended) tellOwner(services, caller.hostName, text);
  else leaveNotice(services, { host: caller.hostName, chat: chatOf(caller), text });
  return output.canBeReplaced ? masked : undefined;
}
