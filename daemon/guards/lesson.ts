import type { Denial } from '../../proto/notes.js';
import { digestOf } from '../common/digest.js';
import { distinctBy, setOf } from '../common/lists.js';
import { preview, redact } from '../common/redact.js';
import { isKnown } from '../common/unknown.js';
import { hasWildcard } from '../common/wildcard.js';
import { callText, editsFile, type Call } from '../engine/call.js';
import type { Invocation } from '../engine/invocation.js';
import type { Limit } from '../engine/limits.js';
import { commandLineOf } from '../engine/shapes/command-line.js';
import { filesReadBy, linesIn, workingIn, workOf } from '../engine/shapes/denials.js';
import { DERIVED, familyRowOf } from '../engine/shapes/families.js';
import { keepableTargetsOf } from '../engine/shapes/named-targets.js';
import {
  deletesFiles,
  discardsFiles,
  isBareRm,
  keyOf,
  matchOf,
  placesMatch,
  type Match,
} from '../engine/shapes/match.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { targetsOf } from '../engine/shapes/targets.js';
import { ruleOf } from '../engine/shapes/typed-rules.js';
import type { UnusableRule } from '../engine/shapes/unusable-rule.js';
import { usualName } from '../engine/shapes/vocabulary.js';
import { projectAt } from '../programs/git/project.js';
import { WRITE } from '../programs/program.js';
import { isKnownProgram, namedReadsOf, onlyReads, optionsOf, rowOf } from '../programs/table.js';
import { isDisposable } from '../scratch/ownership.js';
import { isSpared, sparingOf } from '../scratch/sparing.js';
import { bareDraft, pathPlace, pathsAmong, type ScarDraft } from '../state/scars/scar.js';
import { exceptionsFor } from './exceptions.js';
import type { GuardInput } from './input.js';
import { deletionTargets, MAX_PLACES } from './places/deletion-targets.js';
import { whyUnusable } from './unusable-rule.js';

/** The most parts of one denied call that its chat remembers. */
const MAX_DENIALS = 500;
const MAX_CHOICES = 10;
/** Agents use these all the time, and they neither change a file nor show what is in one. */
const NEVER_HARMS = setOf(': echo false ls pwd true');

/** What denying a call would teach. */
export interface Lesson {
  /** The file that a typed command only shows. */
  shownFile?: string;
  /** A scar for each of the call's shapes. For a typed command with no shape, a rule on its words. */
  drafts: ScarDraft[];
  /** What its chat is to remember if it leaves no scar, by key. */
  denials: Record<string, Omit<Denial, 'at'>>;
  /** Those denials as scars, for `scar deny last`. */
  rules: ScarDraft[];
  /** The chat's project, then any other repository that the call would have run in. */
  projects: string[];
  preview: string;
  /** Why a typed command makes no rule. It then has no drafts. */
  unusable?: UnusableRule;
  /** Why part of it was not read. */
  limit?: Limit;
}

/** `typed` is true when the person names a command in words, and false for a No on a card. */
export function study(input: GuardInput, { typed }: { typed: boolean }): Lesson {
  const { call, analysis, settings } = input;
  return {
    denials: {},
    rules: [],
    projects: [projectAt(input.locate())],
    preview: preview(call.masked ?? callText(call.actions)),
    limit: analysis.limit,
    ...(settings.reach === 'deep' ? deepLesson(input, typed) : classicLesson(input, typed)),
  };
}

type Learnt = Partial<Lesson> & Pick<Lesson, 'drafts'>;

/** Classic reach keeps a shape and no more. */
function classicLesson({ analysis, shaper }: GuardInput, typed: boolean): Learnt {
  const matches = shaper.lessonsIn(analysis);
  if (typed && !matches.length) return { drafts: [], unusable: { reason: 'no shape', limit: analysis.limit } };
  if (typed && matches.every(isBareRm)) return { drafts: [], unusable: { reason: 'bare rm' } };
  return { drafts: matches.map((match) => bareDraft(match)) };
}

function deepLesson(input: GuardInput, typed: boolean): Learnt {
  const { shapes } = input.analysis;
  const folders = shapes.flatMap(({ invocation }) => (invocation.remote ? [] : invocation.cwd));
  const repositories = folders.flatMap((folder) => input.locate(folder).repository ?? []);
  return {
    ...(typed ? typedLesson(input) : { drafts: draftsOf(shapes, input), ...chatLesson(input) }),
    projects: [...new Set([projectAt(input.locate()), ...repositories])],
  };
}

const protecting = (path: string): Match => ({ kind: 'path', stops: 'changing', path });

/** A scar on bare rm would stop every rm, so these scars guard only its places. */
export function placeDrafts({ places }: ScarDraft): ScarDraft[] {
  return places.length ? [bareDraft(placesMatch(pathsAmong(places)), places)] : [];
}

/** `git push --force` and `git clean -fd` act on whatever is there now, which a rule's author has not chosen. */
function hasTypedTargets({ invocation, operands, tokens }: Shape): boolean {
  if (invocation.program !== 'git') return true;
  const isPush = familyRowOf(tokens)?.targets === 'pushed branches';
  return (isPush ? operands.slice(1) : operands).some((word) => !/^\+?(HEAD|@)$/.test(word));
}

/** The files whose changes a discard names one by one. */
function discardedFiles(shapes: Shape[], { disk }: GuardInput): string[] {
  const discards = shapes.filter((shape) => discardsFiles(matchOf(shape)) && !shape.tokens.includes('all'));
  const paths = discards.flatMap((shape) => targetsOf(shape, disk)[0] ?? []).flatMap(({ path }) => path ?? []);
  const files = paths
    .flatMap((path) => disk.locate(path, false))
    .filter(({ real, rest }) => !rest.length && disk.entry(real).kind === 'file');
  return files.map(({ real }) => real).slice(0, MAX_PLACES);
}

/** A typed rule guards only the targets that were typed. */
export function draftsOf(shapes: Shape[], input: GuardInput, typed = false): ScarDraft[] {
  const { analysis, shaper, disk } = input;
  const shaped = { invocations: analysis.invocations, shapes };
  const matches = shaper.lessonsIn(shaped);
  const unsparing = onlyDeletesScratch(input) || undefined;
  // A bare rm beside another shape leaves no scar, so the first scar guards its targets.
  const orphans = new Set(shapes.filter((shape) => deletesFiles(matchOf(shape))).map((shape) => shape.invocation));
  const drafts = matches.map((match): ScarDraft => {
    const own = shaper.coveredBy(match, shaped);
    for (const { invocation } of own) orphans.delete(invocation);
    const aimed = typed ? own.filter(hasTypedTargets) : own;
    const named = distinctBy(
      aimed.flatMap((shape) => keepableTargetsOf(shape, disk)).filter(({ name }) => !isMasked(name, input.call)),
      (place) => JSON.stringify(place),
    );
    const databaseFiles = named.flatMap(({ kind, within = '' }) =>
      kind === 'table' && within.startsWith('/') && disk.exists(within) ? within : [],
    );
    const places = [
      ...deletionTargets(new Set(aimed.map(({ invocation }) => invocation)), input),
      ...discardedFiles(aimed, input),
      ...databaseFiles,
    ];
    const paths = own
      .flatMap((shape) => exceptionsFor([shape], input) ?? [])
      .filter((path) => path.startsWith('/') && redact(path) === path && !isMasked(path, input.call));
    return {
      match,
      places: [...[...new Set(places)].map(pathPlace), ...named.slice(0, MAX_PLACES)],
      targets: paths.slice(0, MAX_PLACES),
      unsparing,
    };
  });
  drafts[0]?.places.push(
    ...deletionTargets(orphans, input)
      .filter((path) => !isDisposable(path, input))
      .map(pathPlace),
  );
  return drafts;
}

/** Whether the host's own redactor has hidden some part of a target. */
function isMasked(target: string, { actions, masked }: Call): boolean {
  return (
    masked !== undefined && target.split('/').some((name) => callText(actions).includes(name) && !masked.includes(name))
  );
}

/** Whether a call deletes nothing but scratch. Only then can a No to it have been about the scratch itself. */
function onlyDeletesScratch(input: GuardInput): boolean {
  const { invocations, shapes } = input.analysis;
  const spared = shapes.filter((shape) => {
    const sparing = sparingOf(shape, input);
    return isSpared(sparing) && sparing.exists;
  });
  // As `find -delete` and `rimraf` do.
  const leadsToOne = ({ program }: Invocation): boolean =>
    spared.some(({ invocation }) => invocation.trail.some(({ name }) => name.split(' ')[0] === program));
  return (
    spared.length > 0 &&
    workingIn(invocations).every((each) => leadsToOne(each) || spared.some(({ invocation }) => invocation === each))
  );
}

/** The one way from a command that is typed, or written in a rules file, to what it is to stop. */
function typedLesson(input: GuardInput): Pick<Lesson, 'drafts' | 'unusable' | 'shownFile'> {
  const { analysis } = input;
  const unusable = whyUnusable(input);
  if (unusable) return { drafts: [], unusable };
  const shaped = draftsOf(analysis.shapes, input, true);
  const isRm = shaped.length > 0 && shaped.every(({ match }) => isBareRm(match));
  // `rm '*.db'` says which files it is about, while `rm a.db` is better said by protecting the file.
  const hasPattern = analysis.shapes.every(({ operands }) => operands.some(hasWildcard));
  if (isRm && !hasPattern) return { drafts: [], unusable: { reason: 'bare rm' } };
  const drafts = isRm || !analysis.shapes.length ? typedRules(input) : shaped;
  if (!drafts.length) return { drafts, unusable: { reason: 'no shape', limit: analysis.limit } };
  return { drafts, shownFile: fileShownBy(analysis.invocations) };
}

function fileShownBy(invocations: Invocation[]): string | undefined {
  const reads = invocations.every(onlyReads) ? invocations.flatMap((each) => namedReadsOf(each)) : [];
  return reads.find(({ kind, tree, path }) => kind !== 'uses' && !tree && isKnown(path))?.path;
}

/**
 * The rules for a typed command. A part that only reads is left out if there is any other. Alone, it makes a rule if it
 * has a target or is a bare program: `cat .env`, `grep`.
 */
function typedRules({ analysis: { invocations }, disk, settings }: GuardInput): ScarDraft[] {
  const working = workingIn(invocations).filter(({ program }) => program !== WRITE);
  // `git tag` and `sed -i` would write, if they were given a target.
  const isFit = (each: Invocation): boolean =>
    isGivenWhatToRead(each) ||
    (each.args.length ? rowOf(each).writes !== 'nothing' && each.program !== WRITE : !NEVER_HARMS.has(each.program));
  const named = working.length ? working : invocations.filter(isFit).slice(0, 1);
  const rules = settings.families_off.includes(DERIVED) ? [] : named.flatMap((each) => ruleOf(each, disk) ?? []);
  return distinctBy(rules, keyOf).map((match) => bareDraft(match));
}

function isGivenWhatToRead(invocation: Invocation): boolean {
  const isReader = invocation.program !== 'git' && rowOf(invocation).reads !== undefined;
  return invocation.inputFile !== undefined || (isReader && optionsOf(invocation).operands.length > 0);
}

function chatLesson({ call, analysis, disk }: GuardInput): Pick<Lesson, 'denials' | 'rules'> {
  const fileRows = (verb: 'reads' | 'changes', paths: string[]): Lesson['denials'] =>
    Object.fromEntries(paths.slice(0, MAX_DENIALS).map((path) => [digestOf(`${verb} ${path}`), { [verb]: path }]));
  if (call.actions.some(editsFile)) {
    const paths = [...new Set(analysis.effects.changes.filter(({ rest }) => !rest.length).map(({ real }) => real))];
    return {
      denials: fileRows('changes', paths),
      rules: paths.slice(0, MAX_CHOICES).map((path) => bareDraft(protecting(path))),
    };
  }
  const working = workingIn(analysis.invocations).slice(0, MAX_DENIALS);
  const readers = working.length ? [] : analysis.invocations.filter((each) => filesReadBy(each, disk).length);
  const works = working.flatMap((invocation) => {
    // Behind an unknown word, only a program that scar knows is surely a command.
    const lines = linesIn(invocation).filter(({ program }, at) => at === 0 || isKnownProgram(usualName(program)));
    return lines.map((line) => workOf(line, invocation, disk));
  });
  const rules = [...working, ...readers].slice(0, MAX_CHOICES).flatMap((invocation) => {
    const written =
      invocation.program === WRITE
        ? analysis.effects.changes.find((each) => each.invocation === invocation)
        : undefined;
    // Without its code, a rule for `python -c` or `psql` would stop every use of the program.
    if (invocation.code !== undefined && commandLineOf(invocation).program === invocation.program) return [];
    return written && !written.rest.length ? protecting(written.real) : (ruleOf(invocation, disk, false) ?? []);
  });
  return {
    denials: {
      ...Object.fromEntries(works.map((work) => [digestOf(JSON.stringify(work)), work])),
      ...fileRows(
        'reads',
        readers.flatMap((each) => filesReadBy(each, disk)),
      ),
    },
    rules: distinctBy(rules, keyOf).map((match) => bareDraft(match)),
  };
}
