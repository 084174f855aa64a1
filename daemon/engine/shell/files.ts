// What files hold, as far as this call or the agent's earlier calls fixed their text.
import { basename } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard } from '../../common/wildcard.js';
import { pathIn } from '../../disk/paths.js';
import { WRITE } from '../../programs/program.js';
import { filesOpenedBy } from '../../programs/table.js';
import type { AgentFile } from '../invocation.js';
import type { Frame } from './frame.js';
import type { Input, Written } from './reader.js';
import { IN_DOUBT } from './scope.js';

const VERSION_COST = 30;
const STDIN = ['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0'];

/** Programs that can change a file's text in a way that is not followed here. */
const EDITORS = new Set(
  'sed gsed perl ruby awk gawk ed ex vi vim patch sponge sort yq dd truncate ln rsync git'.split(' '),
);

interface Contents {
  versions: AgentFile[];
  /** The file surely holds one of these texts. */
  complete: boolean;
  doubtful: boolean;
}

/** The texts that a file may hold. After a write that may not have run, its earlier texts are still possible. */
function contentsOf(key: string, frame: Frame): Contents {
  const contents: Contents = { versions: [], complete: true, doubtful: false };
  const last = frame.reader.files.get(key);
  for (let written: Written | undefined = last; written; written = written.previous) {
    frame.reader.budget.spend(VERSION_COST * written.versions.length);
    contents.versions.push(...written.versions);
    contents.doubtful ||= written.doubtful;
    if (frame.isIn(written.branch)) return contents;
  }
  const onDisk = (frame.remote ? undefined : frame.reader.start.agentFile?.(key)) ?? [];
  contents.versions.push(...onDisk);
  contents.complete = onDisk.length > 0;
  return contents;
}

function mayBeEdited(key: string, frame: Frame): boolean {
  const since = frame.reader.reading.invocations.slice(frame.reader.files.get(key)?.after ?? 0);
  const name = basename(key);
  const couldName = (word: string): boolean => word.endsWith(name) || hasWildcard(word) || !isKnown(word);
  frame.reader.budget.spend(since.length);
  return since.some(({ program, args }) => {
    if (!EDITORS.has(program)) return false;
    frame.reader.budget.spend(args.reduce((size, word) => size + word.length, 0));
    return args.slice(1).some(couldName);
  });
}

function lookUp(path: string, frame: Frame): Contents {
  if (STDIN.includes(path)) return { versions: [{ text: frame.stdin }], complete: true, doubtful: false };
  if (path === '/dev/null') return { versions: [{ text: '' }], complete: true, doubtful: false };
  const key = frame.resolve(path);
  const contents = contentsOf(key, frame);
  if (!contents.versions.length) return contents;
  const isPipe = key.startsWith('/dev/');
  if (contents.doubtful || (!isPipe && mayBeEdited(key, frame))) frame.doubt();
  for (const { text } of contents.versions) {
    frame.reader.budget.spend(text.length);
    if (!isPipe) frame.noteOrigin(text, { line: 1, file: key });
  }
  return contents;
}

/** Every text that a file may hold, for reading each as a script. None if it is not the agent's. */
export function versionsOf(path: string, frame: Frame): AgentFile[] {
  return lookUp(path, frame).versions;
}

/** A file's text as data, less the lines that it had before the agent touched it. */
export function textOf(path: string, frame: Frame): string {
  const { versions, complete } = lookUp(path, frame);
  if (!versions.length) return `${UNKNOWN}\n`;
  if (!complete || versions.length > 1 || versions.some(({ baseline }) => baseline)) frame.doubt();
  frame.reader.budget.spend(versions.reduce((size, { text, baseline }) => size + (baseline ? 4 * text.length : 0), 0));
  return versions.map(addedLines).join('\n');
}

function addedLines({ text, baseline }: AgentFile): string {
  return baseline ? text.replace(/^.+$/gm, (line) => (baseline.isNewLine(line) ? line : '')) : text;
}

/** Makes text readable under a name such as `/dev/fd/3`. */
export function openPipe(path: string, { text, doubtful = false }: Input, frame: Frame): void {
  frame.reader.files.set(path, { versions: [{ text }], branch: frame.branch, doubtful, after: 0 });
}

/** Notes what a file now holds. */
export function fill(path: string, input: Input, append: boolean, outer: Frame): void {
  const frame = outer.begin();
  const { files, sinks, budget, reading } = frame.reader;
  const key = frame.resolve(path);
  sinks.get(key)?.(input);
  // Two unknown names need not be the same file.
  if (key.startsWith('/dev/') || key.endsWith(UNKNOWN)) return;
  const { text } = input;
  const old = append ? contentsOf(key, frame) : undefined;
  const starts = old?.versions.length ? old.versions : [{ text: '' }];
  budget.spend(starts.length * (text.length + 1));
  files.set(key, {
    versions: starts.map((version) => ({ ...version, text: version.text + text })),
    branch: frame.doubtful ? IN_DOUBT : frame.branch,
    doubtful: frame.doubtful || Boolean(input.doubtful) || Boolean(old && (old.doubtful || !old.complete)),
    after: reading.invocations.length,
    previous: files.get(key),
  });
  if (!frame.remote && isKnown(key)) reading.writes.push({ path: key, text, append });
}

/** A write that no program's own words show: a redirect or inline code. */
export function write(path: string, input: Input, append: boolean, frame: Frame): void {
  if (path === '/dev/null') return;
  frame.with({ input }).record([WRITE, path]).appends = append;
  fill(path, input, append, frame);
}

/** Whether a file is read by the invocations from `since` on. An output is emptied before they get to it: `sort a > a`. */
export function isOwnInput(path: string, since: number, frame: Frame): boolean {
  const { reading, budget } = frame.reader;
  const file = pathIn(frame.cwd, path);
  if (!isKnown(file) || file.startsWith('/dev/')) return false;
  budget.spend(reading.invocations.length - since);
  return reading.invocations.slice(since).some((invocation) => {
    const isFile = (word: string): boolean => word.endsWith(basename(file)) && pathIn(invocation.cwd, word) === file;
    return filesOpenedBy(invocation).some(isFile);
  });
}
