import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, isSeq, parse, parseDocument, type Document } from 'yaml';
import { isEnabled, pluginsIn } from '../config.js';

const AS_HERMES_READS = { version: '1.1', uniqueKeys: false, intAsBigInt: true, logLevel: 'error' } as const;

/** What enabling adds to a config that has no `plugins`. */
const OWN_SECTION = 'plugins:\n  enabled:\n    - scar\n';

const isText = (node: unknown, text: string): boolean => isScalar(node) && node.value === text;

/** The part of the text to rewrite: the `plugins` section, or the place for a new one. */
function sectionOf(text: string): [start: number, end: number] {
  const { contents } = parseDocument(text, AS_HERMES_READS);
  if (isMap(contents) && contents.flow) return [0, text.length];
  const keys = isMap(contents) ? contents.items.map(({ key }) => key) : [];
  const start = keys.findLast((key) => isText(key, 'plugins'))?.range[0] ?? text.length;
  const next = keys.find((key) => key.range[0] > start)?.range[0] ?? text.length;
  // Comments at the margin belong to what follows.
  const lines = text.slice(start, next).split(/(?<=\n)/);
  const last = lines.findLastIndex((line) => !/^(?:#|\r?\n)/.test(line));
  return [start, start + lines.slice(0, last + 1).join('').length];
}

/** Puts a value where there was none, keeping any comment that stood in its place. */
function fillIn(section: Document, path: string[], value: object): void {
  const [empty, node] = [section.getIn(path, true), section.createNode(value)];
  if (isScalar(empty)) node.commentBefore = empty.comment;
  section.setIn(path, node);
}

function setListed(section: Document, list: string, listed: boolean): void {
  const path = ['plugins', list];
  const names = section.getIn(path);
  if (isSeq(names)) {
    if (!listed) names.items = names.items.filter((name) => !isText(name, 'scar'));
    else if (!names.items.some((name) => isText(name, 'scar'))) names.add('scar');
  } else if (listed) {
    section.contents ??= section.createNode({});
    if (!section.get('plugins')) fillIn(section, ['plugins'], {});
    fillIn(section, path, ['scar']);
  }
}

/** The whole config but for scar's place in the two lists. */
function everythingElse(text: string): unknown {
  const config = (parse(text, AS_HERMES_READS) ?? {}) as { plugins?: { enabled?: unknown; disabled?: unknown } };
  const others = (names: unknown): unknown[] => [names ?? []].flat().filter((name) => name !== 'scar');
  const { plugins } = config;
  return { ...config, plugins: { ...plugins, enabled: others(plugins?.enabled), disabled: others(plugins?.disabled) } };
}

/**
 * Hermes's config.yaml with scar enabled or not, and every byte outside `plugins` as it was.
 * `hermes plugins enable` would drop the comments, respell values and stamp a new config version.
 */
export function withScar(text: string, enabled: boolean): string {
  if (!enabled && text.endsWith(OWN_SECTION) && sectionOf(text)[0] === text.length - OWN_SECTION.length) {
    return text.slice(0, -OWN_SECTION.length);
  }
  const plugins = pluginsIn(text);
  if (enabled ? isEnabled(plugins, 'scar') : ![plugins.enabled, plugins.disabled].flat().includes('scar')) return text;
  const [start, end] = sectionOf(text);
  const [before, source] = [text.slice(0, start), text.slice(start, end)];
  const section = parseDocument(source.replaceAll('\r\n', '\n'), AS_HERMES_READS);
  setListed(section, 'enabled', enabled);
  setListed(section, 'disabled', false);
  const written = section.toString({
    indent: /\n( +)[^ #]/.exec(source)?.[1]?.length ?? 2,
    indentSeq: !/^( +)\S+:\s*\n\1- /m.test(source),
    lineWidth: 0,
    flowCollectionPadding: false,
    verifyAliasOrder: false,
  });
  const lines = (/[^\n\uFEFF]$/.test(before) ? '\n' : '') + written;
  const edited = before + (text.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines) + text.slice(end);
  const worked = isEnabled(pluginsIn(edited), 'scar') === enabled;
  if (worked && isDeepStrictEqual(everythingElse(edited), everythingElse(text))) return edited;
  throw new Error('the edit would change more than scar’s entry');
}
