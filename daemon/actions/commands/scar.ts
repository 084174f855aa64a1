import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { COMMAND_GROUPS, COMMANDS, type CommandHelp, type CommandName } from '../../common/commands.js';
import { preview } from '../../common/redact.js';
import { firstWord } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { shellCall } from '../calls.js';
import { hiddenAt } from '../hidden/output.js';
import { history } from '../history.js';
import { pause, resume } from '../pauses.js';
import { requireOwner, type Services } from '../services.js';
import { undo } from '../undo/command.js';
import { diff } from '../undo/diff.js';
import { expire, harden, narrow, soften, spare } from './amend.js';
import { ask, deny } from './deny.js';
import { except, unexcept } from './except.js';
import { exportScars } from './export.js';
import { forgetNamed } from './forget.js';
import { check, explain } from './inspect.js';
import { list, listOne } from './list.js';
import { pass } from './pass.js';
import { hide, protect } from './protect.js';
import { set } from './set.js';
import { statusInWords } from './status.js';

/** `masked` is `rest` after the host's redactor. */
type Action = (services: Services, caller: Caller, rest: string, masked: string) => Outcome | Promise<Outcome>;

/** A rule's words are stored, so the redactor must first know the hidden values. */
function withValuesKnown(action: Action): Action {
  return async (services, caller, rest, masked) => {
    await hiddenAt(services, caller);
    return action(services, caller, rest, masked);
  };
}

const ACTIONS: Record<CommandName, Action> = {
  list: (services, caller, name) => (name ? listOne(services, caller, name) : list(services, caller)),
  check: (services, caller, command) => check(services, shellCall(services.home, caller, command)),
  explain: (services, caller, command) => explain(services, shellCall(services.home, caller, command)),
  forget: forgetNamed,
  status: statusInWords,
  export: exportScars,
  deny: withValuesKnown(deny),
  ask: withValuesKnown(ask),
  protect,
  hide,
  pass,
  undo,
  diff,
  except,
  unexcept,
  narrow,
  soften,
  harden,
  spare,
  expire,
  pause,
  resume,
  history,
  set,
};

const ALIASES = new Map(Object.entries({ '': 'list', ls: 'list', scars: 'list', test: 'check', never: 'deny' }));

const usageOf = (name: string): string => `${name} ${COMMANDS[name as CommandName].takes.replaceAll('...', '')}`.trim();

function helpLines({ scarCommand, owner }: Caller, names: string[]): string[] {
  return names
    .filter((name) => Object.hasOwn(COMMANDS, name))
    .map((name) => {
      const { help, options, open }: CommandHelp = COMMANDS[name as CommandName];
      const remarks = [options, !open && !owner && 'owner only'].filter(Boolean).join('; ');
      return `${scarCommand} ${usageOf(name)}: ${help}${remarks && ` (${remarks})`}`;
    });
}

function helpFor(caller: Caller): string {
  const groups = COMMAND_GROUPS.map(({ heading, names }) => [heading, ...helpLines(caller, names)]);
  return groups
    .filter((lines) => lines.length > 1)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function unknownCommand(caller: Caller, word: string): Refusal {
  const everyday = helpLines(caller, COMMAND_GROUPS[0]?.names ?? []);
  const next = ['', ...everyday, `For the others: ${caller.scarCommand} help`].join('\n');
  return new Refusal('bad_argument', `Unknown option: ${preview(word, 40)}`, next);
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
  if (!Object.hasOwn(COMMANDS, name)) throw unknownCommand(caller, word);
  const { takes, open }: CommandHelp = COMMANDS[name as CommandName];
  // `undo` has a form that an agent may use, so it checks for itself.
  if (!open && name !== 'undo') requireOwner(caller, `scar ${usageOf(name)}`);
  if (takes.includes('<') && !rest)
    throw new Refusal('bad_argument', 'Something is missing.', `Use: ${caller.scarCommand} ${usageOf(name)}`);
  return ACTIONS[name as CommandName](services, inLastChat(services, caller), rest, firstWord(masked)[1]);
}
