import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { firstWord } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { shellCall } from '../calls.js';
import { history } from '../history.js';
import { denyInWords } from '../learn.js';
import { pause, resume } from '../pauses.js';
import { requireOwner, type Services } from '../services.js';
import { expire, harden, scarNamed, soften, spare } from './amend.js';
import { except, unexcept } from './except.js';
import { forget } from './forget.js';
import { check, explain } from './inspect.js';
import { list } from './list.js';
import { pass } from './pass.js';
import { set } from './set.js';
import { statusInWords } from './status.js';

interface Verb {
  usage: string;
  help: string;
  /** Anybody may use it, and not only the owner. */
  open?: boolean;
  /** `masked` is `rest` after the host's redactor. */
  run(services: Services, caller: Caller, rest: string, masked: string): Outcome | Promise<Outcome>;
}

const VERBS: Verb[] = [
  {
    usage: 'list',
    help: 'every scar, and how often it has stopped a call',
    open: true,
    run: (services, caller) => list(services, caller),
  },
  {
    usage: 'check <command>',
    help: 'whether a command would be stopped',
    open: true,
    run: (services, caller, command) => check(services, shellCall(services.home, caller, command)),
  },
  {
    usage: 'explain <command>',
    help: 'how a command is read',
    open: true,
    run: (services, caller, command) => explain(services, shellCall(services.home, caller, command)),
  },
  {
    usage: 'deny <command>',
    help: "keep a command's shape now",
    run: (services, caller, command, masked) =>
      denyInWords(services, shellCall(services.home, caller, command, masked), 'typed'),
  },
  {
    usage: 'forget <id>',
    help: 'remove a scar',
    run: (services, caller, id) => forget(services, caller, scarNamed(services.home, id)),
  },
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

function helpFor({ scarCommand }: Caller): string {
  const lines = VERBS.map(({ usage, help, open }) => `${scarCommand} ${usage}: ${help}${open ? '' : ' (owner only)'}`);
  return lines.join('\n');
}

/** A command may come with no chat. It then means the chat that last called from the same channel. */
function inLastChat({ home }: Services, caller: Caller): Caller {
  if (caller.chat || !caller.channel) return caller;
  return { ...caller, chat: home.liveChats.newest(({ channel }) => channel === caller.channel)?.key };
}

export function scarCommand(
  services: Services,
  caller: Caller,
  text: string,
  masked: string,
): Outcome | Promise<Outcome> {
  const [word, rest] = firstWord(text);
  if (['help', '-h', '--help'].includes(word)) return done('help', helpFor(caller));
  const name = ALIASES.get(word) ?? word;
  const verb = VERBS.find(({ usage }) => firstWord(usage)[0] === name);
  if (!verb) throw new Refusal('bad_argument', `Unknown option: ${preview(word, 40)}`, `\n${helpFor(caller)}`);
  if (!verb.open) requireOwner(caller, `scar ${verb.usage}`);
  if (verb.usage.includes('<') && !rest) {
    throw new Refusal('bad_argument', 'Something is missing.', `Use: ${caller.scarCommand} ${verb.usage}`);
  }
  return verb.run(services, inLastChat(services, caller), rest, firstWord(masked)[1]);
}
