// A program in a terminal of its own, on a private tmux server.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

export const PATIENCE_MS = 25_000;
/** A host takes keys that come sooner for pasted text, or for a slip. */
const HUMAN_PAUSE_MS = 800;
/** OpenCode lays a toast over the right half of other lines. */
const TOAST_COLUMN = 58;

export class Terminal {
  constructor({ socket, env, cwd }, command) {
    this.tmux = (...args) => execFileSync('tmux', ['-u', '-S', socket, ...args], { env, cwd, encoding: 'utf8' });
    const stays = ['set-option', '-g', 'remain-on-exit', 'on', ';'];
    // Any wider, and OpenCode puts a side bar into the lines.
    const session = ['new-session', '-d', '-x', '120', '-y', '90'];
    this.tmux('-f', '/dev/null', 'start-server', ';', ...stays, ...session, ...command);
    this.pid = Number(this.tmux('display-message', '-p', '#{pane_pid}'));
  }

  get screen() {
    return this.tmux('capture-pane', '-p', '-J');
  }

  /** The words on the screen, without the frames and line breaks round them. */
  get words() {
    const { screen } = this;
    const toast = screen.split('\n').map((line) => line.slice(TOAST_COLUMN));
    return [screen, ...toast].join(' ').replace(/[\s\u2500-\u259f]+/g, ' ');
  }

  async sees(pattern) {
    const deadline = Date.now() + PATIENCE_MS;
    while (!this.words.match(pattern)) {
      if (Date.now() > deadline) throw new Error(`The screen never showed ${pattern}:\n${this.screen.trimEnd()}`);
      await sleep(200);
    }
    return this.words.match(pattern);
  }

  async press(...keys) {
    for (const key of keys) {
      await sleep(HUMAN_PAUSE_MS);
      this.tmux('send-keys', key);
    }
  }

  async type(text) {
    await sleep(HUMAN_PAUSE_MS);
    this.tmux('send-keys', '-l', text);
    await this.sees(text.slice(0, 20));
    await this.press('Enter');
  }

  /** Ends the program's whole process group, which is this terminal's alone. */
  close() {
    if (this.isClosed) return;
    this.isClosed = true;
    if (process.env.SCAR_CAPTURE) console.error(this.tmux('capture-pane', '-p', '-J', '-S', '-'));
    const isRunning = this.tmux('display-message', '-p', '#{pane_dead}').trim() === '0';
    if (isRunning) process.kill(-this.pid, 'SIGKILL');
    this.tmux('kill-server');
  }
}
