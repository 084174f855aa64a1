// No hook fires when a cron job runs its script, so the script is read when the job is made or run, or the file changes.
import { dirname, join, resolve } from 'node:path/posix';
import { z } from 'zod';
import { withUserHome } from '../../common/text.js';
import type { Invocation } from '../../engine/invocation.js';
import type { Change } from '../../engine/paths/changes.js';
import type { JobAction, ScriptAction } from '../../engine/request.js';
import { EDITS_IN_PLACE } from '../../engine/scripts.js';
import { isKnown, UNKNOWN } from '../../engine/unknown.js';
import type { Hearing } from '../../guards/hearing.js';
import { inHome } from './layout.js';
import { commandLineOf, homeOfProfile } from './program.js';

const MAX_JOBS_BYTES = 8_000_000;
const KEEP_THE_TEXT = ['chmod', 'chown', 'chgrp', 'touch', 'mkdir'];

const text = z.string().catch('');
const storedJobs = z.array(z.object({ id: text, name: text, script: text, monitor_script: text, workdir: text }));
const jobsFile = z.union([storedJobs, z.object({ jobs: storedJobs }).transform(({ jobs }) => jobs)]).catch([]);

type Job = Pick<JobAction, 'scripts' | 'cwd'> & { id?: string; name?: string };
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

function jobsOf(home: string, { equipment }: Hearing): Job[] {
  return jobsIn(equipment.disk.text(inHome(home).jobs, MAX_JOBS_BYTES));
}

/** Older versions start a script in its own folder, and newer ones in the job's. The first line picks no language. */
function scriptsOf(job: Job, home: string, { request, equipment }: Hearing): Script[] {
  const names = job.scripts.map((name) => name.trim()).filter((name) => name && isKnown(name));
  return names.flatMap((name) => {
    const path = equipment.disk.real(resolve(inHome(home).scripts, withUserHome(name, request.userHome)));
    const language = /\.(sh|bash)$/i.test(path) ? 'shell' : 'python';
    const folders = job.cwd ? [dirname(path), withUserHome(job.cwd, request.userHome)] : [dirname(path)];
    return folders.map((cwd): Script => ({ path, language, cwd }));
  });
}

function changesToText(path: string, { analysis }: Hearing): Change[] {
  const changes = analysis.changes.reaching(path);
  return changes.filter(({ kind, invocation }) => kind === 'write' && !KEEP_THE_TEXT.includes(invocation.program));
}

/** Every text that the call may leave in a file; UNKNOWN for one that cannot be worked out. */
function textsWritten(path: string, hearing: Hearing): string[] {
  const { analysis, equipment } = hearing;
  const { disk, scripts } = equipment;
  const texts: string[] = [];
  for (const write of analysis.deep.writes.filter((each) => disk.real(each.path) === path)) {
    const start = write.append ? (texts.at(-1) ?? scripts.textOf(path)) : '';
    texts.push(write.text.trim() === UNKNOWN ? UNKNOWN : start + write.text);
  }
  const copies = changesToText(path, hearing).filter(({ source }) => source);
  const copied = copies.map(({ source = '', real }) => {
    const from = source + path.slice(real.length);
    return changesToText(from, hearing).length ? undefined : scripts.textOf(from);
  });
  // The reader knows the text of a copy only if the agent wrote it.
  const followed = copies.length ? texts.filter((each) => each !== UNKNOWN) : texts;
  const known = [...followed, ...copied.filter((each) => each !== undefined)];
  const isEdited = changesToText(path, hearing).some(({ invocation }) => EDITS_IN_PLACE.has(invocation.program));
  const isOpaque = isEdited || (!known.length && changesToText(path, hearing).length > 0);
  return [...new Set(isOpaque ? [...known, UNKNOWN] : known)];
}

function isSurelyReplaced(path: string, hearing: Hearing): boolean {
  return changesToText(path, hearing).some(({ invocation }) => !invocation.branches.length && !invocation.doubtful);
}

/** All that the script of a job that is made, changed or run would do. */
function wholeScripts(job: Job, home: string, hearing: Hearing): ScriptAction[] {
  return scriptsOf(job, home, hearing).flatMap((script) => {
    const onDisk = isSurelyReplaced(script.path, hearing) ? [] : [hearing.equipment.scripts.textOf(script.path)];
    const texts = [...onDisk, ...textsWritten(script.path, hearing)];
    return texts.map((each): ScriptAction => ({ kind: 'script', ...script, text: each }));
  });
}

function scriptsOfAsked({ job, scripts, cwd }: JobAction, home: string, hearing: Hearing): ScriptAction[] {
  const isNamed = ({ id, name }: Job): boolean => id === job || name?.toLowerCase() === job.toLowerCase();
  const stored = job ? jobsOf(home, hearing).filter(isNamed) : [];
  const jobs = stored.map((old) => ({ scripts: scripts.length ? scripts : old.scripts, cwd: cwd || old.cwd }));
  return (jobs.length ? jobs : [{ scripts, cwd }]).flatMap((each) => wholeScripts(each, home, hearing));
}

function scriptsOfCommand(invocation: Invocation, home: string, hearing: Hearing): ScriptAction[] {
  const options = commandLineOf(invocation);
  const [group, verb = '', name = ''] = options?.operands ?? [];
  if (!options || group !== 'cron' || options.has('-h --help')) return [];
  const scripts = options.values('--script --monitor-script');
  const cwd = options.value('--workdir') ?? '';
  const isNew = verb === 'create' || verb === 'add';
  const startsJob = verb === 'run' || verb === 'resume';
  const changesScript = verb === 'edit' && (scripts.length > 0 || cwd !== '');
  if (!isNew && !startsJob && !changesScript) return [];
  const asked: JobAction = { kind: 'job', job: isNew ? '' : name, scripts, cwd };
  return scriptsOfAsked(asked, homeOfProfile(home, options.value('-p --profile')), hearing);
}

/** What the call newly puts into the scripts of existing jobs, or into the list of jobs. */
function scriptsChangedIn(home: string, hearing: Hearing): ScriptAction[] {
  const { scripts: folder, jobs: list } = inHome(home);
  const { disk, scripts } = hearing.equipment;
  if (![folder, list].some((path) => changesToText(path, hearing).length)) return [];
  const jobs = jobsOf(home, hearing);
  const edited = jobs
    .flatMap((job) => scriptsOf(job, home, hearing))
    .flatMap((script) => {
      const before = scripts.textOf(script.path);
      const texts = textsWritten(script.path, hearing);
      return texts.map((each): ScriptAction => ({ kind: 'script', ...script, text: each, before }));
    });
  const scheduled = new Set(jobs.flatMap((job) => job.scripts));
  const added = textsWritten(disk.real(list), hearing)
    .flatMap((json) => jobsIn(json))
    .filter((job) => job.scripts.some((name) => name && !scheduled.has(name)));
  return [...edited, ...added.flatMap((job) => wholeScripts(job, home, hearing))];
}

/** The asker's own home, and any other that a changed path may lie in. */
function homesChanged(own: string, { analysis }: Hearing): string[] {
  const others = analysis.changes.all.flatMap(({ real }) => {
    const at = Math.max(real.lastIndexOf('/scripts/'), real.lastIndexOf('/cron/'));
    return at > 0 && real.includes('/.hermes/') ? [real.slice(0, at)] : [];
  });
  return analysis.changes.all.length ? [...new Set([own, ...others])] : [];
}

export function scheduledScripts(hearing: Hearing): ScriptAction[] {
  const { request, analysis } = hearing;
  const home = request.variables.HERMES_HOME ?? join(request.userHome, '.hermes');
  return [
    ...request.actions.flatMap((action) => (action.kind === 'job' ? scriptsOfAsked(action, home, hearing) : [])),
    ...analysis.invocations.flatMap((invocation) => scriptsOfCommand(invocation, home, hearing)),
    ...homesChanged(home, hearing).flatMap((each) => scriptsChangedIn(each, hearing)),
  ];
}
