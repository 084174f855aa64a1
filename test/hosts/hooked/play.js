// Plays a host's events to the hook that `scar setup` installed. The files in events/ are cut from real runs.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { machine, read, write } from '../../cli/install/machine.js';
import { FILE_TIME_TICK, WITHOUT_TAP } from '../../support/rig.js';

export const HOSTS = ['claude', 'codex', 'opencode', 'gemini'];

const TRANSCRIPTS = { claude: '.claude/projects/p', codex: '.codex/sessions/2026', gemini: '.gemini/tmp/p/chats' };
/** Longer than any reflex. */
const READING_A_CARD_MS = 350;

/** A user with no Hermes. Claude Code and Codex are stubs, which take a plugin and do nothing. */
export function hookedMachine(t, options) {
  const m = machine(t, { ...options, hermes: false });
  for (const name of ['claude', 'codex']) {
    write(join(m.root, 'bin', name), `#!/bin/sh\necho "${name} $*" >>"$STUB_FOLDER/calls"\n`);
    chmodSync(join(m.root, 'bin', name), 0o755);
  }
  const data = join(m.user, process.platform === 'darwin' ? 'Library/Application Support' : '.local/share', 'scar');
  return {
    ...m,
    data,
    setUp: (...hosts) => m.scar(['setup', ...hosts.flatMap((host) => ['--host', host])]),
    scars: () => JSON.parse(m.scar(['list', '--json']).stdout).scars,
  };
}

export class Chat {
  session = randomUUID();
  turn = randomUUID();
  /** Laid over every event. */
  fields = {};
  variables = {};

  constructor(m, host) {
    Object.assign(this, { m, host, project: join(m.user, `project-${this.session}`) });
    this.events = JSON.parse(read(new URL(`events/${host}.json`, import.meta.url)));
    this.transcript = join(m.user, TRANSCRIPTS[host] ?? '', `${this.session}.jsonl`);
    write(this.transcript, '');
    mkdirSync(this.project);
  }

  get launcher() {
    const { m, host } = this;
    if (host === 'gemini') return join(m.user, '.gemini/extensions/scar/scar-hook.sh');
    return join(m.data, 'hosts', host, host === 'opencode' ? '' : 'marketplace/scar', 'scar-hook.sh');
  }

  filled(template, { command, id }) {
    const { session, turn, transcript, project } = this;
    const values = { session, turn, transcript, project, command, call: id, now: new Date().toISOString() };
    const fill = (text) => (text === '@ms@' ? Date.now() : text.replace(/@(\w+)@/g, (_, name) => values[name]));
    return JSON.parse(JSON.stringify(template), (_, value) => (typeof value === 'string' ? fill(value) : value));
  }

  /** Returns the reply, in the same words for every host. */
  send(name, call = {}, fields = {}) {
    const input = JSON.stringify({ ...this.filled(this.events[name], call), ...this.fields, ...fields });
    const env = { ...this.m.env, ...this.variables };
    const { status, stdout, stderr } = spawnSync('env', [...WITHOUT_TAP, '/bin/sh', this.launcher], {
      input,
      env,
      encoding: 'utf8',
    });
    if (status !== 0 || stderr) throw new Error(`the hook ended with ${status}: ${stderr}`);
    const { systemMessage: line, hookSpecificOutput: specific = {}, decision, reason } = JSON.parse(stdout);
    const verdict = specific.permissionDecision ?? decision ?? 'allow';
    return { verdict, line, reason: specific.permissionDecisionReason ?? reason };
  }

  call(command, fields) {
    const call = { command, id: randomUUID() };
    return { ...call, ...this.send('call', call, fields) };
  }

  verdict(command, fields) {
    return this.call(command, fields).verdict;
  }

  prompt() {
    this.turn = randomUUID();
    return this.send('prompt');
  }

  /** The agent really runs a command, in the scratch project. */
  async runs(command) {
    const call = this.call(command);
    await sleep(FILE_TIME_TICK);
    spawnSync('bash', ['-c', command], { cwd: this.project, env: this.m.env });
    await sleep(FILE_TIME_TICK);
    this.send('finish', call);
  }

  async openCard(command) {
    const call = this.call(command);
    this.send('card', call);
    await sleep(READING_A_CARD_MS);
    return call;
  }

  writeRows(call, rows = this.events.rowsOfNo) {
    for (const row of rows) appendFileSync(this.transcript, `${JSON.stringify(this.filled(row, call))}\n`);
  }

  /** The host records a No, and the person speaks again. Returns the lines that they were shown. */
  sayNo(call) {
    this.writeRows(call);
    const replies = [this.events.afterNo && this.send('afterNo', call), this.prompt()];
    return replies.flatMap((reply) => reply?.line ?? []);
  }
}
