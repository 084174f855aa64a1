import { execFile } from 'node:child_process';
import { onDisk } from '../../disk/names.js';

// The one place where git is run. Only plumbing is, and nothing that a repository configures: no hook, monitor or fetch.

const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];
const TIMEOUT_MS = 10_000;
const MAX_OUTPUT = 64_000_000;

function environment(): NodeJS.ProcessEnv {
  const { PATH, HOME } = process.env;
  return {
    PATH,
    HOME,
    LC_ALL: 'C',
    GIT_NO_LAZY_FETCH: '1',
    // An older git ignores the variable above, but cannot fetch if it may use no protocol.
    GIT_ALLOW_PROTOCOL: '',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
  };
}

/** Git has failed, or is not installed. */
export class GitFailure extends Error {}

export function unlessGitFails<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (error instanceof GitFailure) return undefined;
    throw error;
  });
}

/** Exit code 1 with no complaint is plumbing's "there is none", and gives no output. */
export function gitBytes(top: string, args: string[], input: string | Buffer = ''): Promise<Buffer> {
  const words = [`--git-dir=${top}/.git`, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
  const options = {
    cwd: '/',
    env: environment(),
    encoding: 'buffer',
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_OUTPUT,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile('git', words, options, (error, output, complaint) => {
      if (!error || (error.code === 1 && !complaint.length)) return resolve(output);
      const cause = complaint.toString().trim().split('\n').at(-1) || `git ${args[0]} failed`;
      reject(new GitFailure(error.code === 'ENOENT' ? 'git is not installed' : cause.replace('fatal: ', '')));
    });
    // If git ends before it has read its input, its exit code says why.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export async function git(top: string, args: string[], inputLines: string[] = []): Promise<string[]> {
  const output = await gitBytes(top, args, onDisk(inputLines.map((line) => `${line}\n`).join('')));
  return output.toString().split('\n').filter(Boolean);
}

/** For each name, such as an id or `<commit>:<path>`, the id of its object if the repository has it. */
export async function objectsNamed(top: string, names: string[]): Promise<(string | undefined)[]> {
  if (!names.length) return [];
  // Git reads one name a line, so a name with a line break in it counts as missing.
  const lines = names.map((name) => (/[\r\n]/.test(name) ? '-' : name));
  const answers = await git(top, ['cat-file', '--batch-check=%(objectname)'], lines);
  return answers.map((answer) => (/^[0-9a-f]{40,64}$/.test(answer) ? answer : undefined));
}
