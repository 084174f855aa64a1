import type { Result } from '../../proto/methods.js';
import { done, type Outcome } from '../../proto/outcome.js';
import { count } from '../common/text.js';
import type { Asking } from './asking.js';
import { pausesInWords } from './pause.js';

type HomeStatus = Omit<Result<'status'>, keyof Result<'ping'> | 'socket' | 'tcp'>;

export async function statusOf(asking: Asking): Promise<HomeStatus> {
  const { sidecar, settings, home } = asking;
  const { state, scars, problem } = home.ledger.view();
  const unsaved = home.ledger.unsavedCount;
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
    pauses: pausesInWords(asking),
    problems: home.notes.problem ? [home.notes.problem] : [],
    limits: (await asking.host.limits?.(asking)) ?? [],
  };
}

export async function statusInWords(asking: Asking): Promise<Outcome> {
  const status = await statusOf(asking);
  const { reach, ledger, settings, pauses, problems } = status;
  const shield = status.memory_shield ? 'on' : 'off';
  const lines = [
    `${count(ledger.scars, 'scar')} at ${reach} reach. The memory shield is ${shield}.`,
    ...pauses,
    settings.problem && `${settings.problem}. The last good settings are in force.`,
    ledger.problem,
    ledger.full && 'The ledger is full, so no further deny is kept.',
    ...problems,
    ...status.limits,
  ];
  return done('read', lines.filter(Boolean).join('\n'));
}
