import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { oneLine, quote } from '../../common/text.js';
import type { Diagnosis } from '../checks.js';
import { fileText } from '../steps.js';
import { folderOf, LAUNCHER, SHIM_SOURCES, SHIMS, type Program } from './program.js';

const PROGRAM_WAITS_MS = 60_000;

/** The version in every manifest. A plugin only calls the shim and never changes, since Codex would stop trusting it. */
export const PLUGIN = { name: 'scar', version: '1.0.0', description: 'Stops the commands that you have denied' };

/** What it takes to put scar into one hooked host, and to see that it is there. */
export interface Plugin {
  program: Program;
  /** The text of each file that setup writes, by path. */
  files(): Record<string, string>;
  /** What `uninstall` removes in the host's own folder. */
  inHost(): string[];
  /** Arguments for the host's own program, where it keeps a list of its plugins. */
  commands?: { isListed(): boolean; add(): string[][]; remove(): string[][] };
  /** The reason, in the host's own files, why it would not run the hook. */
  obstacle(): Diagnosis;
  /** Puts a shell call to the installed hook as the host would, and returns all that it says. */
  tryHook(command: string, session: string): string | Promise<string>;
}

export const hostFolder = (program: Program): string => folderOf(program, homedir(), process.env);

export const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export function launcherFor({ id }: Program): string {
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

/** A plugin's launcher and its hooks.json. `root` is the variable by which the host names the plugin's folder. */
export function hookFiles(
  program: Program,
  folder: string,
  root: string,
  events: string[],
  fields: (event: string) => object,
): Record<string, string> {
  const command = `sh "\${${root}}/${LAUNCHER}"`;
  const hooks = events.map((event) => [event, [{ hooks: [{ type: 'command', command, ...fields(event) }] }]]);
  return {
    [join(folder, LAUNCHER)]: launcherFor(program),
    [join(folder, 'hooks', 'hooks.json')]: asJson({ hooks: Object.fromEntries(hooks) as object }),
  };
}

export function tryLauncher(folder: string, event: object): string {
  const input = JSON.stringify({ ...event, cwd: homedir() });
  const { stdout, stderr } = spawnSync('/bin/sh', [join(folder, LAUNCHER)], { input, encoding: 'utf8' });
  return stdout + stderr;
}

/** Runs the host's own program, away from any project and its settings. */
export function runHost({ id }: Program, args: string[]): string {
  const options = { cwd: '/', input: '', encoding: 'utf8', timeout: PROGRAM_WAITS_MS } as const;
  const { status, stdout, stderr, error } = spawnSync(id, args, options);
  if (status === 0) return stdout;
  throw new Error(error?.message ?? oneLine(`${stderr} ${stdout}`));
}

/** The shims that every hooked host runs, by the path of the copy. */
export function shimFiles(): Record<string, string> {
  const names = ['outage.awk', 'forward.sh'];
  return Object.fromEntries(names.map((name) => [join(SHIMS, name), fileText(join(SHIM_SOURCES, name))]));
}
