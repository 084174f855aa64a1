import { setOf } from '../common/lists.js';
import { withUserHome } from '../common/text.js';
import { child, pathIn } from '../disk/paths.js';
import { callText } from '../engine/call.js';
import { hasNoWordsOfItsOwn } from '../engine/shapes/command-line.js';
import type { ToolKind, UnusableRule } from '../engine/shapes/unusable-rule.js';
import { usualName } from '../engine/shapes/vocabulary.js';
import { splitWords } from '../programs/options.js';
import { isKnownProgram } from '../programs/table.js';
import type { GuardInput } from './input.js';

/** The hosts' own tools. A name in lower case that is also a program's, such as `task`, means the program. */
// prettier-ignore
const HOST_TOOLS: [ToolKind, Set<string>][] = [
  ['runs', setOf('Bash Monitor PowerShell Shell exec_command execute_code run_shell_command shell terminal')],
  ['edits', setOf('Edit MultiEdit NotebookEdit Write edit write write_file')],
  ['reads', setOf('Glob Grep LS Read glob grep_search list_directory read_file read_many_files search_files')],
  ['unseen', setOf(`Agent AskUserQuestion BashOutput CronCreate EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree KillShell
    Skill SlashCommand Task TaskCreate TodoWrite WebFetch WebSearch browser_click browser_navigate browser_type clarify cronjob
    delegate_task google_web_search image_generate invoke_agent memory save_memory send_message session_search skill_manage
    spawn_agent todowrite update_plan view_image web_extract web_fetch web_search webfetch websearch write_todos`)],
];

const STARTS_SENTENCE = setOf(`
  agents all always any anything ask avoid before block change changing commit committing delete deleting deny deploying disallow do
  don't dont drop dropping edit editing forbid force force-push force-pushing forcing installing me modify modifying must never no
  not only please prevent push pushing pushes reading remove removing run running should stop the touching use using writing you`);
/** No command has one of these among its words, while `to` and `in` may be subcommands. */
const JOINS_SENTENCE = setOf('anything because before instead must my should the unless without your');
const ENDS_COMMAND = setOf(`and at but except for from here in on or to when ${[...JOINS_SENTENCE].join(' ')}`);
/** A capital, and then only plain words. */
const WRITTEN_AS_SENTENCE = /^[A-Z][a-z]{1,30}(?: [a-z]{1,30}){2,30}[.!]?$/;
/** Programs that are more likely words of the sentence. */
const PLAIN_WORDS = setOf(
  'as at code file install just last less more open read rename reset set test time touch type which write yes',
);
const READING = setOf('look open opening print printing read reading see show view');
const STATEMENT = /^(?:(?:drop|truncate|alter) (?:table|database|schema|column|index)|delete from)\b/i;
const FORCE_PUSH = /\bforce[ -]?push|\bpush(?:ing)? (?:with |by )?force/i;

function isProgram(word: string, { disk }: GuardInput): boolean {
  const folders = (process.env.PATH ?? '').split(':').filter((folder) => folder.startsWith('/'));
  if (!/^\w[\w.+@-]{0,80}$/.test(word)) return false;
  const isKnown = isKnownProgram(usualName(word)) || hasNoWordsOfItsOwn(word);
  return isKnown || folders.some((folder) => disk.exists(child(folder, word)));
}

/** A file that can be run may be meant as a program. */
function isFile(word: string, input: GuardInput): boolean {
  const { call, disk } = input;
  const stats = disk.stat(disk.real(pathIn(call.cwd, withUserHome(word, call.userHome))));
  return stats !== undefined && !(stats.isFile() && stats.mode & 0o111) && !isProgram(word, input);
}

/** `Task`, or `Bash(git push:*)` as a deny list has it. */
function hostToolIn(text: string): UnusableRule | undefined {
  const [, tool = '', inside] = /^(\w{1,40})(?:\((.*)\))?$/s.exec(text) ?? [];
  const [does] = HOST_TOOLS.find(([, names]) => names.has(tool)) ?? [];
  if (!does) return undefined;
  const meant = inside?.replace(/[: ]\*$/, '');
  return { reason: 'host tool', tool, does, ...(does === 'runs' ? { command: meant } : { file: meant }) };
}

function sentenceIn(text: string, input: GuardInput): UnusableRule | undefined {
  const words = text
    .replace(/(?<=\w)[.!]$/, '')
    .replaceAll('’', "'")
    .split(/[\s`]+/, 100)
    .filter(Boolean);
  const [first = '', ...others] = words.map((word) => word.toLowerCase());
  const hasSentenceWord = STARTS_SENTENCE.has(first) || others.some((word) => JOINS_SENTENCE.has(word));
  if (!hasSentenceWord && !WRITTEN_AS_SENTENCE.test(text)) return undefined;
  // Some systems have a program called `edit` or `stop`, which is then meant only by itself or with an option.
  const isUsedAsProgram = !STARTS_SENTENCE.has(first) || !others.length || others.some((word) => word.startsWith('-'));
  if (!/^[a-z'-]+$/.test(first) || (isUsedAsProgram && isProgram(first, input))) return undefined;
  if (!STARTS_SENTENCE.has(first) && /["'#]/.test(text)) return undefined;

  const start = words.findIndex(
    (word, at) => at > 0 && !PLAIN_WORDS.has(word) && !STARTS_SENTENCE.has(word) && isProgram(word, input),
  );
  const named = start < 0 ? [] : words.slice(start);
  const end = named.findIndex((word) => ENDS_COMMAND.has(word));
  const command = named
    .slice(0, end < 0 ? undefined : end)
    .join(' ')
    .replace(/,$/, '');
  if (FORCE_PUSH.test(text)) return { reason: 'sentence', command: 'git push --force' };
  if (command) return { reason: 'sentence', command };
  const isAboutReading = [first, ...others].some((word) => READING.has(word));
  return { reason: 'sentence', file: words.find((word) => isFile(word, input)), isAboutReading };
}

/** A deny list may name a whole server, or some of its tools by a wildcard. */
function isMcpServer(word: string): boolean {
  return word.startsWith('mcp__') && (!word.split('__')[2] || word.includes('*'));
}

/** For a command that the person has typed, or written in a rules file. Undefined if it may be one that agents run. */
export function whyUnusable(input: GuardInput): UnusableRule | undefined {
  const text = callText(input.call.actions).trim();
  const [first = '', ...others] = splitWords(text);
  if (!others.length && first && isFile(first, input)) return { reason: 'file', file: first };
  if (STATEMENT.test(text)) return { reason: 'statement', command: text };
  if (isMcpServer(first)) return { reason: 'no program', word: first, command: `mcp__${first.split('__')[1]}__<tool>` };
  const [, start] = /^([\w-]{1,80})\.?\*$/.exec(first) ?? [];
  if (first.startsWith('-') || start) return { reason: 'no program', word: first, command: start };
  if (!others.length && /^[\w./-]{0,200}\*[\w.*/-]{0,200}$/.test(first)) return { reason: 'file', file: first };
  return hostToolIn(text) ?? sentenceIn(text, input);
}
