import { basename, dirname } from 'node:path/posix';
import { quote } from '../../../common/text.js';
import { DOWNLOAD, isFixed, isKnown, UNKNOWN, EVERY_NAME } from '../../../common/unknown.js';
import { Options } from '../../../programs/options.js';
import { namedEffectsOf, optionsOf } from '../../../programs/table.js';
import { fill, isOwnInput, textOf, versionsOf, write } from '../files.js';
import type { Frame, Handler } from '../frame.js';
import { noteTest } from '../working-folder.js';

// Programs whose output, or whose written file, the command's own text fixes.

/** A download stays a download through any filter. */
export function unknownOutput(frame: Frame): string {
  return `${frame.stdin.includes(DOWNLOAD) ? DOWNLOAD : UNKNOWN}\n`;
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', a: '\x07', b: '\b', e: '\x1b' };

export function unescape(text: string): string {
  return text.replace(
    /\\(?:x([\da-f]{1,2})|u([\da-f]{1,4})|(0[0-7]{0,3}|[1-7][0-7]{0,2})|(.))/gis,
    (...match: string[]) => {
      const [whole = '', byte, unit, octal, letter = ''] = match;
      const hex = byte ?? unit;
      if (hex ?? octal) return String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal ?? '', 8));
      return ESCAPES[letter] ?? whole;
    },
  );
}

const echo: Handler = (args, frame) => {
  const start = [...args, ''].findIndex((word) => !/^-[neE]+$/.test(word));
  const flags = args.slice(0, start).join('');
  const text = args.slice(start).join(' ');
  // zsh's echo needs no option to read escapes.
  const readsEscapes = flags.includes('e') || (!flags.includes('E') && unescape(text) !== text && frame.takesZshWay());
  return (readsEscapes ? unescape(text) : text) + (flags.includes('n') ? '' : '\n');
};

/** zsh's own echo. Its other options send the text elsewhere, or format it. */
const print: Handler = (args, frame) => {
  const options = new Options(args, {}, 0);
  if (!options.flags.every(({ name }) => ['-r', '-l', '-n'].includes(name))) return unknownOutput(frame);
  const text = options.rest.join(options.has('-l') ? '\n' : ' ');
  return (options.has('-r') ? text : unescape(text)) + (options.has('-n') ? '' : '\n');
};

const printf: Handler = (args, frame) => {
  const options = new Options(args, { valued: '-v' }, 0);
  const [format = '', ...values] = options.rest;
  let output = '';
  let used = 0;
  const valueFor = (directive: string): string => {
    if (directive === '%%') return '%';
    const value = values[used++] ?? '';
    return { '%s': value, '%d': value, '%b': unescape(value), '%q': quote(value) }[directive] ?? UNKNOWN;
  };
  do {
    frame.reader.budget.spend(format.length);
    output += format.replace(/%%|%[-+ #\d.*]{0,20}[a-z]|[^%]+/gi, (piece) =>
      piece.startsWith('%') ? valueFor(piece) : unescape(piece),
    );
  } while (used > 0 && used < values.length);
  const variable = options.value('-v');
  if (variable === undefined) return output;
  if (/^\w+$/.test(variable)) frame.assign(variable, [output]);
  return '';
};

function inputOf({ operands }: Options, frame: Frame): string {
  return (operands.length ? operands : ['-']).map((path) => textOf(path, frame)).join('');
}

const cat: Handler = (args, frame) => inputOf(new Options(args), frame);

const head: Handler = (args, frame) => {
  const [, lines] = /^-n? ?(\d+)$/.exec(args.join(' ')) ?? [];
  return lines && isKnown(frame.stdin) ? frame.stdin.split(/(?<=\n)/, Number(lines)).join('') : undefined;
};

const tee: Handler = (args, frame) => {
  const options = new Options(args);
  const appends = options.has('-a --append');
  const { since } = frame.input;
  for (const path of options.operands) {
    if (!appends && since !== undefined && isOwnInput(path, since, frame)) write(path, { text: '' }, false, frame);
    else fill(path, frame.input, appends, frame);
  }
  return frame.stdin;
};

const base64: Handler = (args, frame) => {
  const options = new Options(args, { valued: '-w --wrap' });
  const input = inputOf(options, frame);
  if (!isKnown(input)) return undefined;
  if (options.has('-d -D --decode')) return Buffer.from(input, 'base64').toString();
  frame.reader.budget.spend(input.length);
  return `${Buffer.from(input).toString('base64')}\n`;
};

/** A script keeps its text when it is copied or moved. */
const copy: Handler = (args, frame, program) => {
  const sources = optionsOf({ program, args }).operands;
  const target = sources.pop() ?? UNKNOWN;
  for (const source of sources) {
    // Whether the target is a folder is not known here, so both readings are kept.
    const named = sources.length > 1 || /(^|\/)\.{0,2}$/.test(target) ? [] : [target];
    const isAgents = (path: string): boolean => versionsOf(path, frame).length > 0;
    const landings = [`${target}/${basename(source)}`, ...named].filter((path) => isAgents(source) || isAgents(path));
    for (const path of landings) fill(path, { text: textOf(source, frame) }, false, frame);
  }
  return '';
};

const download: Handler = (args, frame, program) => {
  const targets = namedEffectsOf({ program, args }).map(({ path }) => path);
  for (const path of targets) fill(path, { text: `${DOWNLOAD}\n` }, false, frame);
  return targets.length ? '' : `${DOWNLOAD}\n`;
};

function eachOperand(print: (operand: string, frame: Frame) => string): Handler {
  return (args, frame) =>
    new Options(args).operands.map((operand) => `${print(operand, frame)}\n`).join('') || undefined;
}

/** What ls prints for another folder is not known; a file or glob is printed as it was given. */
const listed = eachOperand((path) => (/[*?]|\w\.\w+$/.test(path) ? path : UNKNOWN));

const asGiven = eachOperand((name) => name);

const ls: Handler = (args, frame, program) => {
  const options = new Options(args);
  // A name that may be a folder's gives its entries, and most options change what is printed.
  const mayBeFolder = !options.has('-d') && options.operands.some((path) => !/\.\w+$/.test(path));
  if (mayBeFolder || options.flags.some(({ name }) => !/^-[1dtrS]$/.test(name))) frame.doubt();
  if (options.has('-d')) return asGiven(args, frame, program) ?? '.\n';
  return listed(args, frame, program) ?? (options.has('-a -A --all --almost-all') ? `${EVERY_NAME}\n` : '*\n');
};

const test: Handler = (args, frame) => {
  noteTest(args, frame);
  return '';
};

const which = asGiven;
const realpath = eachOperand((path, frame) => frame.resolve(path));

export const PRINTERS = new Map<string, Handler>([
  ...Object.entries({ echo, print, printf, cat, head, tee, base64, which, realpath, readlink: realpath }),
  ...Object.entries({ cp: copy, mv: copy, install: copy, curl: download, wget: download }),
  ['type', (args, frame, name) => (new Options(args).has('-p -P') ? which(args, frame, name) : undefined)],
  ['pwd', (_, frame) => `${frame.variable('PWD')}\n`],
  ['dirname', eachOperand((path) => (isFixed(basename(path)) ? dirname(path) : UNKNOWN))],
  ['basename', ([path = '', suffix]) => `${basename(path, suffix)}\n`],
  ['ls', ls],
  ['test', test],
  ['[', test],
  ...[':', 'true', 'false', 'sleep', 'mkdir', 'touch'].map((name): [string, Handler] => [name, () => '']),
]);
