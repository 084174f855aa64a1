import { matchAt } from './span.js';
import { asInCode, unescaped, verbatim, wordOf, type Command, type Piece, type Words } from './word.js';

// Words in text that is not shell: code, data, prose, or a command that was cut short.

/** A quote after a letter is an apostrophe, unless that letter is a string's prefix. */
const BARE = /(?:[^\s"'`,;|&()[\]{}]|(?<=\w\w|\b[^\Wbfru])'(?=\w))+/y;
const STRINGS: Record<string, RegExp> = {
  '"': /(?:[^"\\\n]|\\[^])*/y,
  "'": /(?:[^'\\\n]|\\[^])*/y,
  '`': /(?:[^`\\\n]|\\[^])*/y,
};

export function looseWords(text: string): Words {
  const found: Words = { pipelines: [], inner: [] };
  let command = startPipeline(found);
  let pieces: Piece[] = [];
  let last = '';
  for (let at = 0; at <= text.length;) {
    const character = text[at] ?? '\n';
    const string = STRINGS[character];
    const run = string ? matchAt(string, text, at + 1) : matchAt(BARE, text, at);
    if (run !== undefined) {
      const more = string ? unescaped(run, at + 1, asInCode) : [verbatim(run, at)];
      if (string) found.inner.push(wordOf(more));
      for (const piece of more) pieces.push(piece);
      at += run.length;
      if (string) at += text[at + 1] === character ? 2 : 1;
      last = '';
      continue;
    }
    if (pieces.length) command.words.push(wordOf(pieces));
    pieces = [];
    // A list of arguments goes on after a comma at the end of a line.
    const endsLine = character === '\n' && last !== ',';
    if (character === '|') command = startCommand(found);
    else if (endsLine || ';&)]'.includes(character)) command = startPipeline(found);
    if (character.trim()) last = character;
    at++;
  }
  return found;
}

function startPipeline(found: Words): Command {
  found.pipelines.push([]);
  return startCommand(found);
}

function startCommand({ pipelines }: Words): Command {
  const command: Command = { words: [], input: [], output: [] };
  pipelines.at(-1)?.push(command);
  return command;
}
