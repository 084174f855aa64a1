// There is one parser, and it knows bash. So zsh's forms are rewritten into bash that does the same, or more.
import { parse, type ParsedScript } from 'unbash';
import type { Frame } from '../frame.js';
import { costOfParsing } from '../parse.js';
import { applied, nodesOf, type Edit } from './edit.js';
import { BODY, repairKnownForm, type Rejected } from './repairs.js';
import { mayHoldZshSpelling, respellSyntax, respellWord } from './spellings.js';
import { dropOpenBracket, skipUnknownForm } from './unknown-syntax.js';

const ROUND_COST = 200;
/** How many times faster text is copied than parsed. */
const COPYING_SPEED = 100;
const WORDS = ['Word', 'HereDocBody'];
/** A substitution is rewritten when it is read. */
const NESTED = ['CommandExpansion', 'ProcessSubstitution', 'ArithmeticExpansion', 'ArithmeticCommand'];

export interface Rewritten {
  text: string;
  script: ParsedScript;
  /** Some syntax was not known, so which of its commands run, and with what values, is not certain. */
  isGuess: boolean;
}

export function isNestedTooDeeply({ errors }: ParsedScript): boolean {
  return errors?.some(({ message }) => message.includes('nesting')) ?? false;
}

/** Undefined if the script can be read as it is. */
export function rewrite(typed: string, script: ParsedScript, frame: Frame): Rewritten | undefined {
  if (!frame.deep || isNestedTooDeeply(script)) return undefined;
  const mayDiffer = frame.mayBeZsh && mayHoldZshSpelling(typed);
  if (!script.errors?.length && !mayDiffer) return undefined;
  const asTyped = parsed(typed, false, frame);
  const asBash = script.errors?.length ? withBashSyntax(asTyped, frame) : asTyped;
  const differs = mayDiffer && (syntaxEdits(asBash).length > 0 || wordEdits(asBash).length > 0);
  if (!differs || !frame.takesZshWay()) return asBash.text === typed ? undefined : asBash;
  const asZsh = withBashSyntax(asBash, frame);
  return parsed(applied(wordEdits(asZsh), asZsh.text), asZsh.isGuess, frame);
}

function parsed(text: string, isGuess: boolean, frame: Frame): Rewritten {
  frame.reader.budget.spend(ROUND_COST + costOfParsing(text));
  return { text, script: parse(text), isGuess };
}

/** Edits and parses in rounds. Each is charged for, so text that cannot be repaired ends as a call past a limit. */
function withBashSyntax(start: Rewritten, frame: Frame): Rewritten {
  const costOfCharacter = costOfParsing(start.text) / start.text.length;
  let { text, script, isGuess } = start;
  let settled = '';
  for (;;) {
    const errors = script.errors ?? [];
    const rejected = { text, errors, nodes: nodesOf(script, WORDS) };
    const isOpen = dropOpenBracket(rejected).length > 0;
    const known = isOpen ? [] : knownEdits(rejected);
    const edits = known.length ? known : isOpen ? dropOpenBracket(rejected) : skipUnknownForm(rejected);
    if (!edits.length) return settled ? parsed(settled + text, isGuess, frame) : { text, script, isGuess };
    isGuess ||= !known.length;
    // The parser stops at most errors, and is not given the lines before them again. So long text stays cheap.
    const parsedLength =
      Math.max(errors.at(-1)?.pos ?? 0, script.commands.at(-1)?.end ?? 0) + text.length / COPYING_SPEED;
    frame.reader.budget.spend(ROUND_COST * (1 + errors.length) + parsedLength * costOfCharacter);
    const cut = settledLength(script, text, [...edits, ...errors]);
    settled += text.slice(0, cut);
    text = applied(edits, text).slice(cut);
    script = parse(text);
  }
}

function knownEdits(rejected: Rejected): Edit[] {
  const respelled = rejected.nodes.flatMap((node) => respellSyntax(node, rejected.text));
  return respelled.length ? respelled : repairKnownForm(rejected);
}

/** Where the last statement that starts a line begins, before anything that is still to be dealt with. */
function settledLength({ commands }: ParsedScript, text: string, unsettled: { pos: number }[]): number {
  const limit = unsettled.reduce((least, { pos }) => Math.min(least, pos), (text + BODY).indexOf(BODY));
  const startsLine = (pos: number): boolean => /\n[ \t]{0,80}$/.test(text.slice(Math.max(0, pos - 81), pos));
  return commands.findLast(({ pos }) => pos <= limit && startsLine(pos))?.pos ?? 0;
}

function syntaxEdits({ text, script }: Rewritten): Edit[] {
  return nodesOf(script, WORDS).flatMap((node) => respellSyntax(node, text));
}

function wordEdits({ text, script }: Rewritten): Edit[] {
  const hasExtendedGlobs = /extended_?glob/i.test(text);
  return nodesOf(script, [...NESTED, 'ParameterExpansion']).flatMap((node) => {
    // As in `${a:-$f:h}`. The parser scans each further level again, so only this one is searched.
    const isInnermost = node.type === 'ParameterExpansion' && !node.text.includes('${', 1);
    const inner = isInnermost ? nodesOf(node, NESTED).filter(({ type }) => type === 'SimpleExpansion') : [];
    return [node, ...inner].flatMap((each) => respellWord(each, text, hasExtendedGlobs));
  });
}
