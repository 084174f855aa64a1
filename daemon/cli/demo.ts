import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { locations } from '../common/locations.js';
import { CliError } from './exit.js';

export function register(program: Command): void {
  program.command('demo').description('show a No, a rule and an undo in a scratch folder; needs no agent').action(demo);
}

async function demo(): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'scar-'));
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    HERMES_HOME: join(scratch, '.hermes'),
    HERMES_INTERACTIVE: '1',
    TZ: process.env.TZ,
    SCAR_SOCKET: join(scratch, 'scar.sock'),
    SCAR_CONFIG: join(scratch, 'config.json'),
  };
  const daemon = spawn(process.execPath, [locations.program, 'serve'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(daemon, 'exit');
  try {
    // The daemon's first log line says that it is listening.
    await Promise.race([once(daemon.stdout.resume(), 'data'), ended]);
    if (daemon.exitCode !== null) throw new CliError('The demo daemon did not start.');
    // A version manager's python3 needs the real HOME to start, so the script moves into the scratch one itself.
    const script = join(locations.root, 'daemon', 'cli', 'demo.py');
    const [code] = await once(spawn('python3', ['-B', script, JSON.stringify(env)], { stdio: 'inherit' }), 'exit');
    if (code !== 0) throw new CliError('The demo did not go as it should.');
  } finally {
    daemon.kill();
    await ended;
    rmSync(scratch, { recursive: true, force: true });
  }
}
