import { done, type Outcome } from '../../../proto/outcome.js';
import { count, oneLine } from '../../common/text.js';
import { inZone, stamp } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import { storedScars } from '../../state/in-force.js';
import { nameOf } from '../../state/scars/receipt.js';
import type { Scar } from '../../state/scars/scar.js';
import { noteOf } from '../../state/scars/stored.js';
import { rowForOutsider, stopsForOutsider } from '../outsiders.js';
import { pausesInWords } from '../pauses.js';
import { ruleDetails, rulesFileInWords, rulesFileRow } from '../rules-files/commands.js';
import { lookForRules } from '../rules-files/known.js';
import { misplacedNotice } from '../rules-files/wording.js';
import type { Services } from '../services.js';
import { seenFrom, stopsInWords, withReceipt } from '../wording.js';
import { scarNamed } from './amend.js';
import { repliesAt } from './reach.js';
import { stopsOf } from './scar-details.js';

/** What else is in force, beside this home's own scars. */
function remarksOn({ home, settings }: Services, caller: Caller): string[] {
  const { scars, exceptAll } = storedScars(home);
  const ofProfiles = scars.filter(({ source }) => source.kind === 'profile');
  const stops = caller.outsider ? stopsForOutsider : stopsInWords;
  return [
    ...pausesInWords(home, caller),
    ...(exceptAll.length && !caller.outsider
      ? [`Every scar makes an exception for ${exceptAll.map(oneLine).join(', ')}.`]
      : []),
    ...ofProfiles.map((scar) => `Here too, ${nameOf(scar)} ${stops(settings, seenFrom(caller, scar))}.`),
    ...(home.notes.problem ? [home.notes.problem] : []),
  ];
}

/** A scar as results carry it. */
function rowOf(services: Services, caller: Caller, scar: Scar): object {
  if (caller.outsider) return rowForOutsider(scar);
  const { stops, lastAt } = stopsOf(services, scar);
  const last_stop = lastAt === undefined ? null : stamp(inZone(caller.utcOffset, lastAt * 1000));
  return { ...withReceipt(scar), ...noteOf(scar), stops, last_stop };
}

export async function list(services: Services, caller: Caller, limit = Infinity): Promise<Outcome> {
  const { home, settings } = services;
  const { files, misplaced } = await lookForRules(services, caller);
  const warnings = caller.outsider ? [] : misplaced.map(misplacedNotice);
  const misplaced_rules = warnings.length ? warnings : undefined;
  const ofFiles = files.flatMap((file) => rulesFileInWords(file, caller));
  const rules_files = files.length && !caller.outsider ? files.map((file) => rulesFileRow(file, caller)) : undefined;
  const { state, scars } = home.scars.readable();
  const remarks = remarksOn(services, caller);
  const replies = repliesAt(settings);
  if (state === 'absent') {
    const lines = ofFiles.length ? ofFiles : [replies.noScarsYet(services, caller)];
    return done(state, [...lines, ...remarks, ...warnings].join('\n'), { scars: [], rules_files, misplaced_rules });
  }

  const shown = scars.slice(-limit);
  const part = shown.length < scars.length ? `, the newest ${shown.length} shown` : '';
  const full = scars.length >= settings.max_scars ? ' The ledger is full: no further deny is kept.' : '';
  const heading = `${count(scars.length, 'scar')}${part}.${full}`;
  const hint = shown[0] ? replies.listHint(caller, shown[0]) : '';
  const lines = [heading + hint, ...remarks, ...replies.list(services, caller, shown)];
  return done(state, [...lines, ...ofFiles, ...warnings].join('\n'), {
    scars: shown.map((scar) => rowOf(services, caller, scar)),
    rules_files,
    misplaced_rules,
    last: home.scars.last()?.id,
  });
}

/** `list 3`, `list last`, or for a rule in a file `list .scar.yaml:4`. */
export async function listOne(services: Services, caller: Caller, name: string): Promise<Outcome> {
  const ofRule = await ruleDetails(services, caller, name);
  if (ofRule) return ofRule;
  const scar = scarNamed(services.home, name);
  const details = repliesAt(services.settings).details(services, caller, scar);
  return done('read', details, { scars: [rowOf(services, caller, scar)] });
}
