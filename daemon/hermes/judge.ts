import type { Directive } from '../../proto/methods.js';
import { directiveFor, type Assessment } from '../memory/shield.js';
import type { LedgerView } from '../scars/ledger.js';
import type { Match } from '../scars/match.js';
import { RM } from '../engine/shapes/families.js';
import type { Shape } from '../engine/shapes/shapes.js';
import type { Reading } from '../engine/invocation.js';
import type { Call } from './call.js';
import { examine } from './examine.js';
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
