import { setOf } from '../common/lists.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import type { Disk } from '../disk/disk.js';
import { optionsOf } from '../programs/table.js';
import { comparedActions, type Action, type Call } from './call.js';
import { Effects } from './effects.js';
import { readFileAction } from './file-actions.js';
import { readContinuedCode, readScheduledScript } from './follow-ups.js';
import type { AgentFile, Reading, TrailStep } from './invocation.js';
import { Budget, PastLimit, type Limit } from './limits.js';
import { withPathsCorrected } from './loose-paths.js';
import { readToolAction } from './mcp.js';
import type { Scripts } from './scripts.js';
import type { Shaped, Shaper } from './shapes/shapes.js';
import { read, type Start } from './shell/read.js';

/** The options for analysing one request. */
export interface ReadOptions extends Pick<Start, 'reach' | 'programs' | 'calls'> {
  shaper: Shaper;
  scripts: Scripts;
  disk: Disk;
  /** Whether to work out the call's paths. That is done at deep reach, whatever the reach of the scars is. */
  needsPaths: boolean;
  /** Gives a file of the project that is to be read as if the agent had written it. */
  projectFile?(path: string): AgentFile[] | undefined;
}

/** All that a call would do. `invocations` and `shapes` are what scars are compared with. */
export interface Analysis extends Shaped {
  /** The deep reading, file actions included. Empty unless paths are needed. */
  deep: Reading;
  effects: Effects;
  /** Why scars could not be compared with all of the call. */
  limit?: Limit;
}

export function analyse(call: Call, options: ReadOptions): Analysis {
  const { reach, shaper, disk, needsPaths } = options;
  const readAll = (actions: Action[], at: ReadOptions['reach']): Reading =>
    joined(actions.map((action) => readAction(action, call, { ...options, reach: at })));

  const compared = comparedActions(call, reach);
  const reading = readAll(compared, reach);
  const alreadyDeep = reach === 'deep' ? compared : [];
  const left = needsPaths ? call.actions.filter((action) => !alreadyDeep.includes(action)) : [];
  const deep = joined([...(reach === 'deep' ? [reading] : []), readAll(left, 'deep')]);

  const budget = new Budget();
  const analysis: Analysis = {
    invocations: reading.invocations,
    shapes: shaper.shapesIn(reading.invocations, disk),
    deep,
    effects: new Effects([], budget.spend, disk),
    limit: reading.limit,
  };
  try {
    analysis.effects = new Effects(deep.invocations, budget.spend, disk);
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
    deep.limit ??= error.limit;
  }
  if (reach === 'deep') analysis.limit ??= deep.limit;
  return analysis;
}

const RUNS_SCRIPTS = setOf('bun make node npm npm-run-all pnpm run-p run-s yarn');
const MANIFEST = /\/(?:package\.json|GNUmakefile|[Mm]akefile)$/;

/** What the package scripts and Makefile targets that a call names would do, whoever wrote them. */
export function analyseProjectScripts(
  call: Call,
  { invocations }: Analysis,
  options: ReadOptions,
): Pick<Analysis, 'invocations' | 'shapes' | 'effects'> | undefined {
  const { disk, shaper } = options;
  const words = invocations.flatMap(({ program, args }) => (RUNS_SCRIPTS.has(program) ? args : []));
  if (!words.length || call.remote) return undefined;
  const projectFile = (path: string): AgentFile[] | undefined => {
    const text = MANIFEST.test(path) && isKnown(path) ? disk.text(path) : undefined;
    return text === undefined ? undefined : [{ text }];
  };
  // A step is `npm run NAME` or `make NAME`. Once a target is named, so is all that it needs.
  const isNamed = ({ name }: TrailStep): boolean => {
    const [program = '', ...rest] = name.split(' ');
    if (program === 'make')
      return invocations.some(
        (each) => each.program === 'make' && optionsOf(each).operands.some((word) => /^[^=\d][^=]*$/.test(word)),
      );
    return (
      RUNS_SCRIPTS.has(program) &&
      rest[0] === 'run' &&
      words.some((word) => [word, `pre${word}`, `post${word}`].includes(rest[1] ?? ''))
    );
  };
  const all = joined(
    comparedActions(call, 'deep').map((action) => readAction(action, call, { ...options, projectFile })),
  );
  const scripted = all.invocations.filter(({ trail }) => trail.some(isNamed));
  try {
    return {
      invocations: scripted,
      shapes: shaper.shapesIn(scripted, disk),
      effects: new Effects(scripted, new Budget().spend),
    };
  } catch (error) {
    // The project's own scripts are no reason to refuse a call.
    if (error instanceof PastLimit) return undefined;
    throw error;
  }
}

function readAction(action: Action, call: Call, options: ReadOptions): Reading {
  const { reach, programs, calls, scripts, disk, projectFile } = options;
  const { cwd, variables, remote } = call;
  const start: Start = {
    reach,
    cwd,
    variables,
    remote,
    programs,
    calls,
    agentFile: (path) => projectFile?.(path) ?? scripts.versionsOf(path),
    disk: remote ? undefined : disk,
  };
  switch (action.kind) {
    case 'shell':
      return read(action.text, 'shell', start);
    case 'code':
      return readContinuedCode(action, start);
    case 'script':
      return readScheduledScript(action, start);
    case 'input':
      return read(action.text, 'shell', { ...start, cwd: UNKNOWN });
    case 'tool':
      return readToolAction(action, call, (inner, at) => readAction(inner, at, options));
    case 'job':
    case 'memory':
    case 'read':
    case 'unread':
      return joined([]);
    default:
      return joined(
        withPathsCorrected(action, cwd, disk).map((each) => readFileAction(each, call, (path) => scripts.textOf(path))),
      );
  }
}

function joined(readings: Reading[]): Reading {
  return {
    invocations: readings.flatMap(({ invocations }) => invocations),
    writes: readings.flatMap(({ writes }) => writes),
    limit: readings.find(({ limit }) => limit)?.limit,
  };
}
