// Runs `scar demo` in a real terminal, and draws that terminal's screen as docs/demo.svg.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Terminal } from '../e2e/hosts/terminal.js';
import { PROGRAM, ROOT } from '../support/helpers.js';

const CELL = { width: 8.45, height: 19 };
const MARGIN = 16;
const COLOURS = { 32: '#7ee787', 33: '#e3b341', 35: '#d2a8ff', 36: '#79c0ff' };

async function screenOfDemo() {
  const folder = mkdtempSync(join(tmpdir(), 'scar-'));
  const command = ['sh', '-c', 'echo "$ scar demo"; "$0" "$1" demo; sleep 60', process.execPath, PROGRAM];
  const terminal = new Terminal({ socket: join(folder, 'tmux'), env: process.env, cwd: folder }, command);
  try {
    await terminal.sees('Put back');
    return terminal.tmux('capture-pane', '-p', '-e').trimEnd().split('\n');
  } finally {
    terminal.close();
    rmSync(folder, { recursive: true });
  }
}

/** The runs of text in a line, each with its colour if it has one. */
function runsIn(line) {
  const [plain, ...coloured] = line.split('\x1b[');
  const runs = coloured.map((run) => ({ colour: COLOURS[parseInt(run)], text: run.slice(run.indexOf('m') + 1) }));
  return [{ text: plain }, ...runs];
}

function drawn({ colour, text }) {
  const escaped = text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`).replaceAll(' ', '\u00a0');
  return colour ? `<tspan fill="${colour}">${escaped}</tspan>` : escaped;
}

const lines = (await screenOfDemo()).map(runsIn);
const columns = Math.max(...lines.map((runs) => runs.reduce((sum, { text }) => sum + text.length, 0)));
const [width, height] = [Math.ceil(columns * CELL.width) + 2 * MARGIN, lines.length * CELL.height + 2 * MARGIN];
const rows = lines.map(
  (runs, row) => `<text x="${MARGIN}" y="${MARGIN + (row + 0.75) * CELL.height}">${runs.map(drawn).join('')}</text>`,
);
const picture = [
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
  `<rect width="100%" height="100%" rx="8" fill="#0d1117"/>`,
  `<g fill="#e6edf3" font-family="Menlo, 'DejaVu Sans Mono', monospace" font-size="14">`,
  ...rows,
  '</g></svg>\n',
];
writeFileSync(join(ROOT, 'docs/demo.svg'), picture.join('\n'));
