import type { Scar } from '../../proto/ledger.js';
import { Changes } from '../engine/paths/changes.js';
import { findMatch, type Match } from '../scars/match.js';
import type { Shape } from '../engine/shapes/shapes.js';
import type { Reading } from '../engine/invocation.js';
import { Budget, MAX_CHARACTERS, PastLimit } from '../engine/limits.js';
import type { Call } from './call.js';
import { textIn } from './file-tools.js';
import type { Asking } from './sidecar.js';

interface Examined {
  shapes: Shape[];
  changes: Changes;
  match?: Match;
  limit?: string;
  /** Some scar applies to this tool. */
  compared: boolean;
}

/** Works out a call's shapes, the scar that covers them and, from the `whole` reading, its paths, under one deadline. */
export function examine(
  { settings, shaper, cwd }: Asking,
  call: Call,
  scars: Scar[],
  reading: Reading,
  whole: Reading,
): Examined {
  const budget = new Budget();
  const shapesIn = ({ invocations }: Reading): Shape[] =>
    invocations.flatMap((invocation) => (budget.spend(0), shaper.shapesOf(invocation)));
  const terminal = call.isTerminalAt(settings.reach);
  const onCommand = ({ tool, arg_keys }: Scar): boolean =>
    terminal && tool === 'terminal' && arg_keys.includes('command');
  // Only a hand-written row names another tool or key.
  const keysOf = ({ tool, arg_keys }: Scar): string[] =>
    tool === call.tool ? arg_keys.filter((key) => tool !== 'terminal' || key !== 'command') : [];
  const own = scars.filter(onCommand);
  const others = scars.filter((scar) => (scar.arg_keys.length > 1 || !onCommand(scar)) && keysOf(scar).length);
  const found: Examined = {
    shapes: [],
    changes: new Changes([], budget.spend),
    limit: reading.limit,
    compared: own.length + others.length > 0,
  };
  try {
    budget.spend(Math.min(Math.max(sizeOf(reading), sizeOf(whole)), MAX_CHARACTERS));
    {
      found.shapes = terminal ? shapesIn(reading) : [];
      found.changes = new Changes(whole.invocations, budget.spend);
      found.match = findMatch(own, found.shapes, cwd, found.changes.disk);
      for (const scar of others.filter(({ id }) => id < (found.match?.scar.id ?? Infinity)).reverse()) {
        const readings = keysOf(scar).map((key) => call.readText(textIn(call.args[key]), settings.reach));
        found.limit ??= readings.find(({ limit }) => limit)?.limit;
        found.match = findMatch([scar], readings.flatMap(shapesIn), cwd) ?? found.match;
      }
    }
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
    found.limit ??= error.message;
  }
  return found;
}

/** A short command can expand to long words. */
function sizeOf({ invocations }: Reading): number {
  return invocations.reduce(
    (size, { args, stdin }) => args.reduce((sum, word) => sum + word.length, size + stdin.length),
    0,
  );
}
