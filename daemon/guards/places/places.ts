import { basename, dirname } from 'node:path/posix';
import type { ChatChanges } from '../../../proto/notes.js';
import { onceEach } from '../../common/memo.js';
import { isKnown } from '../../common/unknown.js';
import { isWithin, pathIn } from '../../disk/paths.js';
import { PathIndex } from '../../disk/path-index.js';
import { isWrite, type FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import { discardsFiles } from '../../engine/shapes/match.js';
import { isDisposable } from '../../scratch/ownership.js';
import type { ActiveScars } from '../../state/in-force.js';
import { identityOf } from '../../state/scars/receipt.js';
import { isNarrowed, pathPlace, pathsAmong, spares, type Scar } from '../../state/scars/scar.js';
import { meetsConditions } from '../conditions.js';
import { isInException } from '../exceptions.js';
import type { ScarFinding } from '../finding.js';
import type { GuardInput } from '../input.js';
import { stopping } from '../pass-key.js';
import { exceptionsOf, offerable } from '../scars.js';
import { damageTo, wouldPick } from './damage.js';
import { chatPlaceKey } from './deletion-targets.js';
import { lossesOf, placesAllowance } from './losses.js';

// A scar also guards the place that its denied command would have deleted, against any other verb.

interface GuardedPath {
  path: string;
  scar: Scar;
  /** The place is guarded for this chat only, because the scar blocked a call that would have deleted it. */
  forChat: boolean;
  /** The key of that call's pass. */
  block?: string;
}

export interface PlaceReport {
  findings: ScarFinding[];
  /** What the call would take from places without destroying them. */
  lost: NonNullable<ChatChanges['lost']>;
  /** The new names of the chat's places that it would rename. */
  places: NonNullable<ChatChanges['places']>;
}

const lastingIn = onceEach(({ scars }: ActiveScars): GuardedPath[] =>
  scars.flatMap((scar) => pathsAmong(scar.places).map((path) => ({ path, scar, forChat: false }))),
);

function placesIn({ active, chat }: GuardInput): GuardedPath[] {
  const rows = Object.values(chat.places);
  const byIdentity = new Map(rows.length ? active.scars.map((scar) => [identityOf(scar), scar]) : []);
  const forChat = rows.flatMap(({ path, scar: identity, block }) => {
    const scar = byIdentity.get(identity);
    return scar && !isNarrowed(scar) ? [{ path, scar, forChat: true, block }] : [];
  });
  return [...lastingIn(active), ...forChat];
}

/** For each place, the losses at it, inside it or above it. */
function threatened(places: GuardedPath[], losses: FileEffect[], input: GuardInput): Map<GuardedPath, FileEffect[]> {
  const near = new Map<GuardedPath, FileEffect[]>();
  if (!losses.length) return near;
  const index = new PathIndex<FileEffect>();
  for (const loss of losses) index.add(loss.real, loss);
  for (const place of places) {
    const standing = index
      .near(place.path)
      .filter((loss) => isLossTo(place, loss, input) && !isExceptedLoss(loss, place, input));
    if (standing.length) near.set(place, standing);
  }
  return near;
}

/** Discarding a file's changes is a loss only if that is what the scar was made for. */
function isLossTo({ scar, path }: GuardedPath, { kind, invocation }: FileEffect, input: GuardInput): boolean {
  return (kind !== 'discard' || discardsFiles(scar.match)) && meetsConditions(scar, invocation, input, path);
}

/** `git stash` discards too, but keeps what it takes, and so has no shape. */
function discardsIn({ analysis: { effects, shapes } }: GuardInput): FileEffect[] {
  return effects.all.filter(
    ({ kind, invocation }) => kind === 'discard' && shapes.some((shape) => shape.invocation === invocation),
  );
}

function isExceptedLoss(loss: FileEffect, { path, scar }: GuardedPath, input: GuardInput): boolean {
  const exceptions = exceptionsOf(scar, input);
  if (isInException({ real: path, rest: [] }, exceptions, input)) return true;
  const isCertain = !loss.invocation.doubtful && loss.rest.every(isKnown);
  return isCertain && isWithin(loss.real, path) && isInException(loss, exceptions, input);
}

export function guardPlaces(input: GuardInput): PlaceReport {
  const report: PlaceReport = { findings: [], lost: {}, places: {} };
  const places = placesIn(input);
  if (!places.length) return report;
  const inScripts = input.projectScripts()?.effects.losses ?? [];
  const allLosses = [...lossesOf(input), ...lossesOf(input, inScripts), ...replacementsIn(input), ...discardsIn(input)];
  const allowance = placesAllowance();
  for (const [place, near] of threatened(places, allLosses, input)) {
    const { path, scar, forChat } = place;
    // A place that a block guarded may have been deleted on a pass since, and made again by the agent.
    if (forChat && spares(scar) && isDisposable(path, input)) continue;
    const newName = forChat ? renamedTo(path, near, allLosses) : undefined;
    if (newName) {
      report.places[chatPlaceKey(scar, newName)] = { path: newName, scar: identityOf(scar), block: place.block };
      continue;
    }
    const { fatal, rows } = damageTo(path, near, input, allowance);
    Object.assign(report.lost, rows);
    if (!fatal) continue;
    report.findings.push({
      guard: 'place',
      strength: scar.action,
      scar,
      ...stopping(input, [fatal.invocation, ...near.map(({ invocation }) => invocation)], path),
      places: [pathPlace(path)],
      forChat,
      isSparable: forChat && isDisposable(path, input),
      exceptions: forChat ? offerable([path], scar) : undefined,
    });
  }
  return report;
}

/** Where a call leaves a place, if all that it does to it is a rename within its folder. */
function renamedTo(path: string, [move, ...others]: FileEffect[], allLosses: FileEffect[]): string | undefined {
  const [landing, ...further] = move?.real === path && !move.rest.length ? (move.landings ?? []) : [];
  const isRename = landing !== undefined && !further.length && !others.length && dirname(landing) === dirname(path);
  return isRename && !allLosses.some((loss) => loss.kind === 'remove' && wouldPick(loss, landing))
    ? landing
    : undefined;
}

/** The files that a copy or a move replaces with unrelated content. They count as lost, as emptied files do. */
function replacementsIn({ analysis: { effects, deep }, disk }: GuardInput): FileEffect[] {
  const isMadeFrom = ({ real, source, at }: FileEffect): boolean => {
    const namesIt = ({ args, cwd, inputFile = '', code }: Invocation): boolean =>
      code?.includes(basename(real)) ||
      [...args, inputFile].some((word) => word.endsWith(basename(real)) && disk.real(pathIn(cwd, word)) === real);
    // A program that is not read may have written the source.
    const mayBeWritten =
      source === undefined ||
      !disk.exists(source) ||
      effects.reaching(source).some((each) => each.at < at && isWrite(each));
    return mayBeWritten && deep.invocations.slice(0, at).some(namesIt);
  };
  const replaces = ({ kind, from, real, rest, invocation }: FileEffect): boolean =>
    kind === 'write' &&
    from !== undefined &&
    !rest.length &&
    ['cp', 'mv', 'install', 'git'].includes(invocation.program) &&
    disk.entry(real).kind === 'file';
  return effects.changes
    .filter((effect) => replaces(effect) && !isMadeFrom(effect))
    .map((effect) => ({ ...effect, tree: false }));
}
