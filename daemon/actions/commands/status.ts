import type { Result } from '../../../proto/methods.js';
import { done, type Outcome } from '../../../proto/outcome.js';
import { count } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { Services } from '../services.js';
import { pausesInWords } from '../pauses.js';

type HomeStatus = Omit<Result<'status'>, keyof Result<'ping'> | 'socket' | 'tcp'>;

export function statusOf(services: Services, caller: Caller): HomeStatus {
  const { sidecar, settings, home } = services;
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
    pauses: pausesInWords(services.home, caller),
    problems: home.notes.problem ? [home.notes.problem] : [],
    limits: sidecar.finder.limitsIn(home.path, caller),
  };
}

export function statusInWords(services: Services, caller: Caller): Outcome {
  const status = statusOf(services, caller);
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
