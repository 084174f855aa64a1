import { isSeq, parseDocument, stringify, type Document } from 'yaml';
import type { NewRule, RuleEntry } from '../../../proto/rules.js';
import { withPlainSpaces } from './read.js';

const STYLE = { lineWidth: 0, flowCollectionPadding: false };
const BOM = '\uFEFF';

function entryOf({ kind, text, branch, unless, narrow, soft, except, why }: NewRule): RuleEntry {
  return { [kind]: except ? [text, ...except] : text, branch, unless, narrow, soft, why };
}

/** The text of a rules file that has no mistake, with more rules at its end. Its comments and line ends stay. */
export function withRules(text: string, rules: NewRule[]): string {
  const plain = text.replace(BOM, '').replace(/\r\n?/g, '\n');
  const whole = withEntries(plain && plain.replace(/\n?$/, '\n'), rules.map(entryOf));
  return (text.startsWith(BOM) ? BOM : '') + whole.replaceAll('\n', /\r\n?/.exec(text)?.[0] ?? '\n');
}

function withEntries(text: string, entries: RuleEntry[]): string {
  const document: Document = parseDocument(withPlainSpaces(text));
  if (document.toJS() === null) return text + stringify({ rules: entries }, STYLE);
  const list = document.get('rules', true);
  if (!isSeq(list) || list.flow || !list.range) return rewritten(document, entries);

  // Only lines are added, so that the diff shows nothing else.
  const [start, end] = list.range;
  const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
  const at = text.indexOf('\n', end - 1) + 1;
  return text.slice(0, at) + stringify(entries, STYLE).replace(/^(?=.)/gm, indent) + text.slice(at);
}

/** For `rules: []` and `rules:`, which have no line to follow. */
function rewritten(document: Document, entries: RuleEntry[]): string {
  const old = document.get('rules', true) as { comment?: string; commentBefore?: string } | undefined;
  const list = document.createNode(entries);
  if (isSeq(old)) list.items.unshift(...(old.items as never[]));
  list.commentBefore = [old?.commentBefore, old?.comment].filter(Boolean).join('\n') || undefined;
  document.set('rules', list);
  return document.toString(STYLE);
}
