import { printable } from './text.js';

// Chat apps and the gateways before them read markup out of whatever they are sent, a command's preview included.

const FENCE = '```';

/** The characters that make a chat app ping people, fetch an image or attach a file, even from inside code. */
const ACTS = [
  /@(?=everyone|here|channel|all\b|room\b)/gi,
  /<(?=[@#!]|img\b|https?:)/gi,
  /(?<=MEDIA):/gi,
  /\[(?=\[\w{1,40}(?:\]\]|:))/g,
  /(?<=\])\((?=\w{1,20}:)/g,
];

/** Emphasis, spoilers, links, HTML, mentions, emoji, quotes and headings, and the path of a file that could be attached. */
const MARKUP = /[`*~|<[\\@$]|\b_|_\b|&#?\w{1,10};|:[a-z_]{1,30}:|:\/\/|\/[\w.-]{1,255}\.[a-z\d]{1,8}\b|^ *[>#]/i;

/** How scar's own sentences quote a command or a word to type. */
const OWN_CODE = /`((?:\/?scar|hermes) (?:[\w .=-]|<[a-z]{2,12}>){1,80}|never|last|all)`/g;

function fullWidth(character: string): string {
  return String.fromCharCode(character.charCodeAt(0) + 0xfee0);
}

/** Makes text harmless in any chat app, by showing active characters in their full-width form, as in ＠everyone. */
export function defused(text: string): string {
  return ACTS.reduce((safe, pattern) => safe.replace(pattern, fullWidth), printable(text));
}

/** Text that a chat app shows as it was written: a line with anything like markup in it is sent as code. */
export function forChat(text: string): string {
  let fenced = false;
  const lines = defused(text)
    .split('\n')
    .map((line) => {
      if (line === FENCE) {
        fenced = !fenced;
        return line;
      }
      return fenced ? line.replaceAll('`', fullWidth) : asWritten(line);
    });
  return lines.join('\n');
}

function asWritten(line: string): string {
  if (!MARKUP.test(line.replace(OWN_CODE, 'code'))) return line;
  const code = line.replace(OWN_CODE, '$1').trim().replaceAll('`', fullWidth);
  const indent = line.slice(0, line.length - line.trimStart().length);
  // A last backslash would escape the closing mark.
  return `${indent}\`${code}${code.endsWith('\\') ? ' ' : ''}\``;
}
