import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A process's program and arguments, or nothing if it has gone. A small Linux container has no ps. */
export function commandOfProcess(pid: number): string {
  if (process.platform !== 'linux')
    return spawnSync('ps', ['-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout ?? '';
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch {
    return '';
  }
}
