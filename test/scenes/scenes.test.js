// Plays every scene file in this folder through the real shim and daemon. The verdicts are model-labelled.
// Only `person:`, `agent:` and `write:` steps act, in a scratch folder. Every other command is text.
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { FILE_TIME_TICK, readText, Rig, ROOT } from '../support/rig.js';

const FOLDER = join(ROOT, 'test/scenes');
const VERDICTS = { block: ['block'], allow: ['allow'], ask: ['ask'], stop: ['block', 'ask'] };

function splitOnce(text, separator) {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + separator.length)];
}

class Scene {
  message = '';
  out = '';

  constructor(rig) {
    this.rig = rig;
    rig.newHome();
    rig.configure({});
  }

  /** Returns what went wrong, if anything. */
  async step(line) {
    const [verb, written] = splitOnce(line, ': ');
    const text = written.replace(/@(project|home|out)@/g, (_, name) => (name === 'out' ? this.out : this.rig[name]));
    if (verb in VERDICTS) return this.expect(VERDICTS[verb], text);
    const fault = await this[verb](text.replaceAll('⏎', '\n'));
    return fault?.message ?? fault;
  }

  async expect(verdicts, text) {
    const [, tool, json] = /^@(\w+) (\{.*)/.exec(text) ?? [];
    const directive = tool
      ? await this.rig.call(tool, JSON.parse(json.replaceAll('⏎', '\\n')))
      : await this.rig.run(text.replaceAll('⏎', '\n'));
    this.message = directive?.message ?? '';
    const verdict = { block: 'block', approve: 'ask' }[directive?.action] ?? 'allow';
    return verdicts.includes(verdict) ? undefined : `got ${verdict}: ${this.message}`;
  }

  says(pattern) {
    return new RegExp(pattern, 's').test(this.message) ? undefined : `got ${this.message}`;
  }

  agent(command) {
    return this.rig.act('terminal', { command }, () => {
      const result = this.rig.bash(command);
      this.out = result.stdout.trim();
      return result;
    });
  }

  write(text) {
    return this.rig.agentWrites(...splitOnce(text, ' '));
  }

  async person(command) {
    await sleep(FILE_TIME_TICK);
    const { status, stderr } = this.rig.bash(command);
    await sleep(FILE_TIME_TICK);
    return status ? `it failed: ${stderr}` : undefined;
  }

  async deny(command) {
    await this.rig.deny(command);
  }

  async type(text) {
    this.message = await this.rig.slash(text);
  }

  settings(json) {
    this.rig.configure(json);
  }

  env(text) {
    const [name, value] = splitOnce(text, '=');
    this.rig.env[name] = value;
  }

  'new-turn'() {
    this.rig.turn = randomUUID();
  }

  'new-chat'() {
    Object.assign(this.rig, { chat: randomUUID(), turn: randomUUID() });
  }

  async restart() {
    await this.rig.stopDaemon();
    await this.rig.startDaemon();
  }
}

const chosen = process.argv.slice(2);
for (const file of chosen.length ? chosen : readdirSync(FOLDER).filter((name) => name.endsWith('.txt'))) {
  t.test(file, async (t) => {
    const rig = await Rig.start(t);
    for (const text of `\n${readText(join(FOLDER, file))}`.split('\n## ').slice(1)) {
      const [name, ...lines] = text.split('\n');
      const scene = new Scene(rig);
      const faults = [];
      for (const line of lines.filter((each) => each && !each.startsWith('#'))) {
        const fault = await scene.step(line);
        if (fault) faults.push(`${line}: ${fault}`);
      }
      t.same(faults, [], name);
    }
  });
}
