import { UNKNOWN } from '../../common/unknown.js';
import type { CommandLine } from '../../programs/program.js';
import { isOption } from './operands.js';
import { statements } from './sql.js';
import { isDestroyingMethod } from './vocabulary.js';

// Consoles take their commands as text: `mongosh --eval 'db.dropDatabase()'`, `echo FLUSHALL | redis-cli`.

const CONSOLE =
  /(?:cli|client|ctl|sh|shell|sql|cmd)$|^(?:mongo|nsupdate|s?ftp|lftp|influx3?|clickhouse|cockroach|beeline|hive|trino|presto|sqlplus|db2|turso|crash|taos)$/;
const CODE_OPTIONS = [
  '-c',
  '-e',
  '-q',
  '-Q',
  '--command',
  '--eval',
  '-execute',
  '-query',
  '--execute',
  '--query',
  '--query-string',
  '--sql',
  '--statement',
];
const CODE_SUBCOMMANDS = ['eval', 'execute', 'query', 'runner', 'shell', 'sql'];
const SQL_VERB = /^(?:(drop|truncate) \S|(delete) from |match .*\b(delete) )/;
const METHOD = /(?:\.|::)(\w{1,40})(?= ?\(|$|[;\s])/g;
const MAX_LINES = 10_000;

/** What a console is told to do by its input. Any other program's input is data. */
export function inputOf({ program, args }: CommandLine, stdin: string): string {
  return stdin !== UNKNOWN && (CONSOLE.test(program) || takesCode(args)) ? stdin : '';
}

function takesCode(args: string[]): boolean {
  return args.some((word) => CODE_SUBCOMMANDS.includes(word));
}

/** The word after a console's `-c` is its command, whether the option takes it or is a switch. */
export function givesCommand(program: string, option: string): boolean {
  return CONSOLE.test(program) && CODE_OPTIONS.includes(option);
}

/** The lines that a console reads from its input, each as its words. */
export function inputLinesOf(line: CommandLine, stdin: string): string[][] {
  const input = inputOf(line, stdin).trim();
  return input ? input.split('\n', MAX_LINES).map((text) => text.trim().split(/\s+/)) : [];
}

function codeOf(line: CommandLine, stdin: string): string[] {
  const { args } = line;
  const runsOperands = takesCode(args) || line.program.endsWith('-shell');
  const isDrop = (word: string): boolean => CONSOLE.test(line.program) && /^ ?drop \w+ \S/i.test(word);
  const given = args.flatMap((word, at) => {
    const [name = ''] = word.split('=', 1);
    if (isOption(word)) return CODE_OPTIONS.includes(name) ? word.slice(name.length + 1) : [];
    return runsOperands || isDrop(word) || CODE_OPTIONS.includes(args[at - 1] ?? '') ? word : [];
  });
  // One plain word is a name or a file, and no code.
  return [...given, inputOf(line, stdin)].filter((text) => /[ (]|^[A-Z]\w*\.\w+_all$/.test(text));
}

function verbsIn(code: string): string[] {
  const sql = statements(code, '').flatMap((statement) => {
    const [, always, rows, nodes] = SQL_VERB.exec(statement) ?? [];
    return always ?? (/\bwhere\b/.test(statement) ? [] : (rows ?? nodes ?? []));
  });
  // A name in brackets is a method too: `db['dropDatabase']()`. Any other string is data.
  const bare = code.replace(/\[["'](\w{1,40})["']\]/g, '.$1').replace(/"[^"]*"?|'[^']*'?/g, ' ');
  const methods = [...bare.matchAll(METHOD)].map(([, name = '']) => name).filter(isDestroyingMethod);
  return [...sql, ...methods.map((name) => name.toLowerCase())];
}

/** The destroying statements and methods in the code that a program is given, in lower case. */
export function consoleVerbsOf(line: CommandLine, stdin: string): string[] {
  return codeOf(line, stdin).flatMap(verbsIn);
}
