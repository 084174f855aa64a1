import { isFile, isPlaceholder, isSecret, secrecyOf } from './names.js';
import { isSetter, KEY_IS_NO_SECRET, readsSecret, SECRET_OPERANDS, SECRET_OPTIONS } from './programs.js';
import type { SecretOption } from './programs.js';
import type { Span } from './span.js';
import { inSource, type Command, type Word } from './word.js';

// Secrets that are known by their place among a command's words. Any word may be the program, so wrappers need no table.

export function secretsInPipeline(pipeline: Command[]): Span[] {
  const lastReader = pipeline.findLastIndex(takesSecret);
  return pipeline.flatMap((command, index) => [
    ...inAssignments(command.words),
    ...inNamedOptions(command.words),
    ...inProgramOptions(command.words),
    ...inSettings(command.words),
    ...inSecretStores(command.words),
    ...inOperands(command.words),
    ...(index <= lastReader ? printedBy(command).flatMap((word) => masked(word)) : []),
  ]);
}

/** The word's value from `start` on. */
function masked(word: Word | undefined, start = 0): Span[] {
  if (!word || isPlaceholder(word.value.slice(start))) return [];
  return inSource(word, { start, end: word.value.length });
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether it reads a secret, or writes a file that is named after one. */
function takesSecret({ words, output }: Command): boolean {
  const isSecretFile = (path: string): boolean => {
    const name = baseName(path).replace(/\.txt$/, '');
    return !/.\./.test(name) && secrecyOf(name) === 'sure';
  };
  return readsSecret(words.map(({ value }) => value)) || output.some(isSecretFile);
}

function printedBy({ words, input }: Command): Word[] {
  const printer = words.findIndex(({ value }) => ['echo', 'printf', 'yes'].includes(baseName(value)));
  const printed = printer < 0 ? [] : words.slice(printer + 1);
  return [...input, ...printed.filter(({ value }) => !/^(?:-[neE]+|--|(?:%s|\\n|:)+)$/.test(value))];
}

/** `NAME=X` and `--name=X`, wherever the quotes fall. */
function inAssignments(words: Word[]): Span[] {
  return words.flatMap((word) => {
    const name = /^[\w.:/-]+\+?=/.exec(word.value)?.[0];
    const secrecy = name && !name.startsWith('--') && secrecyOf(name);
    return secrecy && isSecret(secrecy, word.value.slice(name.length)) && !holdsMore(word)
      ? masked(word, name.length)
      : [];
  });
}

/** Several pairs in one word, or code: each value is found by its own name. */
function holdsMore({ value }: Word): boolean {
  return value.endsWith(',') || /^[^=]*=(?:[^&]*&\w{1,40}=|(?:os|self|process)\.)/.test(value);
}

/** `--password X`, `-token X` and `--key=X`. */
function inNamedOptions(words: Word[]): Span[] {
  const keySelects = words.some(({ value }) => KEY_IS_NO_SECRET.has(baseName(value)));
  return words.flatMap((word, index) => {
    const option = /^--?[A-Za-z][\w.-]+(?:=|$)/.exec(word.value)?.[0];
    const secrecy = option && secrecyOf(option);
    if (!secrecy || /-id=?$/.test(option) || (secrecy === 'maybe' && keySelects)) return [];
    const attached = option.endsWith('=');
    const holder = attached ? word : words[index + 1];
    const value = holder?.value.slice(attached ? option.length : 0) ?? '';
    if (!attached && /^-(?:-|[A-Za-z]?$)/.test(value)) return [];
    if (isFile(value) && !/pass/i.test(option)) return [];
    return masked(holder, attached ? option.length : 0);
  });
}

const PORT_MAPPING = /^\d{1,5}:\d{1,5}$/;

/** `curl -su a:X` and `mysql -pX`. */
function inProgramOptions(words: Word[]): Span[] {
  const active = new Set<SecretOption>();
  return words.flatMap((word, index) => {
    const program = SECRET_OPTIONS.get(baseName(word.value));
    if (program) active.add(program);
    if (!word.value.startsWith('-')) return [];
    for (const each of active) {
      const option = each.option.exec(word.value)?.[0];
      if (!option) continue;
      if (each.once) active.delete(each);
      const attached = option !== word.value;
      if (!attached && each.attachedOnly) continue;
      const holder = attached ? word : words[index + 1];
      const start = attached ? option.length + Number(word.value[option.length] === '=') : 0;
      const value = holder?.value.slice(start) ?? '';
      return PORT_MAPPING.test(value) || (/(b|E|cert)$/.test(option) && isFile(value)) ? [] : masked(holder, start);
    }
    return [];
  });
}

/** `npm config set _authToken X` and `setenv TOKEN X`. */
function inSettings(words: Word[]): Span[] {
  const operands = dropWhile(words, ({ value }) => !isSetter(value))
    .slice(1)
    .filter(isOperand);
  const name = operands.findIndex(({ value }) => !/[=\s]/.test(value) && secrecyOf(value) === 'sure');
  return name >= 0 && name < 3 ? masked(operands[name + 1]) : [];
}

/** `fly secrets set A=X`, `pulumi config set a X --secret` and `poetry config http-basic.a user X`, whatever the name. */
function inSecretStores(words: Word[]): Span[] {
  const operands = words.filter(isOperand);
  const setter = operands.findIndex(({ value }) => isSetter(value));
  if (setter < 0) return [];
  const isMarked = words.some(({ value }) => value === '--secret');
  if (isMarked || /^(?:http-basic|\w+-oauth)\./.test(operands[setter + 1]?.value ?? '')) {
    return operands.length > setter + 2 ? masked(operands.at(-1)) : [];
  }
  if (!/^secrets?$/.test(operands[setter - 1]?.value ?? '')) return [];
  const pairs = operands.slice(setter + 1).filter(({ value }) => value.includes('='));
  return pairs.flatMap((pair) => masked(pair, pair.value.indexOf('=') + 1));
}

/** `vault login X` and `htpasswd -b file user X`. */
function inOperands(words: Word[]): Span[] {
  const operands = words.filter(isOperand);
  return operands.flatMap(({ value }, index) => {
    const pair = `${baseName(operands[index - 1]?.value ?? '')} ${value.toLowerCase()}`;
    const skipped = SECRET_OPERANDS.get(pair) ?? SECRET_OPERANDS.get(baseName(value));
    return skipped === undefined ? [] : masked(operands[index + 1 + skipped]);
  });
}

function isOperand({ value }: Word): boolean {
  return !value.startsWith('-');
}

function dropWhile(words: Word[], test: (word: Word) => boolean): Word[] {
  const first = words.findIndex((word) => !test(word));
  return first < 0 ? [] : words.slice(first);
}
