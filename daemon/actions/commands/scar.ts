import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { firstWord } from '../../common/text.js';
import { expire, harden, scarNamed, soften, spare } from '../amend.js';
import { requireOwner, shellRequest, type Asking } from '../asking.js';
import { except, unexcept } from '../except.js';
import { forget } from '../forget.js';
import { history } from '../history.js';
import { check, explain } from '../inspect.js';
import { denyInWords } from '../learn.js';
import { list } from '../list.js';
import { pass } from '../pass.js';
import { inLastChat, pause, resume } from '../pause.js';
import { set } from '../set.js';
import { statusInWords } from '../status.js';

interface Verb {
  usage: string;
  help: string;
  /** Anybody may use it, and not only the owner. */
  open?: boolean;
  /** `masked` is `rest` after the host's redactor. */
  run(asking: Asking, rest: string, masked: string): Outcome | Promise<Outcome>;
}

const VERBS: Verb[] = [
  {
    usage: 'list',
    help: 'every scar, and how often it has stopped a call',
    open: true,
    run: (asking) => list(asking),
  },
  {
    usage: 'check <command>',
    help: 'whether a command would be stopped',
    open: true,
    run: (asking, command) => check(asking, shellRequest(asking, command)),
  },
  {
    usage: 'explain <command>',
    help: 'how a command is read',
    open: true,
    run: (asking, command) => explain(asking, shellRequest(asking, command)),
  },
  {
    usage: 'deny <command>',
    help: "keep a command's shape now",
    run: (asking, command, masked) => denyInWords(asking, shellRequest(asking, command, { masked }), 'typed'),
  },
  { usage: 'forget <id>', help: 'remove a scar', run: (asking, id) => forget(asking, scarNamed(asking, id)) },
  { usage: 'pass [code|last]', help: 'let one blocked call through once, or list the recent blocks', run: pass },
  { usage: 'except <id>|all <place>, ...', help: 'let a scar ignore some paths or names', run: except },
  { usage: 'unexcept <id>|all [place, ...]', help: 'undo some exceptions, or all of them', run: unexcept },
  { usage: 'spare <id> on|off', help: "let the agent's own scratch and proven caches be deleted", run: spare },
  { usage: 'soften <id>', help: 'make a scar ask on a card instead of blocking', run: soften },
  { usage: 'harden <id>', help: 'make it block again', run: harden },
  { usage: 'expire <id> <duration>', help: 'end a scar after 30m, 12h, 7d or 2w; `never` undoes it', run: expire },
  { usage: 'pause <duration>', help: 'suspend the scars in this chat', run: pause },
  { usage: 'resume', help: 'end the pause', run: resume },
  { usage: 'set <key> <value>', help: 'change a setting', run: set },
  { usage: 'status', help: 'the guards in force, any pause and any fault', run: statusInWords },
  { usage: 'history [count]', help: 'scars kept, calls blocked, passes and forgets', run: history },
];

const ALIASES = new Map(
  Object.entries({ '': 'list', ls: 'list', scars: 'list', test: 'check', never: 'deny', undo: 'forget' }),
);

function helpFor({ scarCommand }: Asking): string {
  const lines = VERBS.map(({ usage, help, open }) => `${scarCommand} ${usage}: ${help}${open ? '' : ' (owner only)'}`);
  return lines.join('\n');
}

export function scarCommand(asking: Asking, text: string, masked: string): Outcome | Promise<Outcome> {
  const [word, rest] = firstWord(text);
  if (['help', '-h', '--help'].includes(word)) return done('help', helpFor(asking));
  const name = ALIASES.get(word) ?? word;
  const verb = VERBS.find(({ usage }) => firstWord(usage)[0] === name);
  if (!verb) throw new Refusal('bad_argument', `Unknown option: ${preview(word, 40)}`, `\n${helpFor(asking)}`);
  if (!verb.open) requireOwner(asking.who, `scar ${verb.usage}`);
  if (verb.usage.includes('<') && !rest) {
    throw new Refusal('bad_argument', 'Something is missing.', `Use: ${asking.scarCommand} ${verb.usage}`);
  }
  return verb.run(inLastChat(asking), rest, firstWord(masked)[1]);
}
