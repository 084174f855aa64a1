import type { ChatChanges } from '../../../proto/notes.js';
import { onceEach } from '../../common/memo.js';
import { isKnown } from '../../common/unknown.js';
import { isWithin } from '../../disk/disk.js';
import { PathIndex } from '../../disk/path-index.js';
import { callText } from '../../engine/call.js';
import type { FileEffect } from '../../engine/effects.js';
import { isDisposable } from '../../scratch/ownership.js';
import type { ActiveScars, NotedScar } from '../../state/home.js';
import { identityOf } from '../../state/scars/receipt.js';
import { isInException } from '../exceptions.js';
import { causeFrom, type ScarFinding } from '../finding.js';
import type { GuardInput } from '../input.js';
import { exceptionsOf } from '../scars.js';
import { damageTo } from './damage.js';
import { lossesOf, placesAllowance } from './losses.js';

// A scar also guards the place that its denied command would have deleted, against any other verb.

interface Place {
  path: string;
  scar: NotedScar;
  /** It is guarded for this chat only, because the scar blocked a call that would have deleted it. */
  forChat: boolean;
}

export interface PlaceReport {
  findings: ScarFinding[];
  /** What the call would take from places that it leaves standing. */
  lost: ChatChanges['lost'];
}

const lastingIn = onceEach(({ scars }: ActiveScars): Place[] =>
  scars.flatMap((scar) => (scar.note.places ?? []).map((path) => ({ path, scar, forChat: false }))),
);

function placesIn({ active, chat }: GuardInput): Place[] {
  const rows = Object.values(chat.places);
  const byIdentity = new Map(rows.length ? active.scars.map((scar) => [identityOf(scar), scar]) : []);
  const forChat = rows.flatMap(({ path, scar: identity }) => {
    const scar = byIdentity.get(identity);
    return scar ? [{ path, scar, forChat: true }] : [];
  });
  return [...lastingIn(active), ...forChat];
}

/** The losses that come near each place. */
function threatened(places: Place[], losses: FileEffect[], input: GuardInput): Map<Place, FileEffect[]> {
  const near = new Map<Place, FileEffect[]>();
  if (!losses.length) return near;
  const index = new PathIndex<FileEffect>();
  for (const loss of losses) index.add(loss.real, loss);
  for (const place of places) {
    const standing = index.near(place.path).filter((loss) => !isExceptedLoss(loss, place, input));
    if (standing.length) near.set(place, standing);
  }
  return near;
}

function isExceptedLoss(loss: FileEffect, { path, scar }: Place, input: GuardInput): boolean {
  const exceptions = exceptionsOf(scar, input);
  if (isInException({ real: path, rest: [] }, exceptions, input)) return true;
  const isCertain = !loss.invocation.doubtful && loss.rest.every(isKnown);
  return isCertain && isWithin(loss.real, path) && isInException(loss, exceptions, input);
}

export function guardPlaces(input: GuardInput): PlaceReport {
  const { call } = input;
  const places = input.analysis.effects.changes.length && input.settings.reach === 'deep' ? placesIn(input) : [];
  if (!places.length) return { findings: [], lost: {} };
  const allowance = placesAllowance();
  const findings = new Map<NotedScar, ScarFinding>();
  const lost = {};
  for (const [{ path, scar, forChat }, losses] of threatened(places, lossesOf(input), input)) {
    // What was blocked once may have been passed since, and made again by the agent.
    if (forChat && scar.note.spare && isDisposable(path, input)) continue;
    const { fatal, rows } = damageTo(path, losses, input, allowance);
    Object.assign(lost, rows);
    if (!fatal) continue;
    const earlier = findings.get(scar);
    findings.set(scar, {
      guard: 'place',
      strength: scar.note.soft ? 'ask' : 'block',
      scar,
      cause: earlier?.cause ?? causeFrom(fatal.invocation, callText(call.actions), path),
      isSparable: earlier?.isSparable !== false && forChat && isDisposable(path, input),
      exceptions: [...(earlier?.exceptions ?? []), path],
    });
  }
  return { findings: [...findings.values()], lost };
}
