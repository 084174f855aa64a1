import { basename, dirname, join, relative } from 'node:path';
import { done, inWords, Refusal, type Outcome, type Success } from '../../proto/outcome.js';
import { importFile, importScars } from '../actions/commands/import.js';
import { takeOver } from '../actions/rules-files/add.js';
import type { Services } from '../actions/services.js';
import { decode, parseJson } from '../common/files.js';
import { objectIn } from '../common/text.js';
import { isWithin } from '../disk/paths.js';
import type { Caller } from '../engine/caller.js';
import { ruleFromGlob, type DenyList } from '../engine/rules-file/deny-list.js';
import { claudeDenyList } from './claude/deny-list.js';
import { CLAUDE } from './claude/program.js';
import { denyGlobsIn } from './hermes/config.js';
import { hasShield, importShield } from './hermes/import-shield.js';
import { hostFolder } from './hooked/plugin.js';
import { jsonIn } from './hooked/settings.js';

// `scar import`: tells an export, Claude Code's settings and Hermes's config apart.

export interface ImportRequest {
  file: string;
  /** Only say what a deny list would add, for doctor. */
  dryRun: boolean;
}

export function importAny(services: Services, caller: Caller, request: ImportRequest): Promise<Outcome> {
  const { file, dryRun } = request;
  return importFile(caller, file, (bytes) => {
    const text = decode(bytes);
    if (/\.ya?ml$/i.test(file)) return importHermesConfig(services, caller, text, dryRun);
    if (isClaudeSettings(text, file)) return importClaudeSettings(services, caller, text, request);
    if (dryRun) throw new Refusal('bad_argument', 'dry_run is only for a deny list.', 'Nothing was imported.');
    return importScars(services, caller, bytes, file);
  });
}

function isClaudeSettings(text: string, file: string): boolean {
  const json = objectIn(jsonIn(text));
  return 'permissions' in json || (/^settings(\.local)?\.json$/.test(basename(file)) && !('scars' in json));
}

function importClaudeSettings(
  services: Services,
  caller: Caller,
  text: string,
  { file, dryRun }: ImportRequest,
): Promise<Outcome> {
  const json = jsonIn(text) ?? parseJson(text);
  const folder = dirname(file);
  const isOwn = [hostFolder(CLAUDE), join(caller.userHome, CLAUDE.folder.usual)].includes(folder);
  const list = claudeDenyList(json, isOwn ? withTilde(folder, caller) : undefined);
  if (!list.length) throw new Error('it has no permissions.deny or permissions.ask entries');
  const project = basename(folder) === CLAUDE.folder.usual ? dirname(folder) : caller.cwd;
  return takeOver(services, caller, { list, folder: isOwn ? undefined : project, dryRun });
}

/** The person's own file may go to another computer, with their dotfiles. */
function withTilde(path: string, { userHome }: Caller): string {
  return isWithin(path, userHome) ? join('~', relative(userHome, path)) : path;
}

async function importHermesConfig(services: Services, caller: Caller, yaml: string, dryRun: boolean): Promise<Outcome> {
  // Hermes ignores case in these.
  const list: DenyList = denyGlobsIn(yaml).map((glob) => [
    glob,
    ruleFromGlob(
      'deny',
      glob.replace(/^\S+/, (program) => program.toLowerCase()),
    ),
  ]);
  if (!list.length && !hasShield(yaml))
    throw new Error('it holds no memory-shield configuration and no approvals.deny list');
  if (dryRun || !hasShield(yaml)) return takeOver(services, caller, { list, dryRun });
  const shield = await importShield(services, yaml);
  if (!list.length || services.settings.reach !== 'deep') return shield;
  const rules = await takeOver(services, caller, { list });
  return { ...done('imported', ''), ...shield, ...rules, message: [shield, rules].map(inWords).join('\n') } as Success;
}
