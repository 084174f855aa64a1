import { parse } from 'unbash';
import type * as Shell from 'unbash';
import { looseWords } from './loose-words.js';
import { asInCode, unescaped, verbatim, wordOf, type Command, type Piece, type Word, type Words } from './word.js';

/** What a shell reads without complaint, but not as words: a comment, or a list of strings. */
const HIDES_WORDS = /(?:^|\s)#|["'],/;

/** The commands in any text: as a shell reads it, and loosely too where it is not all shell. */
export function wordsIn(text: string): Words {
  const script = parse(text);
  const shell = new ShellWords();
  shell.visit(script);
  if (!script.errors?.length && !HIDES_WORDS.test(text)) return shell;
  const loose = looseWords(text);
  const opened = new Set(shell.inner.map(placeOf));
  return {
    pipelines: [...shell.pipelines, ...loose.pipelines],
    inner: [...shell.inner, ...loose.inner.filter((word) => !opened.has(placeOf(word)))],
  };
}

function placeOf({ pieces }: Word): string {
  return `${pieces[0]?.start} ${pieces.at(-1)?.end}`;
}

class ShellWords implements Words {
  readonly pipelines: Command[][] = [];
  readonly inner: Word[] = [];

  visit(node: unknown): void {
    if (typeof node !== 'object' || node === null) return;
    const known = node as Shell.SyntaxNode;
    if (known.type === 'Command') this.pipelines.push([this.command(known)]);
    else if (known.type === 'Pipeline') this.pipelines.push(known.commands.flatMap((stage) => this.stage(stage)));
    else if (known.type === 'Word') this.word(known);
    else if (known.type === 'HereDoc') this.document(known);
    else for (const child of Object.values(node)) this.visit(child);
  }

  /** What any command of a group prints goes down the pipe. */
  private stage(node: Shell.CommandNode): Command[] {
    const before = this.pipelines.length;
    this.visit(node);
    return this.pipelines.splice(before).flat();
  }

  private command({ prefix, name, suffix }: Shell.Command): Command {
    const command: Command = { words: [], input: [], output: [] };
    for (const node of [...prefix, ...(name ? [name] : []), ...suffix]) {
      if (node.type === 'Word') command.words.push(this.word(node));
      else if (node.type === 'Assignment') command.words.push(...this.assignment(node));
      else if (node.type === 'HereDoc') command.input.push(this.document(node));
      else if (node.target && node.operator.includes('>')) command.output.push(this.word(node.target).value);
      else if (node.type === 'HereString' && node.target) command.input.push(this.word(node.target));
      else if (node.target) this.redirectedFrom(node.target, command);
    }
    return command;
  }

  private redirectedFrom(target: Shell.Word, command: Command): void {
    const word = this.word(target);
    if (target.text.startsWith('<(')) command.input.push(word);
  }

  private assignment({ text, pos, value }: Shell.Assignment): Word[] {
    const name = verbatim(text.slice(0, value.pos - pos), pos);
    const values = value.type === 'Word' ? [value] : value.elements;
    return values.map((each) => wordOf([name, ...this.word(each).pieces]));
  }

  private document({ body }: Shell.HereDoc): Word {
    this.inner.push(wordOf([verbatim(body.text, body.pos)]));
    return wordOf([verbatim(body.text.trimEnd(), body.pos)]);
  }

  private word({ parts, text, pos }: Shell.Word): Word {
    const word = wordOf(parts?.flatMap((part) => this.pieces(part)) ?? unescaped(text, pos, asUnquoted));
    if (/["'\\]/.test(text) && word.value !== text) this.inner.push(word);
    return word;
  }

  private pieces(part: Shell.WordPart, meaning = asUnquoted): Piece[] {
    switch (part.type) {
      case 'Literal':
        return unescaped(part.text, part.pos, meaning);
      case 'SingleQuoted':
        return [verbatim(part.value, part.pos + 1)];
      case 'AnsiCQuoted':
        return unescaped(part.text.slice(2).replace(/'$/, ''), part.pos + 2, asInCode);
      case 'DoubleQuoted':
      case 'LocaleString':
        return part.parts.flatMap((child) => this.pieces(child, asDoubleQuoted));
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return this.substitution(part.text, part.pos);
      default:
        return [verbatim(part.text, part.pos)];
    }
  }

  /** A command that fetches a secret is no secret, and stays in sight, unless it spells the secret out. */
  private substitution(text: string, pos: number): Piece[] {
    const opening = text.startsWith('`') ? 1 : 2;
    const body = verbatim(text.slice(opening).replace(/[)`]$/, ''), pos + opening);
    this.inner.push(wordOf([body]));
    const spellsOut = /^\s*(?:echo|printf)\s/.test(body.value) || body.value.includes('<<');
    return [spellsOut ? { ...body, value: '…' } : { value: '$_', start: pos, end: pos }];
  }
}

function asUnquoted(character: string): string {
  return character === '\n' ? '' : character;
}

function asDoubleQuoted(character: string): string {
  return '$`"\\\n'.includes(character) ? asUnquoted(character) : `\\${character}`;
}
