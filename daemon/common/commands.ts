// The commands that are the same at a terminal, after `!scar` and after `/scar`.

export interface CommandHelp {
  /** What follows its name. */
  takes: string;
  help: string;
  /** Anybody may use it, and not only the owner. */
  open?: boolean;
}

// prettier-ignore
export const COMMANDS = {
  list: { takes: '', help: 'show every scar: what it stops, where and why', open: true },
  deny: { takes: '<command...>', help: 'say never to a command, or with `last` to the latest No or damage; takes --here, --shared, --why, --branch and --unless' },
  ask: { takes: '<command...>', help: 'make agents ask you before a command; takes the options of deny' },
  protect: { takes: '<path...>', help: 'let no tool change, move or remove a file, a folder or what a pattern matches; takes --shared, --why and --branch' },
  hide: { takes: '<path...>', help: 'keep a file, a folder or what a pattern matches from the model; takes the options of protect' },
  pass: { takes: '[code]', help: 'let one blocked call through once (`last` for the latest), or list the recent blocks' },
  undo: { takes: '[what] [paths...]', help: 'list what calls have changed, or take back `last`, `turn`, an id or a path; takes --dry-run and --force' },
  diff: { takes: '[what] [paths...]', help: 'show the lines that `last`, `turn` or an id changed, or the latest change to a path' },
  forget: { takes: '<id...>', help: 'end some scars, or with `last` the latest' },
  except: { takes: '<id> <places...>', help: 'let a scar, or `all`, ignore some paths or names, with commas between them' },
  unexcept: { takes: '<id> [places...]', help: 'take back some exceptions, or all of them' },
  narrow: { takes: '<id>', help: 'let a scar guard only the files or names that you denied' },
  soften: { takes: '<id>', help: 'make a scar ask instead of blocking' },
  harden: { takes: '<id>', help: 'make a scar block' },
  spare: { takes: '<id> <on|off>', help: 'say whether agents may delete what they made, caches and build output' },
  expire: { takes: '<id> <duration>', help: 'end a scar after 30m, 12h, 7d or 2w, or `never`' },
  pause: { takes: '<duration>', help: 'switch the scars off for a while; in Hermes, for one chat' },
  resume: { takes: '', help: 'end the pause' },
  check: { takes: '<command...>', help: 'say whether a command would be stopped', open: true },
  explain: { takes: '<command...>', help: 'show how a command is read', open: true },
  history: { takes: '[count|span]', help: 'show what was refused, stopped, destroyed and changed, such as in the last `7d`' },
  status: { takes: '', help: 'show what is guarded, what scar did this week, and any fault' },
  set: { takes: '<key> <value...>', help: 'change a setting' },
  export: { takes: '[file]', help: 'write the lasting scars to a file that `scar import` takes' },
} satisfies Record<string, CommandHelp>;

export type CommandName = keyof typeof COMMANDS;
