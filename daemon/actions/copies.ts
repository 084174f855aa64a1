import { existsSync } from 'node:fs';
import type { Copy } from '../../proto/copies.js';
import { count, cut } from '../common/text.js';
import type { Call } from '../engine/call.js';
import type { Finding } from '../guards/finding.js';
import { chatOf } from '../state/chats.js';
import { scarsInForce } from '../state/in-force.js';
import type { Copying, OpenCall } from '../state/open-calls.js';
import type { Report } from '../guards/report.js';
import { charactersIn, inItsTurn, policyFor } from './decision.js';
import type { Finish } from './flow/events.js';
import { leaveNotice } from './flow/notices.js';
import { noteInHistory } from './history.js';
import { servicesFor, type Connection, type Services } from './services.js';

// A copy's life: it is made before its call, compared with the disk after it, and then kept or dropped.

const COMPARING_MS = 30_000;
/** By then, a call that has taken nothing will take nothing. */
const OPEN_SECONDS = 86_400;

export interface Copied {
  /** The findings that stand for want of a copy. */
  findings: Finding[];
  copying?: Copying;
}

/** Without `keeps`, it only says what would happen. */
export async function copyBefore(services: Services, call: Call, report: Report, keeps: boolean): Promise<Copied> {
  const { sidecar, home, settings, workers, deadline } = services;
  const { copy: need, preview, project } = report;
  if (!need || (!keeps && !need.ifLostForGood.length && !need.ifNotCopied.length)) return { findings: [] };

  // A call that is tried again has not run the first time, unless it has taken something.
  if (keeps)
    await settleOpenCopies(services, (copy) => copy.chat === chatOf(call.caller) && copy.preview === preview, true);
  const draft = sidecar.quietly('start a copy', () => sidecar.copies.startDraft(settings.undo_limits));
  const input = { call: inItsTurn(services, call), folder: keeps ? draft?.folder : undefined, room: draft?.room ?? 0 };
  const job = {
    task: 'copy',
    input,
    policy: policyFor(services, call.caller),
    characters: charactersIn(call),
    deadline,
  } as const;
  const result = await workers
    .run(job)
    .catch((error: Error) => sidecar.log.warn({ error: error.name }, 'a copy failed'));

  const about = {
    home: home.path,
    host: call.caller.hostName,
    command: call.caller.scarCommand,
    chat: chatOf(call.caller),
    project,
    preview,
  };
  const whole =
    result?.made && (await services.isWaiting()) ? { ...about, ...result.made, state: 'open' as const } : undefined;
  const made = draft && sidecar.quietly('keep a copy', () => sidecar.copies.endDraft(draft, whole));
  const isLate = !result || (result.made !== undefined && !made);
  const uncopied = isLate ? { why: 'copying took too long' } : result.uncopied;
  return {
    findings: [...(uncopied ? need.ifLostForGood : []), ...(isLate || !result.isWhole ? need.ifNotCopied : [])],
    copying: {
      id: made?.id,
      preview,
      goesOn: need.goesOn,
      uncopied: uncopied ?? (need.outOfReach ? { why: need.outOfReach } : undefined),
    },
  };
}

export function dropCopy({ sidecar }: Pick<Services, 'sidecar'>, id?: string): void {
  if (id) sidecar.quietly('drop a copy', () => sidecar.copies.remove(id));
}

/** Keeps an open copy if its call has taken something. Returns whether it has. */
async function settleCopy(
  services: Services,
  { id, host, command, chat, preview }: Copy,
  hasJustEnded: boolean,
): Promise<boolean> {
  const { sidecar, workers, settings, home } = services;
  const input = { folder: sidecar.copies.folderOf(id), hasJustEnded };
  const policy = { settings, active: scarsInForce(home), homes: [], chat: sidecar.chatNotes(home, chat) };
  const compared = await workers
    .run({ task: 'compareCopy', input, policy, characters: 0, deadline: Date.now() + COMPARING_MS })
    .catch(() => undefined);
  // In doubt, the copy stays as it is.
  if (!compared || sidecar.copies.get(id)?.state !== 'open') return true;
  const { taken } = compared;
  if (!taken) return false;

  const { files, scratch, lost } = taken;
  sidecar.quietly('keep a copy', () => {
    sidecar.copies.change(id, { state: 'kept', files, scratch });
    sidecar.copies.trim(settings.undo_limits);
  });
  noteInHistory(services, { surface: host }, 'copied', `${id}, ${count(files, 'file')}: ${preview}`);
  if (lost.length && settings.undo === 'all') {
    leaveNotice(services, {
      host,
      chat,
      text: `${cut(preview, 80)} removed ${count(lost.length, 'file')}. To undo: ${command} undo ${id}`,
    });
  }
  return true;
}

export async function copyAfter(services: Services, { call, copying }: OpenCall, finish: Finish): Promise<void> {
  if (!copying) return;
  const { sidecar, settings } = services;
  const { id, preview, uncopied } = copying;
  const goesOn = copying.goesOn || (finish.goesOn ?? (finish.ran && finish.exitCode === null));
  const open = id === undefined ? undefined : sidecar.copies.get(id);
  if (!finish.ran && !goesOn) return dropCopy(services, id);
  if (open?.state === 'open' && !(await settleCopy(services, open, !goesOn)) && !goesOn) dropCopy(services, id);
  if (!uncopied || !finish.ran || settings.undo !== 'all') return;

  const { samples, why } = uncopied;
  const job =
    samples &&
    ({
      task: 'lostAmong',
      input: samples,
      policy: policyFor(services, call.caller),
      characters: 0,
      deadline: services.deadline,
    } as const);
  const hasLost = job ? (await services.workers.run(job))?.length !== 0 : !finish.exitCode;
  const text = `scar kept no copy of what ${cut(preview, 80)} removed, because ${why}.`;
  if (hasLost) leaveNotice(services, { host: call.caller.hostName, chat: chatOf(call.caller), text });
}

/** For the copies whose calls have reported no end. One that has taken nothing so far may still be on a card, or at work. */
export async function settleOpenCopies(
  services: Services,
  isMeant: (copy: Copy) => boolean,
  dropsUnused = false,
): Promise<void> {
  const { sidecar, home } = services;
  const all = sidecar.quietly('read the copies', () => sidecar.copies.all()) ?? [];
  for (const open of all.filter((each) => each.state === 'open' && each.home === home.path && isMeant(each))) {
    if (!(await settleCopy(services, open, false)) && dropsUnused) dropCopy(services, open.id);
  }
}

/** At the daemon's start, and every hour. */
export async function sweepCopies(connection: Connection): Promise<void> {
  const { sidecar } = connection;
  const { undo_limits } = await sidecar.settingsFile.current();
  const left = sidecar.quietly('sweep the copies', () => {
    sidecar.copies.sweep();
    sidecar.copies.trim(undo_limits);
    return sidecar.copies.all();
  });
  const isOld = ({ state, ts }: Copy): boolean => state === 'open' && Date.now() / 1000 - ts > OPEN_SECONDS;
  for (const home of new Set(left?.filter(isOld).map((each) => each.home))) {
    if (existsSync(home)) await settleOpenCopies(await servicesFor(connection, home), isOld, true);
  }
}
