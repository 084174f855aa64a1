import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { onceEach } from '../../common/memo.js';
import { oneLine, quote } from '../../common/text.js';
import { upFrom } from '../../disk/paths.js';
import { fail, type Diagnosis } from '../checks.js';
import { fileText, type SetupStep } from '../steps.js';
import { folderOf, LAUNCHER, SHIM_SOURCES, SHIMS, type HostProgram } from './program.js';

/** The host's own program is run away from any project and its settings. */
const HOST_RUN = { cwd: '/', input: '', encoding: 'utf8', timeout: 60_000 } as const;

/** The version in every manifest. A plugin only calls the shim and never changes, since Codex would stop trusting it. */
export const PLUGIN = { name: 'scar', version: '1.0.0', description: 'Stops the commands that you have denied' };

/** What it takes to put scar into one hooked host, and to see that it is there. */
export interface Plugin {
  program: HostProgram;
  /** The text of each file that setup writes, by path. */
  files(): Record<string, string>;
  /** What `uninstall` removes in the host's own folder. */
  inHost(): string[];
  /** What takes scar's entries out of the host's settings. */
  tidySettings?(): SetupStep[];
  /** Arguments for the host's own program, where it keeps a list of its plugins. */
  commands?: { isListed(): boolean; add(): string[][]; remove(): string[][] };
  /** The reason, in the host's settings that apply in this folder, why it would not run the hook. */
  obstacle(): Diagnosis;
  /** Among its files, those that depend on the host's version. */
  versioned?: string[];
  /** Puts a shell call to the installed hook as the host would, and returns all that it says. */
  tryHook(command: string, session: string): string | Promise<string>;
}

export const hostFolder = (program: HostProgram): string => folderOf(program, homedir(), process.env);

export const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export function launcherFor({ id }: HostProgram): string {
  const missing = { systemMessage: 'scar is not guarding this chat, because its hook is missing. Run: scar setup' };
  return [
    '# Written by `scar setup`. The hook itself lies outside the plugin, so that an upgrade changes nothing here.',
    `host=${id}`,
    `shims=${quote(SHIMS)}`,
    'if [ -r "$shims/forward.sh" ] && [ -r "$shims/$host/address" ]; then . "$shims/forward.sh"; fi',
    `echo ${quote(JSON.stringify(missing))}`,
    '',
  ].join('\n');
}

/** One event's entry in a hooks.json. Without a matcher, it is run for every tool. */
export type HookEntry = { matcher?: string; timeout: number; name?: string; async?: boolean };

/** `root` is the variable by which the host names the plugin's folder. */
export function hooksJson(root: string, events: string[], entryFor: (event: string) => HookEntry): string {
  const command = `sh "\${${root}}/${LAUNCHER}"`;
  const hooks = events.map((event) => {
    const { matcher, ...fields } = entryFor(event);
    return [event, [{ matcher, hooks: [{ type: 'command', command, ...fields }] }]];
  });
  return asJson({ hooks: Object.fromEntries(hooks) as object });
}

export function hookFiles(program: HostProgram, folder: string, hooks: string): Record<string, string> {
  return { [join(folder, LAUNCHER)]: launcherFor(program), [join(folder, 'hooks', 'hooks.json')]: hooks };
}

/** The folders whose settings a host reads when it is started here: this one, and those up to the top of its repository. */
export function projectFolders(): string[] {
  const folders = upFrom(process.cwd());
  const top = folders.findIndex((folder) => existsSync(join(folder, '.git')));
  return folders
    .slice(0, Math.max(top, 0) + 1)
    .filter((folder) => folder !== homedir())
    .reverse();
}

export const turnedOffIn = (file: string, setting: string): Diagnosis =>
  fail(
    `${file} turns scar's hooks off, so nothing is guarded here.`,
    `Change ${setting} there, or ask whoever manages that file.`,
  );

export function tryLauncher(folder: string, event: object): string {
  const input = JSON.stringify({ ...event, cwd: homedir() });
  const { stdout, stderr } = spawnSync('/bin/sh', [join(folder, LAUNCHER)], { input, encoding: 'utf8' });
  return stdout + stderr;
}

export function runHost({ id }: HostProgram, args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(id, args, HOST_RUN);
  if (status === 0) return stdout;
  throw new Error(error?.message ?? oneLine(`${stderr} ${stdout}`));
}

const VERSION_NUMBER = /\d{1,9}\.\d{1,9}\.\d{1,9}[\w.+-]{0,40}/;

/** Undefined if the host's program is not on PATH, or does not say. */
export const versionOf = onceEach(
  (program: HostProgram): string | undefined =>
    VERSION_NUMBER.exec(spawnSync(program.id, ['--version'], HOST_RUN).stdout ?? '')?.[0],
);

/** The shims that every hooked host runs, by the path of the copy. */
export function shimFiles(): Record<string, string> {
  const names = ['outage.awk', 'outage.sh', 'forward.pl', 'forward.sh'];
  return Object.fromEntries(names.map((name) => [join(SHIMS, name), fileText(join(SHIM_SOURCES, name))]));
}
