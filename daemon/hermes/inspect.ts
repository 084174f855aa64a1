import type { Scar } from '../../proto/ledger.js';
import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { preview } from '../common/redact.js';
import { count, oneLine } from '../common/text.js';
import { inZone, stamp, toMinute } from '../common/time.js';
import { asStored, findMatch, receipt } from '../scars/match.js';
import { showUnknown } from '../engine/unknown.js';
import { Call } from './call.js';
import { judge, type Verdict } from './judge.js';
import { withReceipt } from './learn.js';
import type { Asking } from './sidecar.js';

// The questions that anybody may ask. None of them writes anything or counts as a block.

function absent({ home }: Asking): string {
  return `The ledger file is absent (${home.ledger.path}): nothing has been denied here yet.`;
}

export function check(asking: Asking, call: Call): Outcome {
  const verdict = judge(asking, call);
  const { ledger, stop, match } = verdict;
  const blocked = Boolean(stop ?? match);
  if (ledger.problem) {
    const next = `${blocked ? 'This call would be stopped.' : 'This call would run.'} Mend the file, or move it aside.`;
    throw new Refusal('ledger_unreadable', ledger.problem, next, { blocked });
  }
  if (stop?.guard === 'limit')
    throw new Refusal('shape_invalid', stop.message, 'The call would be stopped.', { blocked });
  const found = match ? { scar: withReceipt(match.scar) } : { scars: ledger.scars.length };
  return done(ledger.state, summary(asking, verdict), { covered: Boolean(match), blocked, ...found });
}

function summary(asking: Asking, { ledger, stop, match, question }: Verdict): string {
  if (stop) return `It would be stopped. ${stop.message}`;
  if (match)
    return `It would be stopped by ${receipt(match.scar)}: ${asking.shaper.describe(match.scar.danger_tokens)}.`;
  if (question) return 'No scar covers it, but the memory shield would ask first.';
  return `It would run. ${ledger.state === 'absent' ? absent(asking) : `No scar covers it (${count(ledger.scars.length, 'scar')}).`}`;
}

const EXPLAINED = 100;

export function explain(asking: Asking, command: string): Outcome {
  const verdict = judge(asking, new Call(asking, 'terminal', { command }));
  const { reading, shapes, ledger, stop, match } = verdict;
  const shown = (text: string): string => preview(showUnknown(text), 200);
  const invocations = reading.invocations.slice(0, EXPLAINED).map((invocation) => {
    const own = shapes.filter((shape) => shape.invocation === invocation);
    return {
      words: shown(
        [invocation.program, ...invocation.args.map((word) => (/\s/.test(word) ? `'${word}'` : word))].join(' '),
      ),
      trail: invocation.trail.map(({ name }) => shown(name)),
      tokens: own.map(({ tokens }) => tokens),
      scar: findMatch(ledger.scars, own, asking.cwd)?.scar.id ?? null,
    };
  });
  const lines = invocations.flatMap(({ words, trail, tokens, scar }, index) => [
    `${index + 1}. ${words}`,
    ...(trail.length ? [`   trail: ${trail.join(' > ')}`] : []),
    ...tokens.map((each) => `   shape: ${asking.shaper.describe(each)}`),
    ...(scar ? [`   covered by scar #${scar}`] : []),
  ]);
  if (reading.invocations.length > EXPLAINED) lines.push(`and ${reading.invocations.length - EXPLAINED} more`);
  if (reading.limit) lines.push(`Not read whole: the call ${reading.limit}.`);
  lines.push(!stop && ledger.problem ? `It would run. ${ledger.problem}` : summary(asking, verdict));
  return done(ledger.state, lines.join('\n'), {
    covered: Boolean(match),
    blocked: Boolean(stop ?? match),
    invocations,
  });
}

export function list(asking: Asking, limit = Infinity): Outcome {
  const { state, scars } = asking.home.ledger.readable();
  if (state === 'absent') return done(state, absent(asking), { scars: [] });
  const rows = scars.slice(-limit).map((scar) => listed(asking, scar));
  const full = scars.length >= asking.settings.max_scars ? ' The ledger is full: no further deny is kept.' : '';
  const heading = `${count(scars.length, 'scar')}${rows.length < scars.length ? `, the newest ${rows.length} shown` : ''}.${full}`;
  return done(state, [heading, ...rows.map(({ text }) => text)].join('\n'), { scars: rows.map(({ row }) => row) });
}

function listed({ home, shaper, caller, sidecar }: Asking, scar: Scar): { row: object; text: string } {
  let stops = 0;
  let last: ReturnType<typeof inZone> | undefined;
  sidecar.quietly('read the history', () => {
    const block = home.journal.lastBlock(scar);
    if (block) [stops, last] = [block.stops ?? 1, inZone(caller.utc_offset, block.ts * 1000)];
  });
  const facts = [
    last ? `stopped ${count(stops, 'call')}, last on ${toMinute(last)}` : 'has stopped no call yet',
    ...(scar.exceptions ? [`except in ${scar.exceptions.map(oneLine).join(', ')}`] : []),
    ...(scar.expires_at ? [`expires ${asStored(scar.expires_at)}`] : []),
  ];
  return {
    row: { ...withReceipt(scar), stops, last_stop: last ? stamp(last) : null },
    text: `${receipt(scar)}\n  ${shaper.describe(scar.danger_tokens)}: ${scar.preview}\n  ${facts.join('; ')}`,
  };
}
