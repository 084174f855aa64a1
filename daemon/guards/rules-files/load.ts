import { digestOf } from '../../common/digest.js';
import { decode } from '../../common/files.js';
import type { Disk } from '../../disk/disk.js';
import { notCovered } from '../../engine/rules-file/compare.js';
import { MAX_RULES, MAX_RULES_BYTES, readRules, type Fault, type RulesRead } from '../../engine/rules-file/read.js';
import type { RulesFile } from '../../state/rules-files.js';
import type { Scar } from '../../state/scars/scar.js';
import type { GuardInput } from '../input.js';
import type { RulesPlace } from './find.js';
import { meaningOf } from './meaning.js';

// A rules file is read for each call, which costs less than a watcher and cannot be late. It is parsed when it changes.

/** A file's text, or why it has none. A file that is not there has an empty text. */
export type Content = { text: string } | Fault;

export function contentAt(path: string, disk: Disk): Content {
  if (!disk.exists(path)) return { text: '' };
  const bytes = disk.bytes(path, MAX_RULES_BYTES);
  if (!bytes) return { fault: disk.entry(disk.real(path)).size > MAX_RULES_BYTES ? 'too-large' : 'unreadable' };
  try {
    return { text: decode(bytes) };
  } catch {
    return { fault: 'not-utf8' };
  }
}

/** The usable rules of a text, with their scars. A rule that could never match is a mistake. */
export function understand(content: Content, place: RulesPlace, input: GuardInput): RulesRead & { scars: Scar[] } {
  if ('fault' in content) return { rules: [], scars: [], mistakes: [{ cause: content }] };
  if (Buffer.byteLength(content.text) > MAX_RULES_BYTES) return understand({ fault: 'too-large' }, place, input);
  const read = readRules(content.text);
  const meanings = read.rules.map((rule) => ({ rule, ...meaningOf(rule, place, input) }));
  const idle = meanings.flatMap(({ rule, fault }) => (fault ? { line: rule.line, cause: fault } : []));
  return {
    rules: meanings.filter(({ fault }) => !fault).map(({ rule }) => rule),
    scars: meanings.flatMap(({ scars }) => scars),
    mistakes: [...read.mistakes, ...idle].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
  };
}

/** A rules file as it is now. If nothing has changed, this is the same object as before. */
export function load(place: RulesPlace, input: GuardInput): RulesFile {
  const known = input.rulesFiles[place.path];
  const content = contentAt(place.path, input.disk);
  const version = 'fault' in content ? content.fault : content.text && digestOf(content.text);
  if (known?.scars && known.version === version) return known;

  const { rules, scars, mistakes } = understand(content, place, input);
  const earlier = known && mistakes.length ? [...known.rules, ...known.lastGood] : [];
  const lastGood = notCovered(earlier, rules).slice(0, MAX_RULES);
  const takenOut = notCovered(known?.takenOut ?? [], rules).slice(0, MAX_RULES);
  const held = [...lastGood, ...takenOut].flatMap((rule) => meaningOf({ ...rule, line: 0 }, place, input).scars);
  const told = mistakes.length ? known?.told : undefined;
  return {
    path: place.path,
    top: place.top,
    version,
    told,
    rules,
    lastGood,
    takenOut,
    mistakes,
    scars: [...scars, ...held],
  };
}
