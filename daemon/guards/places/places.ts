import type { ChatChanges } from '../../../proto/notes.js';
import { onceEach } from '../../common/memo.js';
import { isWithin } from '../../engine/paths/disk.js';
import type { Loss } from '../../engine/paths/losses.js';
import { PathIndex } from '../../engine/paths/path-index.js';
import { callText } from '../../engine/call.js';
import { isKnown } from '../../engine/unknown.js';
import type { NotedScar, ActiveScars } from '../../state/home.js';
import { identityOf } from '../../state/scars/receipt.js';
import { isInException } from '../exceptions.js';
import { askIfSeen, causeFrom, type ScarFinding } from '../finding.js';
import type { GuardInput } from '../input.js';
import { exceptionsOf } from '../scars.js';
import { isDisposable } from '../sparing/disposable.js';
import { Lister } from './files.js';
import { lossesOf } from './losses.js';
import { tollOn } from './toll.js';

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
  /** Why not all that it would take could be worked out, worded to follow "the call". */
  limit?: string;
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
function threatened(places: Place[], losses: Loss[], input: GuardInput): Map<Place, Loss[]> {
  const near = new Map<Place, Loss[]>();
  if (!losses.length) return near;
  const index = new PathIndex<Loss>();
  for (const loss of losses) index.add(loss.real, loss);
  for (const place of places) {
    const standing = index.near(place.path).filter((loss) => !isExceptedLoss(loss, place, input));
    if (standing.length) near.set(place, standing);
  }
  return near;
}

function isExceptedLoss(loss: Loss, { path, scar }: Place, input: GuardInput): boolean {
  const exceptions = exceptionsOf(scar, input);
  if (isInException({ real: path, rest: [] }, exceptions, input)) return true;
  const isCertain = !loss.invocation.doubtful && loss.rest.every(isKnown);
  return isCertain && isWithin(loss.real, path) && isInException(loss, exceptions, input);
}

export function judgePlaces(input: GuardInput): PlaceReport {
  const { call, disk } = input;
  const places = input.analysis.changes.all.length && input.settings.reach === 'deep' ? placesIn(input) : [];
  if (!places.length) return { findings: [], lost: {} };
  const { losses: allLosses, limit } = lossesOf(input);
  const lister = new Lister(disk);
  const findings = new Map<NotedScar, ScarFinding>();
  const lost = {};
  for (const [{ path, scar, forChat }, losses] of threatened(places, allLosses, input)) {
    // What was blocked once may have been passed since, and made again by the agent.
    if (forChat && scar.note.spare && isDisposable(path, input)) continue;
    const { fatal, rows } = tollOn(path, losses, input, lister);
    Object.assign(lost, rows);
    if (!fatal) continue;
    const earlier = findings.get(scar);
    findings.set(scar, {
      guard: 'place',
      strength: scar.note.soft ? askIfSeen(call.caller) : 'block',
      scar,
      cause: earlier?.cause ?? causeFrom(fatal.invocation, callText(call.actions), path),
      isSparable: earlier?.isSparable !== false && forChat && isDisposable(path, input),
      exceptions: [...(earlier?.exceptions ?? []), path],
    });
  }
  return { findings: [...findings.values()], lost, limit };
}
