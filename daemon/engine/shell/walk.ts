import type { AndOr, Case, CompoundList, For, ParsedScript, Pipeline, PipelineNode, Select } from 'unbash';
import { runCommand, withRedirects } from './command.js';
import { DEFAULT_IFS, expandText, expandWord, visitSubstitutions } from './expand.js';
import type { Frame } from './frame.js';
import { isTooLong, MAX_CHARACTERS } from '../limits.js';
import { parse } from './parse.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { matchesWildcard } from '../wildcard.js';

export const TOO_LONG = `holds a command or script longer than ${MAX_CHARACTERS.toLocaleString('en')} characters`;

// Each function here records the invocations under a node, and returns what the node would print.

export function readScript(text: string, frame: Frame): string {
  if (isTooLong(text)) return frame.giveUp(TOO_LONG);
  frame.reader.budget.spend(text.length);
  return walkScript(parse(text), frame);
}

/** The frame of a new shell process, with `$0` and its arguments. */
export function newShell(frame: Frame, [name = 'sh', ...args]: readonly string[] = []): Frame {
  const shell = frame.child('process');
  shell.assign('IFS', [DEFAULT_IFS], false);
  for (const variable of ['0', 'BASH_SOURCE']) shell.assign(variable, [name], false);
  shell.assign('@', args, false);
  shell.assign('$', [`${UNKNOWN}.pid`], false);
  return shell;
}

/** Bad syntax is no reason to stop: the shell runs what comes before it, and the parser's tree keeps that. */
export function walkScript(script: ParsedScript, frame: Frame): string {
  if (script.errors?.some(({ message }) => message.includes('nesting'))) frame.giveUp('is nested too deeply to read');
  return walkList(script, frame);
}

function walkList({ commands }: ParsedScript | CompoundList, frame: Frame): string {
  return commands
    .map(({ command, background }) => walk(command, background ? frame.child('subshell') : frame))
    .join('');
}

export function walk(node: PipelineNode | AndOr | CompoundList, frame: Frame): string {
  const maybe = (list: CompoundList | undefined): string => (list ? frame.maybe(() => walkList(list, frame)) : '');
  frame.reader.doubt = false;
  switch (node.type) {
    case 'Command':
      return runCommand(node, frame);
    case 'Pipeline':
      return walkPipeline(node, frame);
    case 'AndOr':
      return walkAndOr(node, frame);
    case 'CompoundList':
      return walkList(node, frame);
    case 'BraceGroup':
      return walkList(node.body, frame);
    case 'Subshell':
    case 'Coproc':
      return walk(node.body, frame.child('subshell'));
    case 'Redirected':
      return withRedirects(node.redirects, frame, (inner) => walk(node.command, inner));
    case 'If': {
      const branches = [node.then, ...node.elif.flatMap(({ clause, then }) => [clause, then]), node.else];
      return walkList(node.clause, frame) + branches.map(maybe).join('');
    }
    case 'While':
      return walkWhile(node.clause, node.body, frame);
    case 'For':
    case 'Select':
      return walkFor(node, frame);
    case 'Case':
      return walkCase(node, frame);
    case 'Function':
      frame.assign(`${node.name.value}()`, [], undefined, node.body);
      return '';
    case 'ArithmeticFor':
      for (const part of [node.initialize, node.test, node.update]) if (part) visitSubstitutions(part, frame);
      return maybe(node.body);
    case 'TestCommand':
    case 'ArithmeticCommand':
      visitSubstitutions(node, frame);
      return '';
  }
}

function walkPipeline({ prefixes, commands }: Pipeline, frame: Frame): string {
  const run = (start: Frame): string =>
    commands.reduce(
      (stdin, command) => walk(command, commands.length > 1 ? start.child('subshell').with({ stdin }) : start),
      start.stdin,
    );
  return prefixes.some(({ type }) => type === 'Time') ? frame.follow('time', 'wrapper', run) : run(frame);
}

function walkAndOr({ commands: [first, ...others], operators }: AndOr, frame: Frame): string {
  // After `a && b`, b's assignments hold for the rest of the chain; after `a || b` they may not.
  const next = (command: PipelineNode, index: number): string =>
    operators[index] === '&&' ? walk(command, frame) : frame.maybe(() => walk(command, frame));
  const output = first ? walk(first, frame) : '';
  const later = frame.maybe(() => others.map(next).join(''));
  // What `a || b` prints is a's, if that is known.
  return operators[0] === '||' && output && isKnown(output) ? output : output + later;
}

/** One turn, or for `while read` on known input one turn a line. */
function walkWhile(clause: CompoundList, body: CompoundList, frame: Frame): string {
  const first = clause.commands[0]?.command;
  const head = first?.type === 'AndOr' ? first.commands[0] : first;
  const reads = head?.type === 'Command' && head.name?.value === 'read';
  const lines = reads ? [...new Set(frame.stdin.split(/[\n\0]/).filter(Boolean))] : [];
  const turn = (stdin: string): string =>
    walkList(clause, frame.with({ stdin })) +
    frame.maybe(() => walkList(body, reads ? frame.with({ stdin: UNKNOWN }) : frame));
  return (lines.length ? lines : [frame.stdin]).map(turn).join('');
}

function walkFor({ name, wordlist, body }: For | Select, frame: Frame): string {
  const items = wordlist ? wordlist.flatMap((word) => expandWord(word, frame)) : (frame.lookUp('@') ?? [UNKNOWN]);
  const inner = frame.with({ doubtful: frame.doubtful || frame.reader.doubt });
  const turn = (item: string): string => {
    frame.reader.doubt = false;
    inner.assign(name.value, [item]);
    return walkList(body, inner);
  };
  return frame.maybe(() => [...new Set(frame.deep ? items : [UNKNOWN])].map(turn).join(''));
}

/** With a known subject only the matching arm is read, so `./tool.sh build` is not charged with its `clean)`. */
function walkCase({ word, items }: Case, frame: Frame): string {
  const subject = expandText(word, frame);
  const settled = !word.parts || !(frame.reader.doubt || frame.doubtful);
  const decided = settled && isKnown(subject) && subject.length < 256;
  let output = '';
  let fallsThrough = false;
  for (const { pattern, body, terminator } of items) {
    const patterns = pattern.map((each) => expandText(each, frame));
    const simple = decided && patterns.every((text) => isKnown(text) && !/\(|\[:/.test(text));
    if (simple && !fallsThrough && !patterns.some((text) => matchesWildcard(text, subject))) continue;
    output += frame.maybe(() => walkList(body, frame));
    fallsThrough = terminator === ';&';
    // Expansion drops the quotes that would make a wildcard literal, so only a bare or exact pattern ends the search.
    const matched = pattern.some(({ text, value }) => value === subject || text === '*');
    if (simple && matched && (terminator ?? ';;') === ';;') break;
  }
  return output;
}
