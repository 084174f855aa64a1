import { UNKNOWN } from '../common/unknown.js';
import type { Disk } from '../disk/disk.js';
import { comparedActions, type Action, type Call } from './call.js';
import { Effects } from './effects.js';
import { readFileAction } from './file-actions.js';
import { readContinuedCode, readScheduledScript } from './follow-ups.js';
import type { Reading } from './invocation.js';
import { Budget, PastLimit } from './limits.js';
import type { Scripts } from './scripts.js';
import type { Shaped, Shaper } from './shapes/shapes.js';
import { read, type Start } from './shell/read.js';

/** What a request is read with. */
export interface ReadOptions extends Pick<Start, 'reach' | 'programs' | 'calls'> {
  shaper: Shaper;
  scripts: Scripts;
  disk: Disk;
  /** Paths are worked out at deep reach, whatever the reach of the scars is. */
  needsPaths: boolean;
}

/** All that a call would do. `invocations` and `shapes` are what scars are compared with. */
export interface Analysis extends Shaped {
  /** The deep reading, file actions included. Empty unless paths are needed. */
  deep: Reading;
  effects: Effects;
  /** Why scars could not be compared with all of the call, worded to follow "the call". */
  limit?: string;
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
    deep.limit ??= error.message;
  }
  if (reach === 'deep') analysis.limit ??= deep.limit;
  return analysis;
}

function readAction(action: Action, call: Call, { reach, programs, calls, scripts, disk }: ReadOptions): Reading {
  const { cwd, variables, remote } = call;
  const start: Start = {
    reach,
    cwd,
    variables,
    remote,
    programs,
    calls,
    agentFile: (path) => scripts.versionsOf(path),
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
    case 'job':
    case 'memory':
      return joined([]);
    default:
      return readFileAction(action, call, (path) => scripts.textOf(path));
  }
}

function joined(readings: Reading[]): Reading {
  return {
    invocations: readings.flatMap(({ invocations }) => invocations),
    writes: readings.flatMap(({ writes }) => writes),
    limit: readings.find(({ limit }) => limit)?.limit,
  };
}
