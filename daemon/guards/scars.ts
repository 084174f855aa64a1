import { onceEach } from '../common/memo.js';
import { UNKNOWN } from '../common/unknown.js';
import { callText } from '../engine/call.js';
import type { Shape, Shaped } from '../engine/shapes/shapes.js';
import { read } from '../engine/shell/read.js';
import { isSpared, sparingOf, type Objection } from '../scratch/sparing.js';
import type { ActiveScars, NotedScar } from '../state/home.js';
import { fieldsNamedBy, isOnShell } from '../state/scars/ledger-format.js';
import { exceptionsFor, isExcepted } from './exceptions.js';
import { causeFrom, shown, type ScarFinding } from './finding.js';
import { guardInputFor, type GuardInput } from './input.js';

/** A shape that a scar covers. */
export interface CoveredShape {
  shape: Shape;
  /** Why the scar lets it run all the same. */
  runsBecause?: string;
  /** Why it is not spared, if it deletes files. */
  objection?: Objection;
  /** It would be spared, if the scar spared anything. */
  isSparable?: boolean;
}

export interface Coverage {
  scar: NotedScar;
  shapes: CoveredShape[];
}

export interface Comparison {
  /** By scar id. */
  covered: Coverage[];
  /** Why an argument that a hand-written row names was not read whole. */
  limit?: string;
}

/** Only these can cover a call in which no shape was found. */
const derivedIn = onceEach(({ scars }: ActiveScars) => scars.filter(({ derived }) => derived));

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
  const isShapeless = !analysis.shapes.length && !fields.size;
  for (const scar of isShapeless ? derivedIn(active) : active.scars) {
    const inFields = fields.size ? coveredInFields(scar, fields, input) : [];
    const shapes = isOnShell(scar) ? inFields.concat(shaper.coveredBy(scar, analysis)) : inFields;
    if (shapes.length) comparison.covered.push({ scar, shapes: shapes.map((shape) => weigh(shape, scar, input)) });
  }
  return comparison;
}

function coveredInFields(scar: NotedScar, fields: Map<string, Shaped>, { call, shaper }: GuardInput): Shape[] {
  const parts = fieldsNamedBy(scar, call.tool).flatMap((key) => fields.get(key) ?? []);
  return parts.flatMap((part) => shaper.coveredBy(scar, part));
}

export function exceptionsOf(scar: NotedScar, { active }: GuardInput): string[] {
  return [...(scar.exceptions ?? []), ...active.exceptAll];
}

function weigh(shape: Shape, scar: NotedScar, input: GuardInput): CoveredShape {
  if (isExcepted(shape, exceptionsOf(scar, input), input)) {
    return { shape, runsBecause: 'every target is inside an exception' };
  }
  const sparing = sparingOf(shape, input);
  if (!isSpared(sparing)) return { shape, objection: sparing };
  return scar.note.spare ? { shape, runsBecause: sparing.because } : { shape, isSparable: true };
}

export function scarFindings(input: GuardInput, { covered }: Comparison): ScarFinding[] {
  return covered.flatMap((coverage) => findingOn(input, coverage) ?? []);
}

function findingOn(input: GuardInput, { scar, shapes }: Coverage): ScarFinding | undefined {
  const { call } = input;
  const stopped = shapes.filter(({ runsBecause }) => !runsBecause);
  const blamed = stopped.find(({ objection }) => objection && !objection.isIndirect) ?? stopped[0];
  if (!blamed) return undefined;
  const { target, why } = blamed.objection ?? {};
  return {
    guard: 'scar',
    strength: scar.note.soft ? 'ask' : 'block',
    scar,
    cause: causeFrom(blamed.shape.invocation, callText(call.actions), target),
    notSpared: scar.note.spare ? why : undefined,
    isSparable: stopped.every(({ isSparable }) => isSparable),
    exceptions: exceptionsFor(
      stopped.map(({ shape }) => shape),
      input,
    ),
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
    notSpared: notSpared && 'is a relative path, and this host does not tell scar the folder that a call runs in',
  };
}
