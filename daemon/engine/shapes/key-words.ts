import { basename } from 'node:path/posix';
import type { Family, Rule } from '../../../proto/family.js';
import type { Derived } from '../../../proto/ledger.js';
import { hasWildcard } from '../../common/wildcard.js';
import { isMcpName, mcpProgram } from '../../programs/mcp.js';
import { familiesWith } from './families.js';
import { familyOf, wordsOf, type Match } from './match.js';
import { otherProgramsFor } from './rewordings.js';
import { programsLike, spellingsOf } from './vocabulary.js';

// While the scars cannot be consulted, a call is suspect if it has every word of one list of key words, is to the MCP
// tool that starts such a list, or has a protected file's name. shim/outage.py and shim/hosts/outage.awk apply the same
// rules, and test/e2e/outage.slow.js checks that the three agree.

/** What is stopped while the scars cannot be consulted. */
export interface Suspects {
  keyWords: string[][];
  /** Each protected file's name, as its parts. */
  names: string[][];
}

/** scar shortens a very long tool name, so only the start is compared. */
const TOOL_LETTERS = 50;

/** Hosts join a server's name and its tool's in different ways, so only letters and digits count. */
function lettersOfTool(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z\d]/g, '')
    .slice(0, TOOL_LETTERS);
}

export function isBannedTool(tool: string, lists: string[][]): boolean {
  return lists.some(([first = '']) => isMcpName(first) && lettersOfTool(first) === lettersOfTool(tool));
}

/**
 * A part is a run of letters, digits, `_`, `.` and `-`, in lower case. So `.env` is in `app/.env`, and not in
 * `process.env`. What is not ASCII becomes `?`, since a hook may get it raw or escaped.
 */
function partsIn(text: string): string[] {
  const ascii = text.replaceAll('?', ' ').replace(/[\u0080-\uffff]+/g, '?');
  return ascii.toLowerCase().match(/[\w.?-]+/g) ?? [];
}

/** A Mac takes both ways to write an accent for the same name. */
export function namesOf(match: Match): string[][] {
  const namesIn = (form: string): string[][] => {
    if (match.kind === 'path') return [partsIn(basename(match.path).normalize(form))];
    const patterns = match.kind === 'pattern' ? match.patterns.filter((pattern) => !pattern.startsWith('!')) : [];
    return patterns.map((pattern) => partsOfPattern(pattern.normalize(form)));
  };
  return ['NFC', 'NFD'].flatMap(namesIn).filter((parts) => parts.length);
}

/** The longest literal piece of a pattern's last name that has any. A `*` beside the piece stands for the rest. */
function partsOfPattern(pattern: string): string[] {
  const names = pattern.replace(/\[[^[\]/]{0,64}\]|\?/g, '*').split('/');
  const name = names.findLast((each) => partsIn(each).length > 0) ?? '';
  if (!name.includes('*')) return partsIn(name);
  const pieces = name.split('*');
  const [longest = ''] = pieces.flatMap(partsIn).sort((a, b) => b.length - a.length);
  const isFirst = partsIn(pieces[0] ?? '')[0] === longest;
  const isLast = partsIn(pieces.at(-1) ?? '').at(-1) === longest;
  return [`${isFirst ? '' : '*'}${longest}${isLast && !isFirst ? '' : '*'}`];
}

function hasPart(parts: Set<string>, wanted: string): boolean {
  if (!wanted.includes('*')) return parts.has(wanted);
  return [...parts].some((part) => `/${part}/`.includes(`/${wanted}/`.replace('/*', '').replace('*/', '')));
}

/** The first name whose parts are all in the text, as it stands or without the quotes that can split a word. */
export function nameIn(text: string, names: string[][]): string[] | undefined {
  const parts = new Set(partsIn(`${text} ${text.replace(/\\\n|[\\'"]/g, '')}`));
  return names.find((name) => name.every((part) => hasPart(parts, part)));
}

/** A word is a run of ASCII letters, digits and `_`, in lower case. So `mkfs` is in `mkfs.ext4`, and `d` in `-D`. */
function wordsIn(texts: string[]): Set<string> {
  return new Set(texts.join(' ').toLowerCase().match(/\w+/g));
}

/** The first list whose words are all in the texts. */
export function keyWordsIn(texts: string[], lists: string[][]): string[] | undefined {
  const words = wordsIn(texts);
  return lists.find((list) => list.every((word) => words.has(word)));
}

/** A list for each way to write a scar's shape. */
export function keyWordsOf(match: Match, ownFamilies: Family[]): string[][] {
  const lists = choicesOf(match, ownFamilies).flatMap(combinations);
  const split = lists.map((list) => [...wordsIn(list)]);
  const distinct = [...new Map(split.map((list) => [list.join(' '), list])).values()].filter((list) => list.length);
  // A list is dropped if a shorter one covers it: whatever has `git push force` also has `git push`.
  const isImplied = (list: string[]): boolean =>
    distinct.some((other) => other.length < list.length && other.every((word) => list.includes(word)));
  return distinct.filter((list) => !isImplied(list));
}

/** For each way to write the shape, the spellings of each of its words. */
function choicesOf(match: Match, ownFamilies: Family[]): string[][][] {
  // An option has too many spellings to look for.
  if (match.kind === 'words')
    return [[...derivedChoices(match), ...match.operands.map((word) => [wholeWordsIn(word)])]];
  if (match.kind !== 'shape') return [];
  const { tokens, derived, host } = match;
  if (derived) return [derivedChoices(derived)];
  if (host !== undefined) return httpChoices(host);
  const family = familyOf(match, ownFamilies);
  const isKin = ({ kin }: Rule): boolean => tokens.every((token) => kin?.includes(token));
  const kinRules = familiesWith(ownFamilies).flatMap(({ rules }) => rules.filter(isKin));
  const written = [...(family?.rules ?? []), ...kinRules].map((rule) => rule.words ?? plainWordsOf(rule));
  return [...written, ...(family?.words ?? [])].map((words) => words.split(' ').map((term) => term.split('|')));
}

/** The letters beside a wildcard may be only part of a word. */
function wholeWordsIn(operand: string): string {
  const [beforeBrackets = ''] = operand.split('[', 1);
  const pieces = (beforeBrackets === operand ? operand : `${beforeBrackets}*`).split(/[^\w*?]/);
  return pieces.filter((piece) => !hasWildcard(piece)).join(' ');
}

function derivedChoices(derived: Derived): string[][] {
  // OpenCode's name for an MCP tool has no prefix.
  const asTool = derived.program.includes('_') ? [mcpProgram(derived.program)] : [];
  return [
    [...[...programsLike(derived.program), ...otherProgramsFor(derived.program)], ...asTool],
    ...wordsOf(derived).slice(1).map(spellingsOf),
  ];
}

function httpChoices(host: string): string[][][] {
  const verb = ['delete', 'xdelete', 'sxdelete'];
  const clients = ['curl', 'wget', 'http', 'https', 'xh'];
  if (host === '') return [[verb, clients]];
  if (host === 'api.github.com') return [[verb, [host, 'gh api']]];
  if (host === 'gitlab.com') return [[verb, [host, 'glab api']]];
  return [[verb, host.startsWith('localhost') ? [host, host.replace('localhost', '127.0.0.1')] : [host]]];
}

/** The words that a rule spells out, with the first of its SQL. */
function plainWordsOf({ command, sql = '' }: Rule): string {
  const named = command.split(' ').filter((term) => !term.startsWith('/'));
  const [, statement] = /^\^?([a-z]+)(?: |\\[bs]|$)/.exec(sql) ?? [];
  return [...named, statement ?? []].flat().join(' ');
}

const MAX_LISTS = 500;

/** Every combination of the words' spellings. If that would make too many lists, the later words are left out. */
function combinations(choices: string[][]): string[][] {
  let lists: string[][] = [[]];
  for (const words of choices) {
    if (lists.length > 1 && lists.length * words.length > MAX_LISTS) break;
    lists = lists.flatMap((list) => words.map((word) => [...list, word]));
  }
  return lists;
}
