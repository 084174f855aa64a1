// An editor's end of a host's protocol: JSON-RPC on stdio, a message a line.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

export class Editor {
  /** All that the host has sent. */
  heard = [];
  #lastId = 0;

  /** `answer` is given each of the host's requests, such as a card. */
  constructor(desk, [program, ...args], answer) {
    this.desk = desk;
    this.child = spawn(program, args, { env: desk.env, cwd: desk.project, stdio: 'pipe', detached: true });
    this.child.stderr.resume();
    desk.editors.push(this);
    createInterface(this.child.stdout).on('line', async (line) => {
      const message = line.startsWith('{') ? JSON.parse(line) : {};
      this.heard.push(message);
      if (message.method && 'id' in message) this.send({ id: message.id, result: await answer(message) });
    });
  }

  send(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  async ask(method, params) {
    const id = `editor-${++this.#lastId}`;
    this.send({ id, method, params });
    const reply = () => this.heard.find((message) => message.id === id);
    await this.desk.until(reply);
    if (reply().error) throw new Error(`${method}: ${reply().error.message}`);
    return reply().result;
  }

  /** Ends the program's whole process group, which is this editor's alone. */
  close() {
    if (this.child.exitCode === null) process.kill(-this.child.pid, 'SIGKILL');
  }
}
