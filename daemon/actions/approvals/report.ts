import { oneLine } from '../../common/text.js';
import { inZone } from '../../common/time.js';
import type { ApprovalRow } from '../../state/approval-log.js';
import type { Grouping, Query } from './query.js';

export interface Group {
  name: string;
  asked: number;
  approved: number;
  denied: number;
  unanswered: number;
  median_wait_s: number | null;
}

export interface ApprovalReport {
  heading: string;
  /** Empty when nothing was recorded. */
  table: string;
  footer: string;
  /** The table's figures, for --json and --csv. */
  rows: Group[] | ApprovalRow[];
  days: Group[];
}

const RECENT_ROWS = 10;

export function report(
  all: ApprovalRow[],
  { title, view, select }: Query,
  now: number,
  utcOffset?: number,
): ApprovalReport {
  // A coalesced row repeats the answer that another prompt got.
  const rows = select(all, now).filter(({ coalesced }) => !coalesced);
  const days = groups(rows, 'day', utcOffset);
  if (!rows.length) return { heading: `Approvals, ${title}: none recorded.`, table: '', footer: '', rows, days };
  if (view === 'recent') {
    const newest = rows.slice(-RECENT_ROWS).reverse();
    const cells = newest.map((row) => [
      age(row.ts, now),
      patternOf(row),
      row.surface,
      row.choice,
      duration(row.wait_s),
    ]);
    const heading = `Approvals, ${title}, newest ${newest.length} of ${rows.length}:`;
    return {
      heading,
      table: table([['when', 'pattern', 'surface', 'answer', 'wait'], ...cells]),
      footer: '',
      rows: newest,
      days,
    };
  }
  const grouped = groups(rows, view, utcOffset);
  const cells = [...grouped, ...(grouped.length > 1 ? [summarize('total', rows)] : [])].map((group) => [
    ...[group.name, group.asked, group.approved, group.denied, group.unanswered].map(String),
    duration(group.median_wait_s),
  ]);
  const footer = rows.some(({ decided_by }) => decided_by)
    ? "Smart-mode verdicts are among the approved and denied; only a person's answers enter the median wait."
    : 'Unanswered means that the prompt timed out, was withdrawn or never arrived.';
  const header = [view, 'asked', 'approved', 'denied', 'unanswered', 'median wait'];
  return { heading: `Approvals, ${title}:`, table: table([header, ...cells]), footer, rows: grouped, days };
}

/** A plugin that makes a fresh rule key for every call would otherwise fill the table with groups of one. */
function patternOf({ pattern }: ApprovalRow): string {
  const plugin = /^plugin_rule:[^:/]+/.exec(pattern)?.[0];
  return plugin?.replace(/(?<!:)[-_.][0-9a-f-]{8,64}$/, '') ?? pattern;
}

function groups(rows: ApprovalRow[], by: Grouping, utcOffset?: number): Group[] {
  const day = ({ ts }: ApprovalRow): string =>
    (ts === null ? 'unknown' : inZone(utcOffset, ts * 1000).toISODate()) ?? 'unknown';
  const nameOf = { pattern: patternOf, surface: (row: ApprovalRow) => row.surface, day }[by];
  const members = new Map<string, ApprovalRow[]>();
  for (const row of rows) {
    const name = nameOf(row);
    if (!members.get(name)?.push(row)) members.set(name, [row]);
  }
  const byName = (a: Group, b: Group): number => (a.name < b.name ? -1 : 1);
  const newestFirst = (a: Group, b: Group): number =>
    Number(a.name === 'unknown') - Number(b.name === 'unknown') || byName(b, a);
  return [...members]
    .map(([name, own]) => summarize(name, own))
    .sort(by === 'day' ? newestFirst : (a, b) => b.asked - a.asked || byName(a, b));
}

function summarize(name: string, rows: ApprovalRow[]): Group {
  const ended = (outcome: string): ApprovalRow[] => rows.filter((row) => row.outcome === outcome);
  const [approved, denied] = [ended('approved'), ended('denied')];
  const waits = [...approved, ...denied]
    .flatMap((row) => (row.decided_by ? [] : (row.wait_s ?? [])))
    .sort((a, b) => a - b);
  const middle = waits.slice(Math.floor((waits.length - 1) / 2), Math.floor(waits.length / 2) + 1);
  return {
    name,
    asked: rows.length,
    approved: approved.length,
    denied: denied.length,
    unanswered: ended('unanswered').length,
    median_wait_s: middle.length ? middle.reduce((a, b) => a + b) / middle.length : null,
  };
}

export function duration(seconds: number | null): string {
  if (seconds === null) return '-';
  // An exact tie goes to the even digit, as it does in the logs that people already have.
  if (seconds < 10) return `${(seconds % 1 === 0.25 ? seconds - 0.05 : seconds).toFixed(1)}s`;
  const whole = Math.floor(seconds);
  const two = (amount: number): string => String(Math.floor(amount) % 60).padStart(2, '0');
  if (whole < 60) return `${whole}s`;
  return whole < 3600 ? `${Math.floor(whole / 60)}m${two(whole)}s` : `${Math.floor(whole / 3600)}h${two(whole / 60)}m`;
}

function age(ts: number | null, now: number): string {
  if (ts === null) return '-';
  const seconds = Math.max(0, now - ts);
  const [size, unit] =
    seconds < 60 ? [1, 's'] : seconds < 3600 ? [60, 'm'] : seconds < 86_400 ? [3600, 'h'] : [86_400, 'd'];
  return `${Math.floor(seconds / size)}${unit} ago`;
}

function table(rows: string[][]): string {
  // A backtick in a label could close the code fence around the table.
  const cells = rows.map((row) => row.map((cell) => oneLine(cell).replaceAll('`', "'")));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string => cell[column ? 'padStart' : 'padEnd'](widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
