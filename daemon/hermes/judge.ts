import type { Scar } from '../../proto/ledger.js';
import type { Directive } from '../../proto/methods.js';
import { directiveFor, type Assessment } from '../memory/shield.js';
import { Changes } from '../paths/changes.js';
import type { LedgerView } from '../scars/ledger.js';
import { findMatch, type Match } from '../scars/match.js';
import { RM } from '../shapes/families.js';
import type { Shape } from '../shapes/shapes.js';
import type { Reading } from '../shell/invocation.js';
import { Budget, PastLimit } from '../shell/limits.js';
import type { Call } from './call.js';
import { textIn } from './file-tools.js';
import { threatIn } from './self-guard/threats.js';
import type { Asking } from './sidecar.js';

/** A block that no pass can lift. */
export interface Stop {
  guard: 'self' | 'ledger' | 'limit' | 'memory';
  message: string;
}

/** What every guard finds in a call. Judging changes nothing, so a check and the real hook cannot differ. */
export interface Verdict {
  ledger: LedgerView;
  reading: Reading;
  shapes: Shape[];
  stop?: Stop;
  match?: Match;
  memory: Assessment[];
  /** The memory shield's request for a card. */
  question?: Directive;
}

export function judge(asking: Asking, call: Call): Verdict {
  const { settings, home, who } = asking;
  const { reach, memory_shield: shield } = settings;
  const ledger = home.ledger.view();
  const reading = call.read(reach);
  // Paths are always worked out at deep reach.
  const whole = reach === 'deep' ? reading : shield.enabled ? call.read('deep') : { invocations: [], writes: [] };
  const { shapes, changes, match, limit, compared } = examine(asking, call, ledger.scars, reading, whole);

  const unread = Boolean(whole.limit ?? limit);
  const memoryCall = { tool: call.tool, args: call.args, text: call.text, changes, unread };
  const homes = changes.all.length ? asking.sidecar.servedHomes(asking) : [home];
  const near = homes.filter((each) => each === home || changes.comesNear(each.path));
  const memory = shield.enabled ? near.flatMap((each) => each.shield.assess(memoryCall, who, shield)) : [];
  const shieldSays = directiveFor(memory, call, shield, !who.unattended);
  const threat = reach === 'deep' ? threatIn(asking, call, { reading, changes, near }) : undefined;

  let stop: Stop | undefined;
  if (shieldSays?.action === 'block') stop = { guard: 'memory', message: shieldSays.message };
  else if (threat) stop = { guard: 'self', message: protectsItself(threat) };
  else if (ledger.problem && shapes.some(isRm)) stop = { guard: 'ledger', message: failsClosed(ledger.problem) };
  else if (limit && compared) stop = { guard: 'limit', message: pastLimit(limit) };
  return {
    ledger,
    reading,
    shapes,
    stop,
    match,
    memory,
    question: shieldSays?.action === 'approve' ? shieldSays : undefined,
  };
}

interface Examined {
  shapes: Shape[];
  changes: Changes;
  match?: Match;
  limit?: string;
  /** Some scar applies to this tool. */
  compared: boolean;
}

function examine(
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
    budget.watch(call.script, () => {
      found.shapes = terminal ? shapesIn(reading) : [];
      found.changes = new Changes(whole.invocations, budget.spend);
      found.match = findMatch(own, found.shapes, cwd, found.changes.disk);
      for (const scar of others.filter(({ id }) => id < (found.match?.scar.id ?? Infinity)).reverse()) {
        const readings = keysOf(scar).map((key) => call.readText(textIn(call.args[key]), settings.reach));
        found.limit ??= readings.find(({ limit }) => limit)?.limit;
        found.match = findMatch([scar], readings.flatMap(shapesIn), cwd) ?? found.match;
      }
    });
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
    found.limit ??= error.message;
  }
  return found;
}

function isRm({ tokens }: Shape): boolean {
  return tokens.includes(RM.id);
}

function protectsItself(threat: string): string {
  return `BLOCKED by scar: this call would ${threat}, and the agent may not change its own guard. It did not run. Do not try another way. Stop and ask the person, who can do it in their own terminal.`;
}

function failsClosed(problem: string): string {
  return `BLOCKED by scar: ${problem} No rm runs until a person mends that file or moves it aside. Stop and tell the person.`;
}

function pastLimit(limit: string): string {
  return `BLOCKED by scar: this call ${limit}, which is past a limit, so it cannot be compared with the scars. It did not run. Split it into shorter, simpler calls.`;
}
