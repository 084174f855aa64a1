// Runs the `scar` program inside this process, with another process's variables, folder and output.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Readable } from 'node:stream';

/** Returns what was there before. */
export function enter({ env, cwd }) {
  const before = { env: { ...process.env }, cwd: process.cwd() };
  for (const name of Object.keys(before.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  return before;
}

/** tap writes to the same streams meanwhile, so only the program's own writes are taken. */
const printed = new AsyncLocalStorage();

function capture(name) {
  const stream = process[name];
  const { write } = stream;
  stream.write = (chunk, ...rest) => {
    const output = printed.getStore();
    if (!output) return write.call(stream, chunk, ...rest);
    output[name] += chunk;
    return true;
  };
  return () => (stream.write = write);
}

function withoutTerminal() {
  const stdin = Object.getOwnPropertyDescriptor(process, 'stdin');
  Object.defineProperty(process, 'stdin', { value: Readable.from([]), configurable: true });
  return () => Object.defineProperty(process, 'stdin', stdin);
}

/** The result has the form of `spawnSync`'s. */
export async function runProgram(words, surroundings) {
  const { run } = await import('../../dist/daemon/cli/program.js');
  const output = { stdout: '', stderr: '' };
  const { exitCode } = process;
  const undoings = [capture('stdout'), capture('stderr'), withoutTerminal()];
  const before = enter(surroundings);
  try {
    process.exitCode = 0;
    await printed.run(output, () => run(words));
    return { ...output, status: process.exitCode };
  } finally {
    process.exitCode = exitCode;
    enter(before);
    for (const undo of undoings) undo();
    printed.disable();
  }
}
