// Each function here records the invocations under a node, and returns what the node would print.
import type {
  AndOr,
  Case,
  CompoundList,
  For,
  If,
  ParsedScript,
  Pipeline,
  PipelineNode,
  Select,
  TestCommand,
  While,
} from 'unbash';
import { isFixed, isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard, matchesWildcard } from '../../common/wildcard.js';
import { runCommand, withRedirects } from './command.js';
import { expandText, expandWord, visitSubstitutions } from './expand.js';
import { UNKNOWN_INPUT, type Frame } from './frame.js';
import type { Input } from './reader.js';
import { STOPS_ON_ERROR, type Position } from './scope.js';
import { armTraps, inSubshell } from './script.js';
import { goOn, joined, moveTo, noteTest, positionOf, resuming, union } from './working-folder.js';
import { isNestedTooDeeply } from './zsh/rewrite.js';

type Node = ParsedScript | PipelineNode | AndOr | CompoundList;

export function walk(node: Node, frame: Frame): string {
  if (mayEndShell(node)) armTraps(frame);
  switch (node.type) {
    case 'Script':
      if (isNestedTooDeeply(node)) frame.giveUp('too-nested');
      return walkList(node, frame);
    case 'Command':
      return runCommand(node, frame.begin(node.pos));
    case 'Pipeline':
      return walkPipeline(node, frame);
    case 'AndOr':
      return walkAndOr(node, frame);
    case 'CompoundList':
      return walkList(node, frame);
    case 'BraceGroup':
      return walkList(node.body, frame);
    case 'Subshell':
      return inSubshell(frame, (subshell) => walk(node.body, subshell));
    case 'Coproc':
      return inSubshell(frame.later(), (subshell) => walk(node.body, subshell));
    case 'Redirected':
      return withRedirects(node.redirects, frame.begin(node.pos), (inner) => inner.walk(node.command));
    case 'If':
      return walkIf(node, frame);
    case 'While':
      return walkWhile(node, frame);
    case 'For':
    case 'Select':
      return walkFor(node, frame);
    case 'Case':
      return walkCase(node, frame);
    case 'Function':
      frame.define(node.name.value, node.body);
      return '';
    case 'ArithmeticFor':
      for (const part of [node.initialize, node.test, node.update]) if (part) visitSubstitutions(part, frame);
      return repeat(frame, (turn) => turn.maybe((inner) => walkList(node.body, inner)));
    case 'TestCommand':
      return walkTest(node, frame);
    case 'ArithmeticCommand':
      visitSubstitutions(node, frame);
      return '';
  }
}

function isCall(node: Node | undefined, name: string): boolean {
  return node?.type === 'Command' && node.name?.value === name;
}

function isTest(node: Node | undefined): boolean {
  if (node?.type === 'AndOr') return isTest(node.commands[0]);
  if (node?.type === 'If') return isTest(node.clause.commands[0]?.command);
  return isCall(node, '[') || isCall(node, 'test') || node?.type === 'TestCommand';
}

function mayEndShell(node: Node): boolean {
  return node.type === 'Command' ? node.name !== undefined : node.type !== 'Function' && node.type !== 'AndOr';
}

function walkList({ commands }: ParsedScript | CompoundList, start: Frame): string {
  const { waysOut } = start.scope;
  let frame = start;
  let output = '';
  for (const { command, background } of commands) {
    const [before, waysBefore] = [positionOf(frame), frame.scope.waysOut];
    goOn(frame);
    const printed = background ? inSubshell(frame.later(), (job) => walk(command, job)) : walk(command, frame);
    if (printed && frame !== start) frame.doubt();
    output += printed;
    // A test that ends the shell when a `cd` has failed, as in `cd a; [ $? = 0 ] || exit`.
    if (before.ifFailed && frame.scope.waysOut > waysBefore && isTest(command)) moveTo({ here: before.here }, frame);
    if (frame === start && frame.scope.waysOut > waysOut) frame = start.branched();
  }
  return output;
}

function walkPipeline({ prefixes, commands }: Pipeline, frame: Frame): string {
  const run = (start: Frame): string => {
    if (commands.length === 1 && commands[0]) return walk(commands[0], start);
    let input = start.input;
    const since = start.reader.reading.invocations.length;
    for (const command of commands) {
      const { doubts } = start.reader;
      const text = walkStage(command, command === commands.at(-1), start.with({ input }));
      input = { text, since, doubtful: start.reader.doubts > doubts };
    }
    return commands.length ? input.text : '';
  };
  const output = prefixes.some(({ type }) => type === 'Time') ? frame.follow('time', 'wrapper', run) : run(frame);
  const { here, ifFailed } = positionOf(frame);
  if (ifFailed && prefixes.some(({ type }) => type === 'Negation')) moveTo({ here: ifFailed, ifFailed: here }, frame);
  return output;
}

/** bash runs each part of a pipeline in a subshell. zsh runs the last in the shell itself, where its changes last. */
function walkStage(command: PipelineNode, isLast: boolean, frame: Frame): string {
  const isInOwnShell = isLast && frame.mayBeZsh;
  if (isInOwnShell && frame.reader.start.asZsh) return walk(command, frame);
  return inSubshell(frame, (subshell) => {
    const output = walk(command, subshell);
    if (isInOwnShell && subshell.scope.own.size) frame.reader.differsInZsh = true;
    return output;
  });
}

/** In `a && b && c`, b has run whenever c runs. What follows `||` can count on nothing but the first command. */
function walkAndOr({ commands, operators }: AndOr, frame: Frame): string {
  const [first, ...others] = commands;
  let output = first ? walk(first, frame) : '';
  // The script goes on past `a && b || exit` only if b has run.
  const guarded = operators.indexOf('||') === others.length - 1 && isCall(others.at(-1), 'exit');
  let chain = guarded ? frame : undefined;
  for (const [index, command] of others.entries()) {
    const before = positionOf(frame);
    const isLast = index === others.length - 1;
    if (operators[index] === '&&') {
      const printed = onlyIf('worked', before, isLast, command, (chain ??= frame.branched()));
      if (printed && !isCall(commands[index], 'cd')) frame.doubt();
      output += printed;
      continue;
    }
    chain = undefined;
    const fallback = onlyIf('failed', before, isLast, command, frame.branched());
    if (fallback && !isCall(first, 'mktemp')) frame.doubt();
    // What `a || b` prints is a's, if that is known.
    if (!output || !isFixed(output)) output += fallback;
  }
  return output;
}

/** Reads the right side of `&&` or `||`. `set -e` heeds only the last command of such a list. */
function onlyIf(status: 'worked' | 'failed', before: Position, isLast: boolean, command: Node, frame: Frame): string {
  moveTo({ here: status === 'worked' ? before.here : (before.ifFailed ?? before.here) }, frame);
  const { waysOut } = frame.scope;
  const output = walk(command, frame);
  if (isLast && frame.scope.get(STOPS_ON_ERROR)) goOn(frame);
  const after = positionOf(frame);
  // After `a && exit`, the shell goes on only if `a` has failed.
  const ifFailed = before.ifFailed ?? (frame.scope.waysOut > waysOut ? before.here : undefined);
  const { here, ifFailed: failed } = joined([
    after,
    status === 'worked' ? { here: [], ifFailed } : { here: before.here },
  ]);
  moveTo(isLast && frame.scope.get(STOPS_ON_ERROR) ? { here: union(here, failed) } : { here, ifFailed: failed }, frame);
  return output;
}

/** Reads the arms of an `if` or a `case`, each from where it starts, and goes on from where any of them ends. */
function walkArms(arms: { from: string[]; read(): string }[], frame: Frame): string {
  const ends: Position[] = [];
  let output = '';
  for (const { from, read } of arms) {
    moveTo({ here: from }, frame);
    output += read();
    ends.push(positionOf(frame));
  }
  moveTo(joined(ends), frame);
  return output;
}

function walkTest(node: TestCommand, frame: Frame): string {
  const { expression } = node;
  if (expression.type === 'TestUnary') noteTest([expression.operator, expandText(expression.operand, frame)], frame);
  else visitSubstitutions(node, frame);
  return '';
}

function walkIf(
  { clause, then, elif, else: otherwise }: Pick<If, 'clause' | 'then' | 'elif' | 'else'>,
  frame: Frame,
): string {
  const output = walkList(clause, frame);
  const { here, ifFailed = here } = positionOf(frame);
  const [next, ...further] = elif;
  const readRest = (inner: Frame): string => {
    if (next) return walkIf({ clause: next.clause, then: next.then, elif: further, else: otherwise }, inner);
    return otherwise ? walkList(otherwise, inner) : '';
  };
  const arms = [
    { from: here, read: () => frame.maybe((inner) => walkList(then, inner)) },
    { from: ifFailed, read: () => frame.maybe(readRest) },
  ];
  return output + walkArms(arms, frame);
}

/** Reads one turn of a loop that may have many, and a second if the first changed a value that it had used. */
function repeat(frame: Frame, turn: (frame: Frame) => string): string {
  const { scope, reader } = frame;
  reader.budget.spend(scope.own.size);
  const before = new Map(scope.own);
  const number = ++reader.turns;
  const first = reader.reading.invocations.length;
  const output = turn(frame);
  for (const invocation of reader.reading.invocations.slice(first)) invocation.repeats = true;
  reader.budget.spend(scope.own.size);
  const carriesOver = [...scope.own].some(([name, { values }]) => {
    const old = before.get(name) ?? scope.inherited(name);
    if (!old || old.values === values || (old.usedInTurn ?? 0) < number) return false;
    return old.values.length !== values.length || old.values.some((value, index) => value !== values[index]);
  });
  return carriesOver ? output + turn(frame) : output;
}

/** For `while read` on known input, one turn a line. */
function walkWhile({ clause, body }: While, frame: Frame): string {
  const first = clause.commands[0]?.command;
  const reads = isCall(first?.type === 'AndOr' ? first.commands[0] : first, 'read');
  const lines = reads ? [...new Set(frame.input.text.split(/[\n\0]/).filter(Boolean))] : [];
  const turnOn = (input: Input): string =>
    repeat(frame, (turn) => {
      const output = walkList(clause, turn.with({ input }));
      const { here, ifFailed } = positionOf(turn);
      const read = (): string =>
        reads
          ? walkList(body, turn.branched().with({ input: UNKNOWN_INPUT }))
          : turn.maybe((inner) => walkList(body, inner));
      const from = union(here, ifFailed);
      return (
        output +
        walkArms(
          [
            { from, read },
            { from, read: () => '' },
          ],
          turn,
        )
      );
    });
  const inputs = lines.length ? lines.map((text) => ({ ...frame.input, text })) : [frame.input];
  return inputs.map(turnOn).join('');
}

function walkFor({ name, wordlist, body, pos }: For | Select, outer: Frame): string {
  const head = outer.begin(pos);
  const items = wordlist ? wordlist.flatMap((word) => expandWord(word, head)) : (head.lookUp('@') ?? [UNKNOWN]);
  const frame = head.settled();
  const turnOn = (item: string): string => {
    const turn = (start: Frame): string => {
      const inner = start.branched();
      inner.assign(name.value, [item]);
      return resuming(inner, () => walkList(body, inner));
    };
    const isSingle = distinct.size === items.length && isFixed(item) && !hasWildcard(item);
    return isSingle ? turn(frame) : repeat(frame, turn);
  };
  const distinct = new Set(frame.deep ? items : [UNKNOWN]);
  return [...distinct].map(turnOn).join('');
}

/** With a known subject only the matching arm is read, so `./tool.sh build` is not charged with its `clean)`. */
function walkCase({ word, items, pos }: Case, frame: Frame): string {
  const head = frame.begin(pos);
  const subject = expandText(word, head);
  const decided = (!word.parts || !head.doubtful) && isKnown(subject) && subject.length < 256;
  let output = '';
  let fallsThrough = false;
  const { here: from } = positionOf(frame);
  const ends: Position[] = [];
  let alwaysMatches = false;
  for (const { pattern, body, terminator } of items) {
    const arm = frame.with({ inDoubt: false }).begin();
    const patterns = pattern.map((each) => expandText(each, arm));
    const simple = decided && !arm.doubtful && patterns.every((text) => isKnown(text) && !/\(|\[:/.test(text));
    frame.reader.budget.spend(simple ? patterns.length * subject.length : 0);
    if (simple && !fallsThrough && !patterns.some((text) => matchesWildcard(text, subject))) continue;
    moveTo({ here: from }, frame);
    output += frame.maybe((inner) => walkList(body, inner));
    ends.push(positionOf(frame));
    fallsThrough = terminator === ';&';
    // Expansion drops the quotes that would make a wildcard literal, so only a bare or exact pattern ends the search.
    const matched = pattern.some(({ text, value }) => value === subject || text === '*');
    alwaysMatches ||= matched;
    if (simple && matched && (terminator ?? ';;') === ';;') break;
  }
  moveTo(joined(alwaysMatches ? ends : [...ends, { here: from }]), frame);
  return output;
}
