import { DOWNLOAD, UNKNOWN } from '../../common/unknown.js';
import { isWithin } from '../../disk/paths.js';
import { isMcpName, mcpProgram } from '../../programs/mcp.js';
import { Options } from '../../programs/options.js';
import { RELEASE_CHANNELS } from '../../programs/program.js';
import { CLOUD_VALUED } from '../../programs/buckets.js';
import { programName, RUN_DOWNLOAD } from '../invocation.js';
import type { Frame, Handler } from './frame.js';
import type { StartingPoint } from './reader.js';
import { runAwk } from './readers/awk.js';
import { BUILTINS, runTrap } from './readers/builtins.js';
import { runParallel, runXargs } from './readers/fan-out.js';
import { runFd } from './readers/fd.js';
import { runFind } from './readers/find.js';
import { runGit } from './readers/git.js';
import { interpreterFor, runInterpreter } from './readers/interpreters.js';
import { afterLeadingWords } from './readers/leading-words.js';
import { runMake } from './readers/make.js';
import { runMktemp } from './readers/mktemp.js';
import { runAllScripts, runNode, runPackageManager } from './readers/package-managers.js';
import { PRINTERS, unknownOutput } from './readers/printers.js';
import { REMOVERS } from './readers/removers.js';
import { runAgentFile, runCrontab, runEval, runShell, runSource, SHELLS } from './readers/shells.js';
import { runSqlClient, SQL_CLIENTS } from './readers/sql-clients.js';
import { runWrapper } from './readers/unwrap.js';

function each(programs: Iterable<string>, handler: Handler): [string, Handler][] {
  return [...programs].map((program) => [program, handler]);
}

const AT_EVERY_REACH = new Map([...each(SHELLS, runShell), ['find', runFind], ['xargs', runXargs]]);

const AT_DEEP_REACH = new Map([
  ...BUILTINS,
  ...PRINTERS,
  ...REMOVERS,
  ...each(['source', '.'], runSource),
  ...each(['awk', 'gawk', 'mawk', 'nawk'], runAwk),
  ...each(SQL_CLIENTS, runSqlClient),
  ...each(['npm', 'pnpm', 'yarn', 'bun'], runPackageManager),
  ...each(['npm-run-all', 'run-s', 'run-p'], runAllScripts),
  ...each(['fd', 'fdfind'], runFd),
  ['node', runNode],
  ['make', runMake],
  ['eval', runEval],
  ['trap', runTrap],
  ['parallel', runParallel],
  ['mktemp', runMktemp],
  ['crontab', runCrontab],
]);

function handlerFor(program: string, frame: Frame): Handler | undefined {
  const handler = AT_EVERY_REACH.get(program) ?? (frame.deep ? AT_DEEP_REACH.get(program) : undefined);
  return handler ?? (interpreterFor(program) && runInterpreter);
}

/** A home and the folders above it hold installed programs, so they are no project. */
function isProjectsFile(path: string, { cwd, variables }: StartingPoint): boolean {
  if (!path.startsWith('/')) return !path.startsWith(UNKNOWN);
  return isWithin(path, cwd) && !isWithin(variables.HOME ?? '/', cwd);
}

/** Records a program and all that it would run in turn. Returns what it prints. */
export function run(typed: readonly string[], frame: Frame): string {
  const [word = '', ...args] = canonical(typed);
  const program = programName(word);
  if (word.startsWith(DOWNLOAD)) return frame.follow('download', 'effect', recordDownload);
  if (program === 'git') return runGit(args, frame) ?? unknownOutput(frame);
  const invocation = frame.record([program, ...args]);
  if (word.includes('/') && isProjectsFile(word, frame.reader.start)) invocation.mayBeNamesake = true;
  const script = word.includes('/') ? runAgentFile(word, args, frame) : undefined;
  if (script !== undefined) return script;
  const handler = handlerFor(program, frame) ?? frame.entries.programs?.get(program) ?? guess;
  return runWrapper(program, args, frame) ?? handler(args, frame, program) ?? unknownOutput(frame);
}

/** Homebrew, MacPorts and the BSDs install GNU's programs with a g in front. */
const GNU_NAME =
  /^g(rm|rmdir|unlink|mv|cp|ln|mkdir|mktemp|touch|truncate|shred|dd|chmod|chown|chgrp|install|kill|sed|tar|make|find|xargs|env|nice|nohup|stdbuf|chroot|tee|cat|echo|printf|head|base64|realpath|readlink|dirname|basename|ls)$/;

const HAS_CHANNELS = ['gcloud', 'kubectl', 'oc'];

/** A release channel stands before the subcommands, and changes nothing in what they do. */
function withoutChannel(args: string[]): string[] {
  const { rest } = new Options(args, { valued: `${CLOUD_VALUED} --configuration --context -n --namespace` }, 0);
  return RELEASE_CHANNELS.includes(rest[0] ?? '') ? args.toSpliced(args.length - rest.length, 1) : args;
}

/** One name for a program that has several: `git-reset`, `docker-compose`, `grm`, `rimraf@5`, `gcloud beta`. */
function canonical(words: readonly string[]): readonly string[] {
  const [word = '', ...args] = words;
  const [, program, subcommand] = /^(git|docker|podman)-([a-z-]+)$/.exec(programName(word)) ?? [];
  if (program && subcommand) return [program, subcommand, ...args];
  if (GNU_NAME.test(programName(word)) && !word.startsWith('.')) return [programName(word).slice(1), ...args];
  if (isMcpName(word)) return [mcpProgram(word), ...args];
  if (HAS_CHANNELS.includes(programName(word))) return [word, ...withoutChannel(args)];
  if (word.startsWith('/etc/init.d/')) return ['service', programName(word), ...args];
  return /^[\w-]+@[\w.^~-]+$/.test(word) ? [word.slice(0, word.indexOf('@')), ...args] : words;
}

function recordDownload(frame: Frame): string {
  frame.record([RUN_DOWNLOAD]);
  return unknownOutput(frame);
}

function guess(args: string[], frame: Frame, program: string): string | undefined {
  const words = afterLeadingWords(program, args, frame.trail);
  return words && frame.follow(program, 'guess', (inner) => inner.run(words));
}
