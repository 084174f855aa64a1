import type { Reach } from '../../proto/settings.js';
import { onceEach } from '../common/memo.js';
import { Recent } from '../common/recent.js';
import type { ActiveScars } from '../state/in-force.js';
import type { RulesFile } from '../state/rules-files.js';
import { isWhole } from '../state/scars/scar.js';
import type { GuardInput } from './input.js';
import { rulesPlacesOf } from './rules-files/find.js';
import { load } from './rules-files/load.js';

type InForce = Pick<GuardInput, 'active' | 'filesInForce'>;

const MAX_COMBINATIONS = 16;

/** The guards index each list of scars once, so the same files must give the same list. */
const combinationsOf = onceEach<ActiveScars, Recent<string, { files: RulesFile[]; active: ActiveScars }>>(
  () => new Recent(MAX_COMBINATIONS),
);

function withScarsOf(files: RulesFile[], stored: ActiveScars): ActiveScars {
  const key = files.map(({ path }) => path).join('\0');
  const known = combinationsOf(stored).get(key);
  if (known?.files.every((file, at) => file === files[at])) return known.active;
  const active = { ...stored, scars: [...stored.scars, ...files.flatMap(({ scars = [] }) => scars)] };
  return combinationsOf(stored).set(key, { files, active }).active;
}

/** Classic reach knows only whole shapes, and stops only rm while the ledger is unreadable. */
const classicScars = onceEach(({ scars, exceptAll, unreadable }: ActiveScars): ActiveScars => ({
  scars: scars.filter(isWhole),
  exceptAll,
  unreadable: unreadable && { problem: unreadable.problem, keyWords: [], names: [] },
}));

const IN_FORCE: Record<Reach, (input: GuardInput) => InForce> = {
  classic: ({ active }) => ({ active: classicScars(active), filesInForce: [] }),
  deep: (input) => {
    const files = rulesPlacesOf(input).map((place) => load(place, input));
    return { active: files.length ? withScarsOf(files, input.active) : input.active, filesInForce: files };
  },
};

/** The scars that hold for a call: the stored ones, and the rules of the files that bear on it. */
export function scarsInForce(input: GuardInput): InForce {
  return IN_FORCE[input.settings.reach](input);
}
