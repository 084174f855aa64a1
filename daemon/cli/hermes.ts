import { Option, type Command } from 'commander';
import { printable } from '../common/text.js';
import { ask, askAndShow, homeCommand, type Shared, show } from './ask.js';

type Cells = Record<string, unknown>;

const BAR_WIDTH = 30;
const CHART_DAYS = 14;
const GROUP_COLUMNS = ['name', 'asked', 'approved', 'denied', 'unanswered', 'median_wait_s'];
const ROW_COLUMNS = ['ts', 'session_id', 'surface', 'pattern', 'choice', 'outcome', 'decided_by', 'wait_s'];

export function register(program: Command): void {
  homeCommand(
    program,
    'approvals [words...]',
    'report on the cards that Hermes has shown: 7d, session, all; surfaces, days, recent; clear',
  )
    .addOption(new Option('--csv', 'print the table as CSV').conflicts('json'))
    .action(async (words: string[], options: Shared & { csv?: boolean }) => {
      const result = await ask('approval-log', words, options);
      const { rows, days, view } = result as {
        rows?: Cells[];
        days?: { name: string; asked: number }[];
        view?: string;
      };
      if (options.csv && rows && view) process.stdout.write(csv(rows, view));
      else show(result, days?.length ? `${result.text}\n\n${chart(days)}` : result.text, options);
    });

  homeCommand(
    program,
    'memory [words...]',
    'the memory shield: status, log [n], snapshots, diff <n>, restore <n>, forget <text>, whoami',
  ).action((words: string[], options: Shared) => askAndShow('memory-shield', words, options));
}

function chart(days: { name: string; asked: number }[]): string {
  const shown = days.slice(0, CHART_DAYS).reverse();
  const most = Math.max(...shown.map(({ asked }) => asked));
  const bars = shown.map(
    ({ name, asked }) => `${name.padEnd(10)}  ${'█'.repeat(Math.ceil((asked / most) * BAR_WIDTH))} ${asked}`,
  );
  return ['Asked by day:', ...bars].join('\n');
}

function csv(rows: Cells[], view: string): string {
  const columns = view === 'recent' ? ROW_COLUMNS : GROUP_COLUMNS;
  const header = columns.map((name) => (name === 'name' ? view : name));
  return [header, ...rows.map((row) => columns.map((name) => row[name]))]
    .map((cells) => `${cells.map(cell).join(',')}\r\n`)
    .join('');
}

function cell(value: unknown): string {
  if (typeof value !== 'string') return String(value ?? '');
  const plain = printable(value.replace(/[\p{Cc}\u2028\u2029]/gu, ' '));
  // A spreadsheet would run text that starts like a formula.
  const text = /^\s*[=+@-]/.test(plain) ? `'${plain}` : plain;
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
