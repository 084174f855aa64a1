// Handing a job to a worker costs more than most jobs do. So the main thread starts each short one itself, and drops it
// before any step that could keep other calls waiting. A worker can then start the same task again.

import { basename, dirname } from 'node:path/posix';
import { linkTarget, statOf } from '../disk/look.js';
import { child } from '../disk/paths.js';
import { supervised, type Supervisor } from '../disk/supervisor.js';
import type { Job, Task, TaskOutput } from '../guards/tasks.js';
import type { MountTable } from './mounts.js';
import { perform } from './perform.js';

/** Each of these limits stands for about ten milliseconds on the main thread. */
const MAX_WORK = 200_000;
const MAX_LOOKS = 1000;
const MAX_OPENED_BYTES = 256_000;

/** Undefined if the job needs a worker. */
export function atOnce<T extends Task>({ task, input, policy }: Job<T>, mounts: MountTable): TaskOutput<T> | undefined {
  // Nothing can interrupt a slow pattern of the person's own.
  if (!policy || policy.settings.families.length) return undefined;
  const leash = new Leash(mounts);
  try {
    const output = supervised(leash, () => perform(task, input, policy)) as TaskOutput<T>;
    return leash.isPulled ? undefined : output;
  } catch (error) {
    if (leash.isPulled) return undefined;
    throw error;
  }
}

/** Where a path leads. */
interface Reached {
  real: string;
  size: number;
}

class Leash implements Supervisor {
  /** Set once the job is dropped. The readers catch errors and go on, so the throw alone would not show it. */
  isPulled = false;
  readonly seen = new Map<string, unknown>();
  private work = 0;
  private looks = 0;
  private foreign?: Set<string>;
  private readonly reached = new Map<string, Reached>([['/', { real: '/', size: 0 }]]);

  constructor(private readonly mounts: MountTable) {}

  beforeWork(amount: number): void {
    this.work += amount;
    this.pullIf(this.work > MAX_WORK);
  }

  beforeLook(path: string, opens: boolean): void {
    this.pullIf(!path.startsWith('/'));
    if (opens || path.endsWith('/')) this.pullIf(this.reach(path).size > MAX_OPENED_BYTES);
    else this.stepTo(path);
  }

  /** Resolves a path one name at a time, as the kernel does, so that it stops before touching another mount. */
  private reach(path: string): Reached {
    const known = this.reached.get(path);
    if (known) return known;
    const real = this.stepTo(path);
    const stats = statOf(real);
    const reached = stats?.isSymbolicLink() ? this.reach(targetOf(real)) : { real, size: stats?.size ?? 0 };
    this.reached.set(path, reached);
    return reached;
  }

  /** The real path of the last name, which is not followed. A loop of links ends at the count of looks. */
  private stepTo(path: string): string {
    this.pullIf(++this.looks > MAX_LOOKS);
    const folder = this.reach(dirname(path)).real;
    const name = basename(path);
    if (name === '..') return dirname(folder);
    const real = name === '.' || name === '' ? folder : child(folder, name);
    this.foreign ??= this.mounts.foreignPoints();
    this.pullIf(this.foreign?.has(real) ?? true);
    return real;
  }

  private pullIf(isTooFar: boolean): void {
    this.isPulled ||= isTooFar;
    if (this.isPulled) throw new Error('this job needs a worker');
  }
}

function targetOf(link: string): string {
  const target = linkTarget(link);
  return target.startsWith('/') ? target : `${dirname(link)}/${target}`;
}
