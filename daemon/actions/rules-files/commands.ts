import { basename, resolve } from 'node:path';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import type { Rule } from '../../../proto/rules.js';
import { preview } from '../../common/redact.js';
import { count, withUserHome } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { MAX_REASON } from '../../state/scars/scar.js';
import { rulesInForce, type RulesFile } from '../../state/rules-files.js';
import { inColumns, SHOWN_REASON } from '../commands/scar-lines.js';
import { noteInHistory } from '../history.js';
import type { Services } from '../services.js';
import { rulesFilesAt } from './known.js';
import { fileInWords, mistakeNotice, releaseCommand, shownRule } from './wording.js';

// The part of `list` and `forget` that is about rules files.

export function rulesFileInWords(file: RulesFile, caller: Caller): string[] {
  const { path, top, rules, lastGood, takenOut, mistakes } = file;
  const total = rulesInForce(file).length;
  if (!total && !mistakes.length) return [];
  if (caller.outsider) return [`${count(total, 'rule')} in a rules file.`];
  const row = (label: string, rule: Rule): string[] => [
    label,
    shownRule(rule),
    rule.why ? `"${preview(rule.why, SHOWN_REASON)}"` : '',
  ];
  const rows = inColumns([
    ...rules.map((rule) => row(`line ${rule.line}`, rule)),
    ...lastGood.map((rule) => row('from before the mistake', rule)),
    ...takenOut.map((rule) => row("taken out during an agent's call", rule)),
  ]);
  return [
    `${count(total, 'rule')} from ${fileInWords(path, caller)}, in ${top ? 'this project' : 'every project'}:`,
    ...rows.map((line) => `  ${line}`),
    ...mistakes.slice(0, 1).map((mistake) => mistakeNotice(path, mistake, caller)),
    ...(takenOut.length ? [`To let go what was taken out: ${releaseCommand(path, caller)}`] : []),
  ];
}

/** A file as results carry it. */
export function rulesFileRow({ path, mistakes: [mistake], ...file }: RulesFile, caller: Caller): object {
  const shown = (rule: Rule, line: number | null): object => ({
    rule: shownRule(rule),
    reason: rule.why && preview(rule.why, MAX_REASON),
    line,
  });
  const held = [...file.lastGood, ...file.takenOut];
  const rules = [...file.rules.map((rule) => shown(rule, rule.line)), ...held.map((rule) => shown(rule, null))];
  return { file: path, rules, mistake: mistake && mistakeNotice(path, mistake, caller) };
}

/** The file and the line that `.scar.yaml` or `.scar.yaml:4` stands for. */
function fileNamed(files: RulesFile[], caller: Caller, text: string): { named?: RulesFile; line?: number } {
  const [, name = text, line] = /^(.{1,4096}):(\d{1,6})$/.exec(text) ?? [];
  const path = resolve(caller.cwd, withUserHome(name, caller.userHome));
  const named = files.find((file) => file.path === path) ?? files.find((file) => basename(file.path) === name);
  return { named, line: line === undefined ? undefined : Number(line) };
}

/** For `list .scar.yaml:4`, or without the line all of its rules. Undefined if the text names no rules file. */
export async function ruleDetails(services: Services, caller: Caller, text: string): Promise<Outcome | undefined> {
  const { named, line } = fileNamed(await rulesFilesAt(services, caller), caller, text);
  if (!named) return undefined;
  const file = fileInWords(named.path, caller);
  if (caller.outsider) return done('read', `${count(rulesInForce(named).length, 'rule')} in a rules file.`);
  const rules = named.rules.filter((rule) => line === undefined || rule.line === line);
  if (!rules.length) {
    const error = `${file} has no rule${line === undefined ? '' : ` in line ${line}`}.`;
    throw new Refusal('not_found', error, `To see the rules: ${caller.scarCommand} list`);
  }
  const lines = rules.flatMap((rule) => [
    `${file}:${rule.line}  ${shownRule(rule)}`,
    ...(rule.except?.length ? [`  Except: ${preview([rule.except].flat().join(', '), MAX_REASON)}`] : []),
    ...(rule.why ? [`  Why: "${preview(rule.why, MAX_REASON)}"`] : []),
  ]);
  const scope = `This holds in ${named.top ? 'this project' : 'every project'}. To end a rule, delete it from the file.`;
  const rules_files = [rulesFileRow({ ...named, rules, lastGood: [], takenOut: [] }, caller)];
  return done('read', [...lines, scope].join('\n'), { scars: [], rules_files });
}

const LISTED_LINES = 10;

/**
 * For a `forget` that names no scar. `forget .scar.yaml` drops the rules that were removed from the file but still
 * hold. Any other rule is ended by deleting its line. Undefined if no file has a rule.
 */
export async function forgetInFile(services: Services, caller: Caller, text: string): Promise<Outcome | undefined> {
  const files = (await rulesFilesAt(services, caller)).filter((file) => rulesInForce(file).length);
  if (!files.length) return undefined;
  const { named, line } = fileNamed(files, caller, text);
  if (named && line === undefined && named.lastGood.length + named.takenOut.length)
    return release(services, caller, named);

  const all = (named ? [named] : files).flatMap((file) => file.rules.map((rule) => ({ file, rule })));
  const meant = all.filter(({ rule }) => (named ? rule.line === line : rule.text === text));
  const lines = (meant.length ? meant : all)
    .slice(0, LISTED_LINES)
    .map(
      ({ file, rule }) => `Delete line ${rule.line} of ${fileInWords(file.path, caller)} to end "${shownRule(rule)}".`,
    );
  const start = named || meant.length ? '' : `There is no scar ${preview(text, 40)}. `;
  throw new Refusal('bad_argument', `${start}A rule in a file ends when you delete it there.`, `\n${lines.join('\n')}`);
}

async function release(services: Services, caller: Caller, file: RulesFile): Promise<Outcome> {
  const { sidecar, home, settings } = services;
  const released = [...file.lastGood, ...file.takenOut].map((rule) => `Forgot "${shownRule(rule)}".`);
  sidecar.noteRulesFiles(home, settings, [{ ...file, lastGood: [], takenOut: [], scars: undefined }]);
  await rulesFilesAt(services, caller);
  const message = [...released, `What ${fileInWords(file.path, caller)} says now still holds.`].join('\n');
  noteInHistory(services, caller, 'changed', message);
  return done('forgotten', message);
}
