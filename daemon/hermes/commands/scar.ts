import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { cut, firstWord, oneLine } from '../../common/text.js';
import { inZone, toMinute } from '../../common/time.js';
import { preview } from '../../common/redact.js';
import { Call } from '../call.js';
import { forget } from '../forget.js';
import { check, explain, list } from '../inspect.js';
import { denyInWords } from '../learn.js';
import type { Asking } from '../sidecar.js';
import { requireOwner } from '../who.js';
import { except, expire, pass, scarNamed, unexcept } from './ways-through.js';

interface Verb {
  usage: string;
  help: string;
  owner?: boolean;
  run(asking: Asking, rest: string, masked: string): Outcome;
}

const terminal = (asking: Asking, command: string): Call => new Call(asking, 'terminal', { command });

// prettier-ignore
const VERBS = new Map<string, Verb>(Object.entries({
  list: { usage: 'list', help: 'every scar, and how often it has stopped a call', run: (asking) => list(asking) },
  check: { usage: 'check <command>', help: 'whether a command would be stopped', run: (asking, rest) => check(asking, terminal(asking, rest)) },
  explain: { usage: 'explain <command>', help: 'how a command is read', run: explain },
  deny: { usage: 'deny <command>', help: "keep a command's shape now", owner: true,
    run: (asking, rest, masked) => denyInWords(asking, terminal(asking, rest), masked, 'typed') },
  forget: { usage: 'forget <id>', help: 'remove a scar', owner: true, run: (asking, rest) => forget(asking, scarNamed(asking, rest)) },
  pass: { usage: 'pass [code]', help: 'let one blocked call through once, or list the recent blocks', owner: true, run: pass },
  except: { usage: 'except <id> <path or folder name>', help: 'let a scar ignore one place', owner: true, run: except },
  unexcept: { usage: 'unexcept <id> [path or folder name]', help: 'undo one exception, or all of them', owner: true, run: unexcept },
  expire: { usage: 'expire <id> <duration>', help: 'end a scar after 30m, 12h, 7d or 2w; `never` undoes it', owner: true, run: expire },
  history: { usage: 'history [count]', help: 'scars kept, calls blocked, passes and forgets', owner: true, run: history },
} satisfies Record<string, Verb>));

const ALIASES = new Map(
  Object.entries({ '': 'list', ls: 'list', scars: 'list', test: 'check', never: 'deny', undo: 'forget' }),
);

const HELP = [...VERBS.values()]
  .map(({ usage, help, owner }) => `/scar ${usage}: ${help}${owner ? ' (owner only)' : ''}`)
  .join('\n');

export function scarCommand(asking: Asking, text: string, masked: string): Outcome {
  const [word, rest] = firstWord(text);
  if (['help', '-h', '--help'].includes(word)) return done('help', HELP);
  const verb = VERBS.get(ALIASES.get(word) ?? word);
  if (!verb) throw new Refusal('bad_argument', `Unknown option: ${preview(word, 40)}`, `\n${HELP}`);
  if (verb.owner) requireOwner(asking.who, `scar ${verb.usage}`);
  if (verb.usage.includes('<') && !rest)
    throw new Refusal('bad_argument', 'Something is missing.', `Use: /scar ${verb.usage}`);
  return verb.run(asking, rest, firstWord(masked)[1]);
}

function history({ home, caller }: Asking, rest: string): Outcome {
  if (!/^([1-9]\d{0,3})?$/.test(rest))
    throw new Refusal('bad_argument', 'The count must be a number.', 'Use: /scar history 50');
  const entries = home.journal
    .entries()
    .slice(-Number(rest || 20))
    .reverse()
    .map(({ ts, event, surface, preview: text, scar }) => ({
      ts,
      event,
      surface,
      preview: preview(text),
      scar: scar ? parseInt(scar, 10) : null,
    }));
  const lines = entries.map(({ ts, event, surface, preview: text, scar }) =>
    oneLine(
      `${toMinute(inZone(caller.utc_offset, ts * 1000))} ${event}${scar ? `, scar #${scar}` : ''} (${surface}): ${cut(text, 120)}`,
    ),
  );
  return done('read', lines.length ? ['Newest first:', ...lines].join('\n') : 'Nothing has happened here yet.', {
    entries,
  });
}
