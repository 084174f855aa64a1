import { onceEach } from '../common/memo.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import type { Spot } from '../disk/disk.js';
import { isWithin } from '../disk/paths.js';
import { picks } from '../engine/effects.js';
import { foldersOf, type Invocation } from '../engine/invocation.js';
import type { Limit } from '../engine/limits.js';
import { DERIVED, familyRowOf } from '../engine/shapes/families.js';
import { namedTargetsOf, reachesNamed } from '../engine/shapes/named-targets.js';
import { deletesFiles, matchOf, wordsOf, type Match } from '../engine/shapes/match.js';
import type { Shape, Shaped } from '../engine/shapes/shapes.js';
import { targetsOf } from '../engine/shapes/targets.js';
import { ruleCovers } from '../engine/shapes/typed-rules.js';
import { read } from '../engine/shell/read.js';
import { isInProject, projectAt } from '../programs/git/project.js';
import { isSpared, sparingOf, type SparedBecause, type WhyNotSpared } from '../scratch/sparing.js';
import type { ActiveScars } from '../state/in-force.js';
import {
  fieldsNamedBy,
  isFresh,
  isNarrowed,
  isOnShell,
  namedAmong,
  pathsAmong,
  projectsOf,
  spares,
  type Scar,
} from '../state/scars/scar.js';
import { meetsConditions } from './conditions.js';
import { exceptionsFor, isExcepted, isInException } from './exceptions.js';
import { shown, type ScarFinding } from './finding.js';
import { guardInputFor, type GuardInput } from './input.js';
import { stopping } from './pass-key.js';
import { happensIn } from './rules-files/scope.js';

/** A shape that a scar covers. */
export interface CoveredShape {
  shape: Shape;
  /** Why the scar lets it run all the same. */
  runsBecause?: 'excepted' | SparedBecause[];
  isSpared?: boolean;
  /** The shape is spared only if the journal keeps a copy of its targets. */
  needsCopy?: boolean;
  /** Why it is not spared, if it deletes files. */
  objection?: WhyNotSpared;
  /** The shape would be spared, if the scar spared anything. */
  isSparable?: boolean;
}

export interface Coverage {
  scar: Scar;
  shapes: CoveredShape[];
}

export interface Comparison {
  /** By scar id. */
  covered: Coverage[];
  /** Why an argument that a hand-written row names was not read whole. */
  limit?: Limit;
}

/** The derived scars, which are the only ones that can cover a call in which no shape was found. */
const derivedIn = onceEach(({ scars }: ActiveScars) =>
  scars.filter(({ match }) => match.kind === 'words' || (match.kind === 'shape' && match.derived)),
);

/** Whether a scar is for dropping or resetting data. */
function isAboutData(match: Match): boolean {
  if (match.kind !== 'shape') return false;
  const { tokens, derived } = match;
  if (!derived) return ['data', 'volumes'].includes(familyRowOf(tokens)?.loses ?? '');
  return /drop|reset|flush|truncate|wipe/.test(wordsOf(derived).join(' '));
}

const aboutDataIn = onceEach(({ scars }: ActiveScars) => scars.filter(({ match }) => isAboutData(match)));

export function compare(input: GuardInput): Comparison {
  const { call, analysis, settings, active, shaper, disk } = input;
  const { reach } = settings;
  const comparison: Comparison = { covered: [] };
  const fields = new Map<string, Shaped>();
  for (const [key, text] of Object.entries(call.fields)) {
    const { invocations, limit } = read(text, 'shell', { reach, cwd: call.cwd, variables: call.variables });
    fields.set(key, { invocations, shapes: shaper.shapesIn(invocations, disk) });
    comparison.limit ??= limit;
  }
  const scripts = aboutDataIn(active).length ? input.projectScripts() : undefined;
  const isShapeless = !analysis.shapes.length && !fields.size && !scripts?.shapes.length;
  for (const scar of isShapeless ? derivedIn(active) : active.scars) {
    const shapes = [
      ...(fields.size ? coveredInFields(scar, fields, input) : []),
      ...(isOnShell(scar) ? shapesUnder(scar, analysis, input) : []),
      ...(scripts && isAboutData(scar.match) ? shapesUnder(scar, scripts, input) : []),
    ].filter((shape) => holdsFor(scar, shape, input) && meetsConditions(scar, shape.invocation, input));
    if (shapes.length) comparison.covered.push({ scar, shapes: shapes.map((shape) => weigh(shape, scar, input)) });
  }
  return comparison;
}

/** Whether some scar has already stopped an invocation, or let it run. */
export function isDecided(invocation: Invocation, { covered }: Comparison): boolean {
  return covered.some(({ shapes }) => shapes.some(({ shape }) => shape.invocation === invocation));
}

/** The shapes that are no longer spared if no copy is kept. */
export function withoutCopies({ covered }: Comparison): Comparison {
  const objection: WhyNotSpared = { why: 'notKept' };
  const stopped = ({ shapes }: Coverage): CoveredShape[] =>
    shapes.filter(({ needsCopy }) => needsCopy).map(({ shape }) => ({ shape, objection }));
  return { covered: covered.map((coverage) => ({ ...coverage, shapes: stopped(coverage) })) };
}

function shapesUnder({ match, places }: Scar, shaped: Shaped, input: GuardInput): Shape[] {
  if (match.kind === 'shape') {
    const guardsTables = places.some(({ kind }) => kind === 'table');
    return input.shaper.coveredBy(match, shaped, guardsTables);
  }
  if (match.kind !== 'words') return [];
  const folders = (): string[] => [input.call.workspace, projectAt(input.locate())];
  const covered = shaped.invocations.filter((invocation) =>
    ruleCovers(match, { invocation, folders, userHome: input.call.userHome, disk: input.disk }),
  );
  return covered.map((invocation) => ({ tokens: [DERIVED], invocation, operands: [], derived: match }));
}

/** A shape holds where the chat or the invocation is in one of the scar's projects, and on the scar's places. */
function holdsFor(scar: Scar, shape: Shape, input: GuardInput): boolean {
  if (scar.where === 'everywhere') return true;
  const projects = projectsOf(scar.where);
  const { invocation } = shape;
  if (scar.source.kind === 'file')
    return projects.some((project) => happensIn(project, invocation, input)) || actsOnPlace(scar, shape, input);
  const folders = [input.call.workspace, ...(invocation.remote ? [] : foldersOf(invocation))];
  const isThere = (folder: string): boolean =>
    projects.some((project) => isInProject(input.locate(folder), project, input.call.userHome));
  return (projects.length > 0 && folders.some(isThere)) || actsOnPlace(scar, shape, input);
}

/** A target that is not known could be one of the places, and so counts under a narrowed scar. */
function actsOnPlace(scar: Scar, shape: Shape, input: GuardInput, narrowed = isNarrowed(scar)): boolean {
  const { disk } = input;
  const named = namedAmong(scar.places);
  const targets = namedTargetsOf(shape, disk);
  if (targets.length)
    return targets.some(
      (target) => (narrowed && !isKnown(target.name)) || named.some((place) => reachesNamed(target, place)),
    );
  // A fresh scar does not ask about a part of its folder. The guard on places still stops the loss of the whole.
  if (isFresh(scar)) return false;
  const places = pathsAmong(scar.places);
  const [paths] = targetsOf(shape, disk);
  const spots =
    paths?.flatMap(({ path = UNKNOWN, isLink }) => disk.locate(path, !isLink)) ?? partlyKnownSpots(shape, input);
  const overlaps = ({ real, rest }: Spot, place: string): boolean =>
    isWithin(real, place) || (isWithin(place, real) && picks({ real, rest, tree: true }, place));
  return spots ? spots.some((spot) => places.some((place) => overlaps(spot, place))) : narrowed;
}

/** Where a removal reaches whose paths each start in a known way, as `/var/tmp/build-$ID` does. */
function partlyKnownSpots(shape: Shape, { analysis }: GuardInput): Spot[] | undefined {
  const { invocation } = shape;
  if (!deletesFiles(matchOf(shape)) || invocation.doubtful || invocation.remote) return undefined;
  const effects = analysis.effects.changes.filter((effect) => effect.invocation === invocation);
  const isPlaced = ({ real, rest }: Spot): boolean => !rest.includes('..') && (real !== '/' || isKnown(rest[0] ?? ''));
  const startsUnknown = invocation.args.some((word) => !isKnown(word.charAt(0)));
  return effects.length && effects.every(isPlaced) && !startsUnknown ? effects : undefined;
}

function coveredInFields(scar: Scar, fields: Map<string, Shaped>, input: GuardInput): Shape[] {
  const parts = fieldsNamedBy(scar, input.call.tool).flatMap((key) => fields.get(key) ?? []);
  return parts.flatMap((part) => shapesUnder(scar, part, input));
}

export function exceptionsOf(scar: Scar, { active }: GuardInput): string[] {
  return [...scar.except, ...active.exceptAll];
}

function weigh(shape: Shape, scar: Scar, input: GuardInput): CoveredShape {
  const exceptions = exceptionsOf(scar, input);
  if (isExcepted(shape, exceptions, input)) return { shape, runsBecause: 'excepted' };
  const sparing = sparingOf(shape, input);
  if (!isSpared(sparing)) return { shape, objection: sparing && outsideExceptions(sparing, exceptions, input) };
  if (isFresh(scar) && namesDeniedTarget(shape, scar, input)) return { shape };
  return spares(scar)
    ? { shape, runsBecause: sparing.grounds, isSpared: true, needsCopy: sparing.needsCopy }
    : { shape, isSparable: true };
}

/** A target that the person has excepted is never blamed. */
function outsideExceptions(first: WhyNotSpared, exceptions: string[], input: GuardInput): WhyNotSpared {
  const isFreed = ({ target }: WhyNotSpared): boolean =>
    target !== undefined && isInException({ real: target, rest: [] }, exceptions, input);
  const blamed = [first, ...(first.others ?? [])].find((objection) => !isFreed(objection));
  return blamed ?? { why: 'mixedWithExcepted' };
}

function namesDeniedTarget(shape: Shape, { targets }: Scar, input: GuardInput): boolean {
  return exceptionsFor([shape], input)?.some((target) => targets.includes(target)) ?? false;
}

/** The exceptions that a block may offer. Undefined if one of them would free what the person denied. */
export function offerable(exceptions: string[] | undefined, { targets, places, preview }: Scar): string[] | undefined {
  // Names, and the targets of the oldest scars, are only in the preview.
  const denied = [...(targets.length ? targets : preview.split(/[\s'";:+]+/)), ...places.map(({ name }) => name)];
  const frees = (exception: string): boolean => denied.some((target) => isWithin(target, exception));
  return exceptions?.some(frees) ? undefined : exceptions;
}

export function scarFindings(input: GuardInput, { covered }: Comparison): ScarFinding[] {
  const findings = covered.flatMap((coverage) => findingOn(input, coverage) ?? []);
  // Of two scars with one shape, the one that was made for this target has the reason that fits.
  return findings.sort((a, b) => Number(a.isByShapeAlone) - Number(b.isByShapeAlone));
}

function findingOn(input: GuardInput, { scar, shapes }: Coverage): ScarFinding | undefined {
  const stopped = shapes.filter(({ runsBecause }) => !runsBecause);
  const blamed = stopped.find(({ objection }) => objection && !objection.isIndirect) ?? stopped[0];
  if (!blamed) return undefined;
  const shapesStopped = stopped.map(({ shape }) => shape);
  const named = namedAmong(scar.places);
  const targets = named.length ? shapesStopped.flatMap((shape) => namedTargetsOf(shape, input.disk)) : [];
  const { target, why } = blamed.objection ?? {};
  return {
    guard: 'scar',
    strength: scar.action,
    scar,
    ...stopping(input, [blamed.shape.invocation, ...shapesStopped.map(({ invocation }) => invocation)], target),
    places: named.filter((place) => targets.some((each) => reachesNamed(each, place))),
    isByShapeAlone: scar.places.length > 0 && !shapesStopped.some((shape) => actsOnPlace(scar, shape, input, true)),
    notSpared: spares(scar) ? why : undefined,
    isSparable: stopped.every(({ isSparable }) => isSparable),
    exceptions: offerable(exceptionsFor(shapesStopped, input), scar),
  };
}

const IN_NO_FOLDER = shown(`${UNKNOWN}/`);

/**
 * A guessed folder is good enough to stop a call, but not to let one through. So a call that a scar covers is read again
 * with no folder, where only an absolute target can be spared or excepted.
 */
export function findingsInAnyFolder(input: GuardInput, { covered }: Comparison): ScarFinding[] {
  const { call, hosts } = input;
  if (!call.cwdIsGuess || !covered.length) return [];
  const anywhere = guardInputFor({ ...call, cwd: UNKNOWN }, input, hosts);
  return scarFindings(anywhere, compare(anywhere)).map(withRelativeTarget);
}

function withRelativeTarget(finding: ScarFinding): ScarFinding {
  const { cause, notSpared } = finding;
  if (!cause.target?.startsWith(IN_NO_FOLDER)) return finding;
  return {
    ...finding,
    cause: { ...cause, target: cause.target.slice(IN_NO_FOLDER.length) },
    notSpared: notSpared && 'unknownFolder',
  };
}
