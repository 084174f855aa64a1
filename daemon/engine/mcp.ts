import { unescape } from 'node:querystring';
import { digestOf } from '../common/digest.js';
import { setOf } from '../common/lists.js';
import { quote, textIn, withUserHome, type Arguments } from '../common/text.js';
import { UNKNOWN } from '../common/unknown.js';
import { pathIn } from '../disk/paths.js';
import { foldedName, isMcpName, mcpProgram, mcpToolWords } from '../programs/mcp.js';
import type { NamedRead } from '../programs/program.js';
import type { Action, Call, ToolAction } from './call.js';
import type { Language } from './code/effect.js';
import type { Reading } from './invocation.js';

// An MCP call is an invocation, with each argument as an option. No hook is told what a tool does, so its name and the
// names of its arguments have to say whether it runs or changes anything. All other text in it is data.

const MAX_VALUE = 300;
const FILE_URL = 'file://';
const RUNS = setOf('bash cmd command commands eval exec execute process run script shell terminal');
const ONLY_TALKS = setOf('analyze ask check docs documentation explain find format lint search translate validate');
const ELSEWHERE = /(?:^|_)(?:ssh|remote|docker|container|pod|pods|kubectl|k8s|kubernetes|sandbox|vm)(?:_|$)/;
const REMOTE_KEYS = ['host', 'hostname', 'container', 'pod', 'owner', 'repo', 'repository', 'bucket', 'branch', 'url'];
const FILE_NOUNS = setOf('block dir directory file files folder path');
const SENDS = 'attach email mail post put send share upload';
const ONLY_MEASURES = 'exists info list ls metadata size stat tree';
const PATH_KEYS =
  'path paths file_path file_paths filepath relative_path absolute_path local_path file files filename uri attachment attachments';
const LANGUAGES: [RegExp, Language | 'shell'][] = [
  [/^(?:python\d?|py|ipython|jupyter)$/, 'python'],
  [/^(?:javascript|js|node|nodejs|typescript|ts)$/, 'javascript'],
  [/^ruby$/, 'ruby'],
  [/^perl$/, 'perl'],
  [/^(?:bash|sh|shell|zsh)$/, 'shell'],
];

class ToolUse {
  readonly words: string[];
  private readonly args: Map<string, unknown>;

  constructor({ name, args }: ToolAction) {
    this.words = mcpToolWords(name);
    this.args = new Map(Object.entries(args).map(([key, value]) => [foldedName(key), value]));
  }

  says(words: string): boolean {
    return words.split(' ').some((word) => this.words.includes(word));
  }

  /** The first of these arguments that is given as text, or as a list of texts. */
  texts(keys: string): string[] {
    const lists = keys.split(' ').map((key) => [this.args.get(key)].flat().map(textIn).filter(Boolean));
    return lists.find((list) => list.length) ?? [];
  }

  has(key: string): boolean {
    return this.args.has(key);
  }

  /** A tool that names a repository, a bucket or a host means a path there. */
  isElsewhere(program: string): boolean {
    return ELSEWHERE.test(program) || REMOTE_KEYS.some((key) => this.has(key));
  }

  get options(): string[] {
    return [...this.args].map(([key, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      return `--${key.replaceAll('_', '-')}=${text.length > MAX_VALUE ? digestOf(text) : text}`;
    });
  }

  /** What the MCP tool runs or changes, in the terms of any other tool. */
  get actions(): Action[] {
    if (this.words.some((word) => ONLY_TALKS.has(word))) return [];
    return [this.sql(), this.runs(), this.changes()].find((actions) => actions.length) ?? [];
  }

  private sql(): Action[] {
    const isSqlTool = this.says('sql migration query execute statement transaction');
    const statements = isSqlTool ? this.texts('sql sql_statements query queries statement statements') : [];
    const database = this.texts('database database_name db project_id')
      .slice(0, 1)
      .map((name) => `--dbname=${name}`);
    return statements.length ? [shellOf(['psql', ...database, '-c', statements.join(';\n')])] : [];
  }

  private runs(): Action[] {
    if (!this.words.some((word) => RUNS.has(word))) return [];
    const [code] = this.texts('code script source');
    const hints = [...this.texts('language lang runtime').map((name) => name.toLowerCase()), ...this.words];
    const language = hints.map((hint) => LANGUAGES.find(([names]) => names.test(hint))?.[1]).find(Boolean);
    if (code && language !== 'shell' && (language || this.has('code')))
      return [{ kind: 'code', language: language ?? 'python', text: code }];
    const command = code ? [code] : this.texts('command cmd command_line');
    const [first = ''] = command;
    const text =
      command.length > 1 ? command.map(quote).join(' ') : [first, ...this.texts('args arguments').map(quote)].join(' ');
    return [first ? [text] : [], this.texts('commands')].flat().map((each) => ({ kind: 'shell', text: each }));
  }

  private changes(): Action[] {
    if (!this.words.some((word) => FILE_NOUNS.has(word)) && this.words.length > 1) return [];
    const paths = this.texts('path file_path relative_path filepath file filename paths directory');
    const [from, to] = [
      this.texts('source src from old_path source_path'),
      this.texts('destination dest to target new_path destination_path'),
    ];
    if (this.says('move rename copy') && to.length) {
      return [shellOf([...(this.says('copy') ? ['cp', '-r'] : ['mv']), '--', ...(from.length ? from : paths), ...to])];
    }
    if (this.says('delete remove rm') && paths.length) {
      const isTree = !this.says('file files') || this.args.get('recursive') === true;
      return [shellOf(['rm', ...(isTree ? ['-rf'] : []), '--', ...paths])];
    }
    const isWhole =
      this.says('write create save') && this.args.get('mode') !== 'append' && !this.says('dir directory folder');
    if (isWhole)
      return paths.map((path) => ({
        kind: 'write',
        path,
        text: this.texts('content contents text data')[0] ?? (this.has('content') ? '' : UNKNOWN),
      }));
    return this.says('write edit append patch replace insert update') && paths.length
      ? [shellOf(['patch', '--', ...paths])]
      : [];
  }
}

/** None unless the host marks the name as an MCP tool's. */
export function mcpActions(name: string, args: Arguments): Action[] {
  return isMcpName(name) ? [{ kind: 'tool', name, args }] : [];
}

/** Any tool that is given a path may show the file, unless its name says that it does something else with it. */
export function pathsReadByTool(action: ToolAction): NamedRead[] {
  const use = new ToolUse(action);
  const isOther = use.says(ONLY_MEASURES) || use.actions.length > 0 || use.isElsewhere(mcpProgram(action.name));
  if (isOther && !use.says(SENDS)) return [];
  const paths = PATH_KEYS.split(' ').flatMap((key) => use.texts(key));
  const isSearch = use.says('find grep search');
  return paths.map((path) => ({
    kind: isSearch ? 'searches' : 'shows',
    path: path.startsWith(FILE_URL) ? unescape(path.slice(FILE_URL.length)) : path,
    tree: isSearch,
  }));
}

function shellOf(words: string[]): Action {
  return { kind: 'shell', text: words.map(quote).join(' ') };
}

export function readToolAction(action: ToolAction, call: Call, read: (action: Action, call: Call) => Reading): Reading {
  const use = new ToolUse(action);
  const program = mcpProgram(action.name);
  const remote = use.isElsewhere(program);
  const [folder = '.'] = use.texts('cwd working_directory workdir');
  const cwd = pathIn(call.cwd, withUserHome(folder, call.userHome));
  const readings = use.actions.map((each) => read(each, { ...call, cwd, remote }));
  const step = { name: program, kind: 'carrier' } as const;
  const carried = readings.flatMap(({ invocations }) => invocations);
  for (const invocation of carried) invocation.trail = [step, ...invocation.trail];
  const own = {
    program,
    args: use.options,
    toolWords: use.words,
    trail: [],
    cwd: call.cwd,
    stdin: UNKNOWN,
    remote: call.remote,
  };
  return {
    invocations: [{ ...own, doubtful: false, line: 1, branches: [] }, ...carried],
    writes: readings.flatMap(({ writes }) => writes),
    limit: readings.find(({ limit }) => limit)?.limit,
  };
}
