import { preview } from '../common/redact.js';
import type { Caller } from '../engine/caller.js';
import { isScarFinding } from '../guards/finding.js';
import type { ScheduledJob } from '../state/layout.js';
import { nameOf } from '../state/scars/receipt.js';
import { isFresh } from '../state/scars/scar.js';
import { newCall } from './calls.js';
import { examine } from './decision.js';
import { quoteOf } from './messages/reasons.js';
import type { Services } from './services.js';

// No hook fires while a scheduled job runs its script. So a job that is older than a scar goes on doing what the scar
// forbids, and all that scar can do is name it.

const MAX_JOBS = 100;

async function lineOn(services: Services, caller: Caller, job: ScheduledJob, scars?: number[]): Promise<string[]> {
  const actions = [{ kind: 'job' as const, job: job.id, scripts: [], cwd: '' }];
  const call = newCall(services.home, { ...caller, chat: undefined, remote: false }, {}, { tool: 'job', actions });
  const { findings } = await examine(services, call);
  const finding = findings
    .filter(isScarFinding)
    .find(({ scar }) => scars?.some((id) => id === scar.id) ?? !isFresh(scar));
  if (!finding) return [];
  const what = `The cron job ${preview(job.name)} runs ${quoteOf(finding.cause)} in ${preview(job.script)}`;
  return [
    `${what}, against ${nameOf(finding.scar)}. scar cannot stop a job's script. Change it, or type: ${job.pauseCommand}`,
  ];
}

/** A line for each job whose script one of these scars would stop. By default it is any lasting scar. */
export async function jobsAgainstScars(services: Services, caller: Caller, scars?: number[]): Promise<string[]> {
  const { sidecar, home, settings } = services;
  if (settings.reach === 'classic') return [];
  const jobs = sidecar.quietly('read the cron jobs', () => sidecar.finder.jobsIn(home.path)) ?? [];
  const lines: string[] = [];
  for (const job of jobs.slice(0, MAX_JOBS)) lines.push(...(await lineOn(services, caller, job, scars)));
  return lines;
}
