// Shows that each kill and limit test fails when its protection is removed. Arguments choose rows by name.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { MUTATIONS } from './mutation-list.js';

/** Without some protections a test never ends, which is a failure too. */
const TEST_SECONDS = 180;

const copy = mkdtempSync(join(tmpdir(), 'scar-mutant-'));
for (const name of ['dist', 'test', 'shim', 'package.json']) cpSync(name, join(copy, name), { recursive: true });
symlinkSync(realpathSync('node_modules'), join(copy, 'node_modules'));

/** Runs one top-level test in a process group of its own, so that no daemon outlives it. */
async function outcomeOf([file, name]) {
  const env = { ...process.env, TAP_GREP: `/^${name}/`, TAP_TIMEOUT: '0' };
  const child = spawn(process.execPath, [`test/${file}.js`], {
    cwd: copy,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const endGroup = () => {
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // All of them have ended.
    }
  };
  const patience = setTimeout(endGroup, TEST_SECONDS * 1000);
  child.on('exit', endGroup);
  const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  clearTimeout(patience);
  if (!output.includes(`# Subtest: ${name}`)) return 'did not run';
  if (signal) return 'never ends';
  return code === 0 ? 'still passes' : 'fails';
}

async function tryMutation({ file, from, to, test }) {
  const path = join(copy, 'dist/daemon', file);
  const original = readFileSync(path, 'utf8');
  const mutant = original.replace(from, to);
  if (mutant === original) return 'has nothing to mutate';
  writeFileSync(path, mutant);
  try {
    return await outcomeOf(test);
  } finally {
    writeFileSync(path, original);
  }
}

const chosen = process.argv.slice(2);
try {
  for (const [name, mutation] of Object.entries(MUTATIONS)) {
    if (chosen.length && !chosen.some((word) => name.includes(word))) continue;
    const outcome = await tryMutation(mutation);
    const caught = outcome === 'fails' || outcome === 'never ends';
    console.log(`${caught ? 'ok' : 'not ok'} without ${name}, "${mutation.test[1]}" ${outcome}`);
    if (!caught) process.exitCode = 1;
  }
} finally {
  rmSync(copy, { recursive: true });
}
