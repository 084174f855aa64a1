// One person's computer: a scratch HOME, a project, the real hosts and scar, and nothing of this machine's own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROGRAM, write } from '../../support/rig.js';
import { Model } from './model.js';
import { PATIENCE_MS, Terminal } from './terminal.js';

const HEADLESS_MS = 180_000;

function script(path, text) {
  write(path, `#!/bin/sh\n${text}\n`);
  chmodSync(path, 0o755);
}

export class Desk {
  static async open(t, hosts) {
    const desk = new Desk();
    await desk.model.start();
    t.teardown(() => desk.dispose());
    const { url } = desk.model;
    Object.assign(desk.env, { HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: '127.0.0.1,localhost' });
    for (const host of hosts) Object.assign(desk.env, host.prepare({ ...desk, url }));
    return desk;
  }

  constructor() {
    this.root = realpathSync(mkdtempSync('/tmp/scar-desk-'));
    this.user = join(this.root, 'user');
    this.project = join(this.user, 'project');
    this.model = new Model();
    this.terminals = [];
    this.editors = [];
    this.hasRun = new Set();
    const [bin, temporary] = ['bin', 'tmp'].map((name) => join(this.root, name));
    for (const folder of [this.project, bin, temporary]) mkdirSync(folder, { recursive: true });
    this.env = {
      PATH: `${bin}:${process.env.SCAR_HOSTS}/node_modules/.bin:${process.env.PATH}`,
      HOME: this.user,
      TMPDIR: temporary,
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      LANG: 'C.UTF-8',
    };
    symlinkSync(process.execPath, join(bin, 'node'));
    script(join(bin, 'scar'), `exec "${process.execPath}" "${PROGRAM}" "$@"`);
    // With no service manager in reach, setup starts the daemon as a plain process.
    for (const name of ['systemctl', 'launchctl', 'loginctl']) script(join(bin, name), 'exit 1');
    if (process.env.SCAR_CAPTURE) this.recordEvents(bin);
    // A login shell sets its own PATH.
    write(join(this.user, '.profile'), `export PATH='${this.env.PATH}'\n`);
    spawnSync('git', ['init', '--quiet'], { cwd: this.project, env: this.env });
  }

  /** Copies each event as the hook sends it. The files in test/hosts/hooked/events/ are cut from these. */
  recordEvents(bin) {
    const curl = spawnSync('sh', ['-c', 'command -v curl'], { encoding: 'utf8' }).stdout.trim();
    const log = join(this.user, 'events.jsonl');
    script(join(bin, 'curl'), `event=$(cat); printf '%s\\n' "$event" >>${log}; printf %s "$event" | ${curl} "$@"`);
  }

  scar(...args) {
    const { status, stdout, stderr } = spawnSync('scar', args, { env: this.env, cwd: this.project, encoding: 'utf8' });
    return { status, stdout, said: stdout + stderr };
  }

  scars() {
    return JSON.parse(this.scar('list', '--json').stdout).scars;
  }

  async until(check) {
    const deadline = Date.now() + PATIENCE_MS;
    while (!check()) {
      const screens = () => this.terminals.filter(({ isClosed }) => !isClosed).map(({ screen }) => screen.trimEnd());
      if (Date.now() > deadline) throw new Error(`Never true: ${check}\n${screens().join('\n')}`);
      await sleep(300);
    }
  }

  path(name) {
    return join(this.project, name);
  }

  terminal(command) {
    const socket = join(this.root, `tmux-${this.terminals.length}`);
    const terminal = new Terminal({ socket, env: this.env, cwd: this.project }, ['env', ...command]);
    this.terminals.push(terminal);
    return terminal;
  }

  /** Runs a program with no terminal, and returns all that it printed. */
  async headless([program, ...args]) {
    const env = { ...this.env, PWD: this.project };
    const child = spawn(program, args, {
      env,
      cwd: this.project,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: HEADLESS_MS,
    });
    let said = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (said += chunk));
    await once(child, 'close');
    return said;
  }

  dispose() {
    for (const program of [...this.terminals, ...this.editors]) program.close();
    this.scar('stop');
    this.model.stop();
    if (process.env.SCAR_CAPTURE) cpSync(this.user, process.env.SCAR_CAPTURE, { recursive: true });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
