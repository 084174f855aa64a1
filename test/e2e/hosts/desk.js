// One person's computer: a scratch HOME, a project, the real hosts and scar, and nothing of this machine's own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { PROGRAM, readText, write } from '../../support/rig.js';
import { Model } from './model.js';
import { PATIENCE_MS, Terminal } from './terminal.js';

const HEADLESS_MS = 180_000;

function script(path, text) {
  write(path, `#!/bin/sh\n${text}\n`);
  chmodSync(path, 0o755);
}

export class Desk {
  /** `versions` is `newest` or `oldest`. */
  static async open(t, hosts, versions = 'newest') {
    const desk = new Desk(join(process.env.SCAR_HOSTS, versions));
    await desk.model.start();
    t.teardown(() => desk.dispose());
    const { url } = desk.model;
    Object.assign(desk.env, { HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: '127.0.0.1,localhost' });
    for (const host of hosts) Object.assign(desk.env, host.prepare({ ...desk, url, shop: desk.shop }));
    return desk;
  }

  constructor(programs) {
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
      PATH: `${bin}:${programs}/node_modules/.bin:${process.env.PATH}`,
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
    // A login shell sets its own PATH.
    write(join(this.user, '.profile'), `export PATH='${this.env.PATH}'\n`);
    spawnSync('git', ['init', '--quiet'], { cwd: this.project, env: this.env });
  }

  /** The command of an MCP server, whose calls `shopCalls` gives. */
  get shop() {
    return [
      join(this.root, 'bin/node'),
      fileURLToPath(new URL('shop.js', import.meta.url)),
      join(this.root, 'shop.log'),
    ];
  }

  get shopCalls() {
    return existsSync(this.shop[2]) ? readText(this.shop[2]).trim().split('\n') : [];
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
    if (process.env.SCAR_CAPTURE)
      cpSync(this.user, join(process.env.SCAR_CAPTURE, basename(this.root)), { recursive: true });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
