import type { Result } from '../../../proto/methods.js';
import { done, type Outcome } from '../../../proto/outcome.js';
import { count, inList, oneLine } from '../../common/text.js';
import { ago, secondsIn } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import { asksFirst } from '../../guards/ask-first.js';
import { rulesInForce } from '../../state/rules-files.js';
import type { HistoryEvent } from '../../state/scars/history.js';
import { pausesInWords } from '../pauses.js';
import type { Services } from '../services.js';
import { keepingInWords } from '../undo/keeping.js';
import { pathFromHome } from '../wording.js';

type HomeStatus = Omit<Result<'status'>, keyof Result<'ping'> | 'socket' | 'tcp' | 'jobs'>;
type Counts = HomeStatus['counts'];

const NAMED_FILES = 2;

function lastCallsOf({ sidecar }: Services): Record<string, number> {
  return sidecar.quietly('read the times of the last calls', () => sidecar.lastCalls.all) ?? {};
}

function askFirstInWords({ sidecar, home, settings }: Services): string {
  const hosts = sidecar.finder.hostsUsing(home.path);
  const namesOf = (canAsk: boolean): string[] => hosts.filter(({ asks }) => asks === canAsk).map(({ name }) => name);
  const [asking, others] = [namesOf(true), namesOf(false)];
  if (!asking.length)
    return `What cannot be undone needs a pass ${others.length ? `in ${inList(others)}` : 'where nobody can be asked'}.`;
  const yes = `needs your Yes in ${inList(asking)}`;
  const pass = `a pass ${others.length ? `in ${others.join(', ')} and ` : ''}wherever you cannot be asked`;
  if (settings.ask_first === true) return `Anything destructive ${yes}. What cannot be undone needs ${pass}.`;
  return `What cannot be undone ${yes}, and ${pass}.`;
}

function countsOf({ sidecar, settings, home }: Services): Counts {
  const since = Date.now() / 1000 - secondsIn('1w');
  const week = (sidecar.quietly('read the history', () => home.history.entries()) ?? []).filter(
    ({ ts }) => ts >= since,
  );
  const times = (name: HistoryEvent): number => week.filter(({ event }) => event === name).length;
  return {
    scars: home.scars.view().scars.length,
    rules_in_files: Object.values(home.rulesFiles.current(settings)).flatMap(rulesInForce).length,
    stopped: times('blocked'),
    asked: times('asked'),
    kept: times('copied'),
  };
}

/** The count covers every project that scar has seen, so the owner is told which files those are. */
function whichFiles({ settings, home }: Services, caller: Caller): string {
  const files = Object.values(home.rulesFiles.current(settings)).filter((file) => rulesInForce(file).length);
  const named = files.slice(-NAMED_FILES).map(({ path }) => oneLine(pathFromHome(caller, path)));
  const more = files.length > named.length ? [`${files.length - named.length} more`] : [];
  return caller.outsider ? '' : ` (${inList([...named, ...more])})`;
}

/** The hosts, the scars, the week, and then the owners. */
function summaryOf(services: Services, caller: Caller, counts: Counts): string[] {
  const { scars, rules_in_files: inFiles, stopped, asked, kept } = counts;
  const { sidecar, settings, home } = services;
  const lastCalls = lastCallsOf(services);
  const using = sidecar.finder.hostsUsing(home.path);
  const hosts = using.map(({ name }) => {
    const at = lastCalls[name];
    return `${name} (${at === undefined ? 'no call yet' : `last call ${ago(at)}`})`;
  });
  const guards = [
    `You have ${scars ? count(scars, 'scar') : 'no scars yet'}${settings.reach === 'classic' ? ', at classic reach' : ''}.`,
    inFiles > 0 && `In all projects, scar knows of ${count(inFiles, 'rule')} in files${whichFiles(services, caller)}.`,
    keepingInWords(settings),
    asksFirst(settings) && askFirstInWords(services),
    // Only Hermes has a memory to shield.
    settings.memory_shield.enabled &&
      (!using.length || using.some(({ name }) => name === 'Hermes')) &&
      'The memory shield is on.',
  ];

  return [
    hosts.length ? `Guarding ${inList(hosts)}.` : 'No agent is set up to use these scars. Type: scar setup',
    guards.filter(Boolean).join(' '),
    `This week: stopped ${count(stopped, 'call')}, asked ${count(asked, 'time')}, kept the files of ${count(kept, 'call')}.`,
    ...sidecar.finder.ownersIn(home.path, home.notes.current(), settings),
  ];
}

export function statusOf(services: Services, caller: Caller): HomeStatus {
  const { sidecar, settings, home } = services;
  const { state, scars, problem } = home.scars.view();
  const counts = countsOf(services);
  const unsaved = home.ledger.unsavedCount;
  const unguarded = sidecar.quietly('look at the profiles', () => sidecar.finder.unguardedProfiles(home.path));
  return {
    settings: { file: sidecar.settingsFile.path, problem: sidecar.settingsFile.problem },
    reach: settings.reach,
    approval_log: settings.approval_log,
    memory_shield: settings.memory_shield.enabled,
    home: home.path,
    ledger: {
      file: home.ledger.path,
      state,
      scars: scars.length,
      full: scars.length >= settings.max_scars,
      unsaved,
      problem: problem ?? (unsaved ? home.ledger.writeProblem : null),
    },
    summary: summaryOf(services, caller, counts),
    counts,
    last_calls: lastCallsOf(services),
    pauses: pausesInWords(services.home, caller),
    problems: home.notes.problem ? [home.notes.problem] : [],
    unreadable: caller.outsider ? [] : sidecar.quietly('read the journal', () => sidecar.journal.unreadable),
    limits: [...sidecar.finder.limitsIn(home.path, caller), ...(caller.outsider ? [] : (unguarded ?? []))],
  };
}

export function statusInWords(services: Services, caller: Caller): Outcome {
  const status = statusOf(services, caller);
  const { summary, ledger, settings, pauses, problems } = status;
  const lines = [
    ...summary,
    ...pauses,
    settings.problem && `${settings.problem}. The last good settings are in force.`,
    ledger.problem,
    ledger.full && 'The ledger is full, so no further deny is kept.',
    ...problems,
    ...status.limits,
  ];
  return done('read', lines.filter(Boolean).join('\n'));
}
