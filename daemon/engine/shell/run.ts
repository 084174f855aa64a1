import type { Frame } from './frame.js';
import { programName, RUN_DOWNLOAD } from '../invocation.js';
import { runAwk } from './programs/awk.js';
import { BUILTINS } from './programs/builtins.js';
import { runParallel, runXargs } from './programs/fan-out.js';
import { runFind } from './programs/find.js';
import { runGit } from './programs/git.js';
import { interpreterFor, runInterpreter } from './programs/interpreters.js';
import { afterLeadingWords } from './programs/leading-words.js';
import { PRINTERS, unknownOutput } from './programs/printers.js';
import { REMOVERS } from './programs/removers.js';
import { runAgentFile, runEval, runShell, runSource, runTrap, SHELLS } from './programs/shells.js';
import { runSqlClient, SQL_CLIENTS } from './programs/sql-clients.js';
import { runWrapper } from './programs/unwrap.js';
import { DOWNLOAD } from '../unknown.js';

/** Reads what a program does with its arguments. Returns what it prints, or undefined if that is unknown. */
export type Handler = (args: string[], frame: Frame, program: string) => string | undefined;

function handlerFor(program: string, deep: boolean): Handler | undefined {
  if (SHELLS.has(program)) return runShell;
  if (interpreterFor(program)) return runInterpreter;
  switch (program) {
    case 'find':
    case 'gfind':
      return runFind;
    case 'xargs':
      return runXargs;
  }
  if (!deep) return undefined;
  switch (program) {
    case 'eval':
      return runEval;
    case 'trap':
      return runTrap;
    case 'source':
    case '.':
      return runSource;
    case 'parallel':
      return runParallel;
    case 'awk':
    case 'gawk':
    case 'mawk':
    case 'nawk':
      return runAwk;
  }
  return (
    BUILTINS.get(program) ??
    PRINTERS.get(program) ??
    REMOVERS.get(program) ??
    (SQL_CLIENTS.includes(program) ? runSqlClient : undefined)
  );
}

/** Records a program and all that it would run in turn. Returns what it prints. */
export function run(typed: readonly string[], frame: Frame): string {
  const [word = '', ...args] = canonical(typed);
  const program = programName(word);
  if (word.startsWith(DOWNLOAD)) return frame.follow('download', 'effect', recordDownload);
  if (program === 'git') return runGit(args, frame) ?? unknownOutput(frame);
  frame.record([program, ...args]);
  const script = word.includes('/') ? runAgentFile(word, args, frame) : undefined;
  if (script !== undefined) return script;
  const handler = handlerFor(program, frame.deep) ?? frame.reader.place.programs?.get(program);
  const wrapped = runWrapper(program, args, frame);
  return wrapped ?? (handler ? handler(args, frame, program) : guess(program, args, frame)) ?? unknownOutput(frame);
}

/** One name for a program that has several: `git-reset`, `docker-compose`, `rimraf@5`. */
function canonical(words: readonly string[]): readonly string[] {
  const [word = '', ...args] = words;
  const [, program, subcommand] = /^(git|docker|podman)-([a-z-]+)$/.exec(programName(word)) ?? [];
  if (program && subcommand) return [program, subcommand, ...args];
  if (word.startsWith('/etc/init.d/')) return ['service', programName(word), ...args];
  return /^[\w-]+@[\w.^~-]+$/.test(word) ? [word.slice(0, word.indexOf('@')), ...args] : words;
}

function recordDownload(frame: Frame): string {
  frame.record([RUN_DOWNLOAD]);
  return unknownOutput(frame);
}

function guess(program: string, args: string[], frame: Frame): string | undefined {
  const words = afterLeadingWords(program, args, frame.trail);
  return words && frame.follow(program, 'guess', (inner) => run(words, inner));
}
