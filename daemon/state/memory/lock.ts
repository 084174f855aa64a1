import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

/** Short enough that the answer still reaches a shim that waits three seconds. */
const WAIT_MS = 2000;

// Node has no flock. The child holds it until its stdin closes, so the lock cannot outlive the daemon.
const HOLDER = `
import fcntl, os, sys
fcntl.flock(os.open(sys.argv[1], os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()
`;

/** Does `work` while holding the lock that the host takes on a memory file. */
export async function withFileLock<T>(file: string, work: () => T): Promise<T> {
  const path = `${file}.lock`;
  mkdirSync(dirname(path), { recursive: true });
  const holder = spawn('python3', ['-I', '-S', '-c', HOLDER, path], { stdio: ['pipe', 'pipe', 'ignore'] });
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((locked, failed) => {
      timer = setTimeout(() => failed(new Error(`another process holds ${path}`)), WAIT_MS);
      holder.stdout.once('data', locked);
      holder.once('error', (error) => failed(new Error(`python3 is needed to lock ${path}: ${error.message}`)));
      holder.once('exit', () => failed(new Error(`${path} could not be locked`)));
    });
    return work();
  } finally {
    clearTimeout(timer);
    holder.kill('SIGKILL');
  }
}
