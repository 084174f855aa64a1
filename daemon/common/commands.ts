// The commands that are the same at a terminal, after `!scar` and after `/scar`.

export interface CommandHelp {
  /** The arguments that follow the command's name. */
  takes: string;
  help: string;
  /** For the help in a chat, which has no `--help` for each command. */
  options?: string;
  /** Anybody may use it, and not only the owner. */
  open?: boolean;
}

// prettier-ignore
export const COMMANDS = {
  list: { takes: '[id]', help: 'show the scars and rules, or all about one', open: true },
  deny: { takes: '<command...>', help: 'block a command, or with `last` the latest No', options: '--here --shared --why --branch --unless' },
  ask: { takes: '<command...>', help: 'make agents ask you before a command', options: '--here --shared --why --branch --unless' },
  protect: { takes: '<path...>', help: 'keep agents from changing some files', options: '--shared --why --branch' },
  hide: { takes: '<path...>', help: 'keep the model from reading some files', options: '--shared --why --branch' },
  pass: { takes: '[code]', help: 'let a blocked call run once; `last` is the latest' },
  undo: { takes: '[what] [paths...]', help: 'list changes; undo `last`, `turn`, an id or a path', options: '--dry-run --force' },
  diff: { takes: '[what] [paths...]', help: 'show what `last`, `turn` or an id changed' },
  forget: { takes: '<id...>', help: 'end some scars, or with `last` the latest' },
  except: { takes: '<id> <places...>', help: 'let a scar, or `all`, ignore some paths or names, with commas between them' },
  unexcept: { takes: '<id> [places...]', help: 'take back some exceptions, or all of them' },
  narrow: { takes: '<id>', help: 'let a scar guard only the targets that you denied' },
  soften: { takes: '<id>', help: 'make a scar ask instead of blocking' },
  harden: { takes: '<id>', help: 'make a scar block' },
  spare: { takes: '<id> <on|off>', help: 'say whether a scar lets agents delete scratch' },
  expire: { takes: '<id> <duration>', help: 'end a scar after 30m, 12h, 7d or 2w, or `never`' },
  pause: { takes: '<duration>', help: 'switch the scars off for a while; in Hermes, for one chat' },
  resume: { takes: '', help: 'end the pause' },
  check: { takes: '<command...>', help: 'say whether a command would be stopped', open: true },
  explain: { takes: '<command...>', help: 'show how a command is read', open: true },
  history: { takes: '[count|span]', help: 'show what happened, such as in the last `7d`' },
  status: { takes: '', help: 'show what is guarded, and any fault' },
  set: { takes: '<key> <value...>', help: 'change a setting' },
  export: { takes: '[file]', help: 'write your scars to a file for `scar import`' },
} satisfies Record<string, CommandHelp>;

export type CommandName = keyof typeof COMMANDS;

/** The headings of the help, the most used first. Some of these commands exist only at a terminal. */
export const COMMAND_GROUPS = Object.entries({
  'Everyday commands:': 'list deny ask protect hide pass undo diff forget check history status',
  'Changing a scar:': 'except unexcept narrow soften harden spare expire',
  'Now and then:': 'pause resume explain set export import',
  'Setting up:': 'setup doctor demo uninstall',
  'The daemon:': 'start stop logs serve',
  'Hermes only:': 'approvals memory',
}).map(([heading, names]) => ({ heading, names: names.split(' ') }));
