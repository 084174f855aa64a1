// Plays a scene. test/README.md gives the format.
// Only `person:`, `agent:`, `try:` and `write:` steps act, in a scratch folder. Every other command is text.
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { callOf, HermesChat, HookedChat } from './chats.js';
import { FILE_TIME_TICK, meets, readText, write } from './helpers.js';

/** These run many real programs, so they are left to the slow suite. */
export const SLOW_SCENES = ['copies.txt', 'journal-git.txt', 'journal-undo.txt', 'rules-file-edits.txt'];

export function scenesIn(file) {
  return `\n${readText(file)}`
    .split('\n## ')
    .slice(1)
    .map((text) => {
      const [name, ...lines] = text.split('\n');
      return { name, lines: lines.filter((line) => line && !line.startsWith('#')) };
    });
}

/** Returns each step with its verdict, its messages and its `fault`, if it has one. */
export async function playScene(rig, { lines }) {
  await rig.startAfresh();
  const scene = new Scene(rig);
  const steps = [];
  for (const line of lines) steps.push(await scene.take(line));
  return steps;
}

export const faultsIn = (steps) => steps.filter(({ fault }) => fault).map(({ line, fault }) => `${line}: ${fault}`);

function splitOnce(text, separator) {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + separator.length)];
}

const mismatch = (pattern, text) => (new RegExp(pattern, 's').test(text) ? undefined : `got ${JSON.stringify(text)}`);

/** Each returns what went wrong, if anything. */
const CHECKS = {
  block: (scene, text) => scene.expect('block', scene.callIn(text)),
  allow: (scene, text) => scene.expect('allow', scene.callIn(text)),
  ask: (scene, text) => scene.expect('ask', scene.callIn(text)),
  stop: (scene, text) => scene.expect('stop', scene.callIn(text)),
  says: ({ chat }, pattern) => mismatch(pattern, chat.message),
  shown: ({ chat }, pattern) => mismatch(pattern, chat.shown),
  told: ({ chat }, pattern) => mismatch(pattern, chat.told),
  sees: ({ chat }, pattern) => mismatch(pattern, chat.seen),
  agent: (scene, command) => scene.agentRuns(command),
  type: async ({ chat }, text) => ((await chat.type(text)) ? undefined : `it was refused: ${chat.message}`),
  refused: async ({ chat }, text) => ((await chat.type(text)) ? `it was not refused: ${chat.message}` : undefined),

  async approve(scene, text) {
    const call = scene.callIn(text);
    const fault = await scene.expect('ask', call);
    if (!fault) await scene.chat.finish(call);
    return fault;
  },

  write(scene, text) {
    const [name, content] = splitOnce(text, ' ');
    const path = resolve(scene.chat.folder, name);
    return scene.act(scene.chat.writeCall(path, content), () => write(path, content));
  },

  async person(scene, command) {
    const { status, stderr } = await betweenTicks(() => scene.bash(command));
    return status ? `it failed: ${stderr}` : undefined;
  },

  async deny(scene, text) {
    const { comment } = scene;
    scene.comment = '';
    return (await scene.chat.deny(scene.callIn(text), comment)) ? undefined : `got block: ${scene.chat.message}`;
  },
};

/** These cannot go wrong. */
const ARRANGEMENTS = {
  try: (scene, command) => scene.agentRuns(command),
  maybe: ({ chat }, text) => chat.type(text),
  comment: (scene, text) => (scene.comment = text),
  settings: ({ rig }, json) => rig.configure(json),
  env: ({ rig }, text) => Object.assign(rig.env, Object.fromEntries([splitOnce(text, '=')])),
  mode: ({ chat }, mode) => (chat.mode = mode),
  restart: ({ rig }) => rig.restart(),
  'new-turn': ({ chat }) => chat.speak(),
  'new-chat': (scene) => scene.openChat(),

  host(scene, host) {
    scene.host = host;
    scene.openChat();
  },

  project(scene, name) {
    scene.folder = scene.rig.env.TERMINAL_CWD = join(scene.rig.user, name);
    mkdirSync(scene.folder, { recursive: true });
    scene.openChat();
  },

  chat(scene, name) {
    scene.chat = scene.namedChats[name] ??= scene.chat;
  },
};

async function betweenTicks(work) {
  await sleep(FILE_TIME_TICK);
  const result = work();
  await sleep(FILE_TIME_TICK);
  return result;
}

class Scene {
  host = 'hermes';
  namedChats = {};
  comment = '';
  out = '';

  constructor(rig) {
    this.rig = rig;
    this.folder = rig.project;
    this.openChat();
  }

  openChat() {
    const { rig, folder, host } = this;
    this.chat = host === 'hermes' ? new HermesChat(rig, folder) : new HookedChat(rig, folder, host);
  }

  async take(line) {
    const [verb, written] = splitOnce(line, ': ');
    const values = { project: this.chat.folder, home: this.rig.home, out: this.out };
    const text = written.replace(/@(project|home|out)@/g, (_, name) => values[name]).replaceAll('⏎', '\n');
    let fault;
    this.verdict = undefined;
    if (verb in CHECKS) fault = await CHECKS[verb](this, text);
    else if (verb in ARRANGEMENTS) await ARRANGEMENTS[verb](this, text);
    else fault = 'there is no such step';
    return { line, verdict: this.verdict, message: this.chat.message, shown: this.chat.shown, fault };
  }

  callIn(text) {
    const [, tool, json] = /^@([\w-]+) (\{.*)/s.exec(text) ?? [];
    return tool ? callOf(tool, JSON.parse(json.replaceAll('\n', '\\n'))) : this.chat.shellCall(text);
  }

  async expect(expected, call) {
    this.verdict = await this.chat.start(call);
    return meets(this.verdict, expected) ? undefined : `got ${this.verdict}: ${this.chat.message}`;
  }

  async act(call, work) {
    const fault = await this.expect('allow', call);
    if (fault) return fault;
    const ending = await betweenTicks(work);
    this.out = ending?.stdout.trim() ?? '';
    await this.chat.finish(call, ending);
    return undefined;
  }

  agentRuns(command) {
    return this.act(this.chat.shellCall(command), () => this.bash(command));
  }

  bash(command) {
    return this.rig.in(this.chat.folder).bash(command);
  }
}
