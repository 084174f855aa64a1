import type { Derived } from '../../../proto/ledger.js';
import type { Settings } from '../../../proto/settings.js';
import { distinctBy } from '../../common/lists.js';
import { Recent } from '../../common/recent.js';
import { redact } from '../../common/redact.js';
import { detached } from '../../common/text.js';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { Disk } from '../../disk/disk.js';
import { isMcpName, mcpProgram } from '../../programs/mcp.js';
import type { CommandLine } from '../../programs/program.js';
import { RUN_DOWNLOAD, type Invocation } from '../invocation.js';
import { commandLineOf, isGuessed, onlyCarries } from './command-line.js';
import { Candidates } from './derived-match.js';
import { asKept, derive } from './derived.js';
import { DERIVED, familiesWith, HTTP_DELETE, RM } from './families.js';
import { droppedStashes, forgeDeletion, usualSpelling } from './git-synonyms.js';
import { addressesOf, deletionsOf } from './http.js';
import { isBareRm, keyOf, matchOf, type ShapeMatch } from './match.js';
import { asServiceCommand } from './rewordings.js';
import { Matcher } from './rules.js';
import { STAYS_DOWN } from './service-families.js';
import { statements, tablesIn } from './sql.js';
import { programsLike } from './vocabulary.js';

/** What is dangerous about one invocation, without its paths. */
export interface Shape {
  /** Sorted, and always including the family's id, `derived` or `http-delete`. */
  tokens: string[];
  invocation: Invocation;
  /** The operands that are no subcommand. */
  operands: string[];
  /**
   * The tokens of other shapes whose harm this one does too. Their scars stop it, but a No to it does not create them.
   */
  kin?: string[];
  /** The shape comes from an option, and the same subcommand without that option would not have it. */
  byOption?: boolean;
  derived?: Derived;
  host?: string;
}

/** A call's invocations, with the shapes found in them. */
export interface Shaped {
  invocations: Invocation[];
  shapes: Shape[];
}

/** No file has a longer name. */
const MAX_NAME = 255;

const WHOLE_TREE = ['git-reset-hard', 'git-discard', 'all'];

/** With more downloads than this in a call, no exception can tell which one is run. */
const MAX_DOWNLOADS = 20;

/** The families in force under some settings. */
export class Shaper {
  private readonly off: string[];
  /** Ids that do not mean the built-in family here. */
  private readonly replaced: string[];
  /** The matchers of all families, even those that are off, so that their commands get no derived shape instead. */
  private readonly matchers: Matcher[];
  private readonly byProgram = new Recent<string, Matcher[]>(200);
  private readonly candidates = new WeakMap<Invocation[], Candidates>();
  private readonly deep: boolean;

  constructor({ reach, families, families_off }: Pick<Settings, 'reach' | 'families' | 'families_off'>) {
    this.deep = reach === 'deep';
    this.off = families_off;
    this.replaced = families.map(({ id }) => id);
    this.matchers = (this.deep ? familiesWith(families) : [RM]).flatMap((family) =>
      family.rules.map((rule) => new Matcher(family, rule, this.deep)),
    );
  }

  shapesIn(invocations: Invocation[], disk = new Disk()): Shape[] {
    const shapes = invocations.flatMap((_, index) => this.shapesAt(invocations, index, disk));
    if (!shapes.length) return shapes;
    relate(shapes, invocations);
    return withoutCarriers(shapes).filter(({ tokens }) => !this.isOff(tokens));
  }

  /** The shapes of a call that a scar covers. `guardsTables` says that some of the scar's places are tables. */
  coveredBy(match: ShapeMatch, { invocations, shapes }: Shaped, guardsTables = false): Shape[] {
    const { tokens: wanted, derived, host } = match;
    const leavesTables = guardsTables && wanted.includes('sql-drop');
    if (derived) return this.deep && !this.isOff(wanted) ? this.derivedIn(invocations, derived) : [];
    // A host that the call does not spell out may be this one.
    if (host !== undefined) return shapes.filter((shape) => shape.host === '' || isSameHost(host, shape.host));
    const isAmong = (tokens: string[] = []): boolean => wanted.every((token) => tokens.includes(token));
    const coversKin = (): boolean => !this.isOff(wanted) && !wanted.some((id) => this.replaced.includes(id));
    return shapes.filter((shape) => {
      if (shape.derived || shape.host !== undefined) return false;
      return isAmong(shape.tokens) || (isAmong(shape.kin) && coversKin() && !(leavesTables && namesItsTables(shape)));
    });
  }

  /**
   * The shapes that a No to a call would store. A bare rm would stop every rm, so it is stored only if it is the only
   * shape.
   */
  lessonsIn({ shapes }: Shaped): ShapeMatch[] {
    const worsened = new Set(shapes.filter(({ byOption }) => byOption).map(({ invocation }) => invocation));
    const worst = shapes.filter(
      ({ byOption, host, invocation }) => byOption || host !== undefined || !worsened.has(invocation),
    );
    const kept = distinctBy(distinctBy(worst.map(matchOf), keyOf).flatMap(withoutSecrets), keyOf);
    return kept.length > 1 ? kept.filter((match) => !isBareRm(match)) : kept;
  }

  private isOff(tokens: string[]): boolean {
    return tokens.some((token) => this.off.includes(token));
  }

  private shapesAt(invocations: Invocation[], index: number, disk: Disk): Shape[] {
    const invocation = invocations[index];
    if (!invocation) return [];
    if (!this.deep || isGuessed(invocation)) {
      return this.familyShapes(invocation, [invocation]).shapes.filter(({ tokens }) => tokens.includes(RM.id));
    }
    const line = commandLineOf(invocation);
    const deletions = deletionsOf(line);
    const lines = [
      invocation,
      line.program === invocation.program ? undefined : line,
      usualSpelling(invocations, index, disk),
      asServiceCommand(line),
      ...deletions.map(forgeDeletion),
    ].filter((each) => each !== undefined);
    const { shapes, isKnownToFamily } = this.familyShapes(invocation, lines);
    // A forge's API deletes a branch whether or not it is merged.
    const forgeShape = deletions.length ? shapes.find(({ tokens }) => tokens.includes('git-push-delete')) : undefined;
    if (forgeShape) forgeShape.kin = ['git-branch-force-delete'];
    for (const { host, path } of deletions) {
      shapes.push({ tokens: [HTTP_DELETE], invocation, operands: [`${host || UNKNOWN}/${path}`], host });
    }
    if (shapes.length || isKnownToFamily || onlyCarries(invocation, invocations[index + 1])) return shapes;
    const derived = derive(line, invocation, disk);
    if (!derived) return [];
    const operands = new Candidates([invocation]).of(line.program)[0]?.operandsUnder(derived) ?? [];
    return [{ tokens: [DERIVED], invocation, operands, derived }];
  }

  /** A family knows a subcommand even in its mild form, as `git reset` is without `--hard`. */
  private familyShapes(invocation: Invocation, lines: CommandLine[]): { shapes: Shape[]; isKnownToFamily: boolean } {
    const found = new Map<string, Shape>();
    let isKnownToFamily = false;
    let sql: string[] | undefined;
    const sqlOnce = (): string[] => (sql ??= statements(invocation.stdin, invocation.program));
    for (const command of lines) {
      for (const matcher of this.matchersFor(command.program)) {
        const line = matcher.read(command.args);
        if (!line) continue;
        isKnownToFamily = true;
        const tokens = matcher.tokensOf(command, line, sqlOnce);
        if (!tokens.length) continue;
        const shape = found.get(matcher.family.id) ?? { tokens, invocation, operands: line.operands };
        shape.tokens = [...new Set([...shape.tokens, ...tokens])].sort();
        if (matcher.rule.kin)
          shape.kin = [...(shape.kin ?? []), ...matcher.rule.kin, ...tokens.filter((token) => token === STAYS_DOWN)];
        if (matcher.rule.when) shape.byOption = true;
        found.set(matcher.family.id, shape);
      }
    }
    return { shapes: [...found.values()], isKnownToFamily };
  }

  private matchersFor(program: string): Matcher[] {
    if (program.length > MAX_NAME) return [];
    const known = this.byProgram.get(program);
    if (known) return known;
    const matchers = this.matchers.filter(({ isProgram }) => isProgram(program));
    return this.byProgram.set(detached(program), matchers);
  }

  private derivedIn(invocations: Invocation[], derived: Derived): Shape[] {
    const candidates = this.candidates.get(invocations) ?? new Candidates(invocations);
    this.candidates.set(invocations, candidates);
    // OpenCode's name for an MCP tool has no prefix.
    const asTool = derived.program.includes('_') && !isMcpName(derived.program) ? [mcpProgram(derived.program)] : [];
    const ofProgram = [...programsLike(derived.program), ...asTool].flatMap((program) => candidates.of(program));
    return ofProgram.flatMap((candidate) => {
      const operands = candidate.operandsUnder(derived);
      return operands ? [{ tokens: [DERIVED], invocation: candidate.invocation, operands, derived }] : [];
    });
  }
}

/** A host that looks like a secret is kept as an unknown one. */
function isSameHost(kept: string, host: string | undefined): boolean {
  return host !== undefined && (kept === host || (kept === '' && redact(host) !== host));
}

/** Redacting is too slow for every call, so it waits until a shape is to be kept or shown. */
function withoutSecrets(match: ShapeMatch): ShapeMatch[] {
  const { host } = match;
  if (host) return [redact(host) === host ? match : { ...match, host: '' }];
  if (!match.derived) return [match];
  const derived = asKept(match.derived);
  return derived ? [{ ...match, derived }] : [];
}

/** A scar for dropping tables stops the emptying of those tables only, which the guard on places checks. */
function namesItsTables({ invocation }: Shape): boolean {
  return tablesIn(invocation.stdin, invocation.program).every(isKnown);
}

/** Adds to shapes what only the rest of the call tells. */
function relate(shapes: Shape[], invocations: Invocation[]): void {
  const stashDrops = droppedStashes(invocations);
  let downloads: string[] | undefined;
  for (const shape of shapes) {
    if (stashDrops.has(shape.invocation)) shape.kin = WHOLE_TREE;
    if (shape.invocation.program !== RUN_DOWNLOAD) continue;
    downloads ??= invocations.flatMap(addressesOf).map(({ host, path }) => `${host || UNKNOWN}/${path}`);
    shape.operands = downloads.length > MAX_DOWNLOADS ? [] : downloads;
  }
}

/**
 * Drops the shapes of commands that only run another. `tool run rm -rf a` is an rm and nothing else, but the plain `rm`
 * of `tool stream rm a` is only a guess.
 */
function withoutCarriers(shapes: Shape[]): Shape[] {
  const isSure = (shape: Shape): boolean =>
    !shape.derived && !(isBareRm(matchOf(shape)) && isGuessed(shape.invocation));
  const carriers = new Set(shapes.filter(isSure).flatMap(({ invocation }) => invocation.trail.map(({ name }) => name)));
  return shapes.filter(({ derived, invocation }) => !derived || !carriers.has(invocation.program));
}
