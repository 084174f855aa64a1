// What bash parses without complaint, though it means something else to zsh. Each edit spells zsh's meaning for bash.
import type { Command, Redirect, SyntaxNode, Word } from 'unbash';
import { UNKNOWN } from '../../../common/unknown.js';
import { BRACED_CASE, respellBracedCase } from './braced-case.js';
import { insert, replace, textAt, type Edit } from './edit.js';
import { markBrackets } from './globs.js';

/** Most text holds none of these, and need not be searched node by node. */
const SIGNS = [
  />[>&]?[!|]|>>&|<\d{0,20}-\d{0,20}>/,
  /\$[=~^+]|\$(?:\w{1,80}|[@*])[[:]|\.\.\$|\$[\w{}]{1,80}\.\./,
  /[*?+@!]\(|\(#|\*\*\*\/|extended_?glob/i,
  /(?<![^\s;&|(])(?:=[^\s=]|\{[^\s{}]|repeat\s)/,
  BRACED_CASE,
];

const FORCED_REDIRECT = /^(\d{0,4})(&>>?|>>?&?)([!|]?)/;
const NUMBER_RANGE = /^(\d{0,20})<\d{0,20}-\d{0,20}>/;
const SUBSCRIPT_AND_MODIFIERS =
  /^(?:\[[^\]\n]{1,80}\])?(?::(?:[aAcehlPqQrtu]|g?s\/[^/\s]{1,40}\/[^/\s"]{0,40}\/?)){0,8}/;
const FLAGGED_PARAMETER = /(?<!\\)\$([=~^+]{1,3}\w{1,80})/g;
const COMPUTED_RANGE = /\{(?:\$\{?\w{1,80}\}?\.\.\$?|\w{1,20}\.\.\$)(?:\{\w{1,80}\}|\w{1,80})\}/g;
/** With `extended_glob` these negate, exclude and repeat. */
const EXTENDED_OPERATOR = /\^|.[~#]/;

export function mayHoldZshSpelling(text: string): boolean {
  return SIGNS.some((sign) => sign.test(text));
}

/** For the spellings that change which commands there are, or where their words end. */
export function respellSyntax(node: SyntaxNode, text: string): Edit[] {
  if (node.type === 'Redirect') return respellRedirect(node, text);
  return node.type === 'Command' ? respellCommand(node, text) : [];
}

function respellRedirect({ pos }: Redirect, text: string): Edit[] {
  const typed = textAt(pos, text);
  const [range, digits] = NUMBER_RANGE.exec(typed) ?? [];
  if (range) return [replace(pos, range, `${digits}[0-9]*`)];
  const [whole = '', descriptor = '', operator = '', force] = FORCED_REDIRECT.exec(typed) ?? [];
  const isBashToo = force ? operator + force === '>|' : operator !== '>>&';
  if (isBashToo) return [];
  const plain = operator.replace('&', '');
  return [replace(pos, whole, operator.includes('&') ? `&${plain} ` : `${descriptor}${plain} `)];
}

function respellCommand({ name, args: [count] }: Command, text: string): Edit[] {
  if (!name) return [];
  // A brace opens a group even with no blank after it.
  if (/^\{[^,{}]/.test(name.text) && !name.text.includes(',')) return [insert(name.pos + 1, ' ')];
  // To bash the flag in `rm (#i)name` starts a comment.
  const [gap] = /^[ \t]{1,9}(?=\(#)/.exec(textAt(name.end, text)) ?? [];
  if (gap) return [markBrackets(name.end + gap.length, text) ?? []].flat();
  if (name.text !== 'repeat' || !count) return [];
  const separator = /^[ \t]*[;\n]/.test(textAt(count.end, text)) ? '' : ';';
  return [replace(name.pos, name.text, `for _ in ${UNKNOWN}`), insert(count.end, separator)];
}

/** For the spellings that change the value of a word. */
export function respellWord(node: SyntaxNode, text: string, hasExtendedGlobs: boolean): Edit[] {
  switch (node.type) {
    case 'SimpleExpansion': {
      const suffix = SUBSCRIPT_AND_MODIFIERS.exec(textAt(node.end, text))?.[0];
      return suffix ? [replace(node.pos, node.text + suffix, `\${${node.text.slice(1)}${suffix}}`)] : [];
    }
    case 'ExtendedGlob':
      return [markBrackets(node.pos + 1, text) ?? []].flat();
    case 'CommandExpansion':
      return respellBracedCase(node.pos, node.end, text);
    case 'Literal':
      return respellLiteral(node);
    case 'Word':
      return respellWhole(node, hasExtendedGlobs);
    default:
      return [];
  }
}

function respellLiteral({ pos, text }: { pos: number; text: string }): Edit[] {
  return [...text.matchAll(FLAGGED_PARAMETER)].map((match) => replace(pos + match.index, match[0], `\${${match[1]}}`));
}

function respellWhole(word: Word, hasExtendedGlobs: boolean): Edit[] {
  const { pos, text, parts } = word;
  // `=rm` is the path of that program.
  if (/^=[^=~]/.test(text)) return [replace(pos, '=', `${UNKNOWN}/`)];
  if (/['"\\`]|\$\(/.test(text)) return parts ? [] : respellLiteral(word);
  if (hasExtendedGlobs && !text.includes('${') && EXTENDED_OPERATOR.test(text)) return [replace(pos, text, UNKNOWN)];
  // `***/` goes through links, and so may lead anywhere.
  const respelled = text.replace(COMPUTED_RANGE, UNKNOWN).replaceAll('***/', `${UNKNOWN}/`);
  if (respelled !== text) return [replace(pos, text, respelled)];
  return parts ? [] : respellLiteral(word);
}
