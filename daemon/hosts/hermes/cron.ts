// No hook fires when a cron job runs its script, so the script is read when the job is made or run, or the file changes.
import { basename, dirname, join, resolve } from 'node:path/posix';
import { z } from 'zod';
import { readBytes } from '../../common/files.js';
import { preview } from '../../common/redact.js';
import { quoteIfNeeded, withUserHome } from '../../common/text.js';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import type { JobAction, ScriptAction } from '../../engine/call.js';
import { isWrite, type FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import type { GuardInput } from '../../guards/input.js';
import type { ScheduledJob } from '../../state/layout.js';
import { inHome, rootOf } from './layout.js';
import { hermesOptionsOf, homeOfProfile } from './program.js';

const MAX_JOBS_BYTES = 8_000_000;

const text = z.string().catch('');
const storedJobs = z.array(
  z.object({
    id: text,
    name: text,
    script: text,
    monitor_script: text,
    workdir: text,
    enabled: z.boolean().catch(true),
  }),
);
const jobsFile = z.union([storedJobs, z.object({ jobs: storedJobs }).transform(({ jobs }) => jobs)]).catch([]);

type Job = Pick<JobAction, 'scripts' | 'cwd'> & { id?: string; name?: string; enabled?: boolean };
type Script = Pick<ScriptAction, 'path' | 'language' | 'cwd'>;

function jobsIn(json = ''): Job[] {
  try {
    // Hermes accepts a byte order mark, and raw control characters in a prompt.
    const stored = jobsFile.parse(JSON.parse(json.replace(/[\p{Cc}\uFEFF]/gu, ' ')));
    return stored.map(({ script, monitor_script, workdir, ...job }) => ({
      ...job,
      scripts: [script, monitor_script],
      cwd: workdir,
    }));
  } catch {
    return [];
  }
}

function jobsOf(home: string, { disk }: GuardInput): Job[] {
  return jobsIn(disk.text(inHome(home).jobs, MAX_JOBS_BYTES));
}

/** Hermes names the session of a job's run `cron_<id>_<day>_<time>`. */
export function jobNameOf(home: string, sessionId: string): string | undefined {
  const [, id] = /^cron_(.{1,200})_\d{8}_\d{6}$/.exec(sessionId) ?? [];
  if (id === undefined) return undefined;
  const jobs = jobsIn(readBytes(inHome(home).jobs, MAX_JOBS_BYTES)?.toString());
  return jobs.find((job) => job.id === id)?.name || id;
}

export function scriptJobsIn(home: string): ScheduledJob[] {
  const hermes = rootOf(home) === home ? 'hermes' : `hermes -p ${quoteIfNeeded(basename(home))}`;
  const jobs = jobsIn(readBytes(inHome(home).jobs, MAX_JOBS_BYTES)?.toString());
  return jobs.flatMap(({ id = '', name, scripts, enabled }) => {
    const script = scripts.filter(Boolean).join(' or ');
    const pauseCommand = `${hermes} cron pause ${quoteIfNeeded(preview(id))}`;
    return enabled && script ? { id, name: name || id, script, pauseCommand } : [];
  });
}

/** Older versions start a script in its own folder, and newer ones in the job's. The first line picks no language. */
function scriptsOf(job: Job, home: string, { call, disk }: GuardInput): Script[] {
  const names = job.scripts.map((name) => name.trim()).filter((name) => name && isKnown(name));
  return names.flatMap((name) => {
    const path = disk.real(resolve(inHome(home).scripts, withUserHome(name, call.userHome)));
    const language = /\.(sh|bash)$/i.test(path) ? 'shell' : 'python';
    const folders = job.cwd ? [dirname(path), withUserHome(job.cwd, call.userHome)] : [dirname(path)];
    return folders.map((cwd): Script => ({ path, language, cwd }));
  });
}

function changesToText(path: string, { analysis }: GuardInput): FileEffect[] {
  return analysis.effects.reaching(path).filter(isWrite);
}

/** Every text that the call may leave in a file; UNKNOWN for one that cannot be worked out. */
function textsWritten(path: string, input: GuardInput): string[] {
  const { analysis, disk, scripts } = input;
  const texts: string[] = [];
  for (const write of analysis.deep.writes.filter((each) => disk.real(each.path) === path)) {
    const start = write.append ? (texts.at(-1) ?? scripts.textOf(path)) : '';
    texts.push(write.text.trim() === UNKNOWN ? UNKNOWN : start + write.text);
  }
  const copies = changesToText(path, input).filter(({ source }) => source);
  const copied = copies.map(({ source = '', real }) => {
    const from = source + path.slice(real.length);
    return changesToText(from, input).length ? undefined : scripts.textOf(from);
  });
  // The reader knows the text of a copy only if the agent wrote it.
  const followed = copies.length ? texts.filter((each) => each !== UNKNOWN) : texts;
  const known = [...followed, ...copied.filter((each) => each !== undefined)];
  const isEdited = changesToText(path, input).some(({ kind }) => kind === 'edit');
  const isOpaque = isEdited || (!known.length && changesToText(path, input).length > 0);
  return [...new Set(isOpaque ? [...known, UNKNOWN] : known)];
}

function isSurelyReplaced(path: string, input: GuardInput): boolean {
  return changesToText(path, input).some(({ invocation }) => !invocation.branches.length && !invocation.doubtful);
}

/** All that the script of a job that is made, changed or run would do. */
function wholeScripts(job: Job, home: string, input: GuardInput): ScriptAction[] {
  return scriptsOf(job, home, input).flatMap((script) => {
    const onDisk = isSurelyReplaced(script.path, input) ? [] : [input.scripts.textOf(script.path)];
    const texts = [...onDisk, ...textsWritten(script.path, input)];
    return texts.map((each): ScriptAction => ({ kind: 'script', ...script, text: each }));
  });
}

function scriptsOfAsked({ job, scripts, cwd }: JobAction, home: string, input: GuardInput): ScriptAction[] {
  const isNamed = ({ id, name }: Job): boolean => id === job || name?.toLowerCase() === job.toLowerCase();
  const stored = job ? jobsOf(home, input).filter(isNamed) : [];
  const jobs = stored.map((old) => ({ scripts: scripts.length ? scripts : old.scripts, cwd: cwd || old.cwd }));
  return (jobs.length ? jobs : [{ scripts, cwd }]).flatMap((each) => wholeScripts(each, home, input));
}

function scriptsOfCommand(invocation: Invocation, home: string, input: GuardInput): ScriptAction[] {
  const options = hermesOptionsOf(invocation);
  const [group, verb = '', name = ''] = options?.operands ?? [];
  if (!options || group !== 'cron' || options.has('-h --help')) return [];
  const scripts = options.values('--script --monitor-script');
  const cwd = options.value('--workdir') ?? '';
  const isNew = verb === 'create' || verb === 'add';
  const startsJob = verb === 'run' || verb === 'resume';
  const changesScript = verb === 'edit' && (scripts.length > 0 || cwd !== '');
  if (!isNew && !startsJob && !changesScript) return [];
  const asked: JobAction = { kind: 'job', job: isNew ? '' : name, scripts, cwd };
  return scriptsOfAsked(asked, homeOfProfile(home, options.value('-p --profile')), input);
}

/** What the call newly puts into the scripts of existing jobs, or into the list of jobs. */
function scriptsChangedIn(home: string, input: GuardInput): ScriptAction[] {
  const { scripts: folder, jobs: list } = inHome(home);
  const { disk, scripts } = input;
  if (![folder, list].some((path) => changesToText(path, input).length)) return [];
  const jobs = jobsOf(home, input);
  const edited = jobs
    .flatMap((job) => scriptsOf(job, home, input))
    .flatMap((script) => {
      const before = scripts.textOf(script.path);
      const texts = textsWritten(script.path, input);
      return texts.map((each): ScriptAction => ({ kind: 'script', ...script, text: each, before }));
    });
  const scheduled = new Set(jobs.flatMap((job) => job.scripts));
  const added = textsWritten(disk.real(list), input)
    .flatMap((json) => jobsIn(json))
    .filter((job) => job.scripts.some((name) => name && !scheduled.has(name)));
  return [...edited, ...added.flatMap((job) => wholeScripts(job, home, input))];
}

/** The asker's own home, and any other that a changed path may lie in. */
function homesChanged(own: string, { analysis }: GuardInput): string[] {
  const others = analysis.effects.changes.flatMap(({ real }) => {
    const at = Math.max(real.lastIndexOf('/scripts/'), real.lastIndexOf('/cron/'));
    return at > 0 && real.includes('/.hermes/') ? [real.slice(0, at)] : [];
  });
  return analysis.effects.changes.length ? [...new Set([own, ...others])] : [];
}

export function scheduledScripts(input: GuardInput): ScriptAction[] {
  const { call, analysis } = input;
  const home = call.variables.HERMES_HOME ?? join(call.userHome, '.hermes');
  return [
    ...call.actions.flatMap((action) => (action.kind === 'job' ? scriptsOfAsked(action, home, input) : [])),
    ...analysis.invocations.flatMap((invocation) => scriptsOfCommand(invocation, home, input)),
    ...homesChanged(home, input).flatMap((each) => scriptsChangedIn(each, input)),
  ];
}
