import { UNKNOWN } from '../../../common/unknown.js';
import { optionsOf } from '../../../programs/table.js';
import { textOf as textOfFile } from '../files.js';
import type { Handler } from '../frame.js';
import { runInShell } from '../script.js';
import { unescape } from './printers.js';

// A slash starts a regular expression only where a value could not have ended.
const TOKEN = /"(?:[^"\\\n]|\\.)*"?|#.*|(?<=(?:^|[(,~!&|{};\n])[ \t]{0,9})\/(?:[^/\\\n]|\\.)+\/|[$\w.]+|\S|\n/g;

/** Follows `system(...)`, `"command" | getline` and `print ... | "command"`. */
export const runAwk: Handler = (args, frame, program) => {
  const options = optionsOf({ program, args });
  const file = options.value('-f --file');
  const source = file ? textOfFile(file, frame) : (options.value('-e --source') ?? options.operands[0] ?? '');
  if (!/system|\|/.test(source)) return undefined;
  frame.reader.budget.spend(source.length);
  const tokens = source.match(TOKEN) ?? [];
  const variables = new Map(
    options.values('-v --assign').map((text) => [text.split('=', 1).join(''), text.slice(text.indexOf('=') + 1)]),
  );
  const textOf = (terms: string[]): string => {
    const text = concatenation(terms, variables);
    frame.reader.budget.spend(text.length + terms.length);
    return text;
  };
  // awk's own branches and loops are not followed, so what it runs is only a possibility.
  const spawn = (command: string[], stdin: string[] = []): string =>
    frame.follow(program, 'carrier', (inner) =>
      runInShell(textOf(command), inner.branched().with({ input: { text: textOf(stdin) || UNKNOWN }, inDoubt: true })),
    );
  let statement = 0;
  for (const [at, token] of tokens.entries()) {
    if (/^([{};\n]|printf?)$/.test(token)) statement = at + 1;
    if (token === '=' && at === statement + 1)
      variables.set(tokens[statement] ?? '', textOf(untilClosed(tokens, at + 1)));
    if (token === 'system' && tokens[at + 1] === '(') spawn(untilClosed(tokens, at + 2));
    if (token !== '|' || tokens[at - 1] === '|' || tokens[at + 1] === '|') continue;
    if (tokens[at + 1] === 'getline') spawn(tokens.slice(at - 1, at));
    else spawn(untilClosed(tokens, at + 1), tokens.slice(statement, at));
  }
  return undefined;
};

function untilClosed(tokens: string[], from: number): string[] {
  let end = from;
  for (let depth = 0; end < tokens.length && !/^[;}\n]$/.test(tokens[end] ?? ''); end++) {
    if (tokens[end] === '(') depth++;
    if (tokens[end] === ')' && depth-- === 0) break;
  }
  return tokens.slice(from, end);
}

/** The value of strings and other terms written side by side. */
function concatenation(tokens: string[], variables: Map<string, string>): string {
  const value = (token: string): string => {
    if (token.startsWith('"')) return unescape(token.slice(1, -1).replaceAll('\\"', '"'));
    return token === ',' ? ' ' : (variables.get(token) ?? UNKNOWN);
  };
  return tokens
    .filter((token) => !['(', ')', 'sprintf'].includes(token))
    .reduce((text, token) => text + value(token), '');
}
