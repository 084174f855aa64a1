import { locations } from '../../common/locations.js';
import { isWithin } from '../../disk/paths.js';
import type { GuardInput } from '../input.js';
import { recentDisk } from '../touched-homes.js';
import { namesPathIn } from './reads.js';

/** Only such a word, or a folder with such a name, can lead to the store. */
const MAY_LEAD_THERE = /scar|copies|journal|share|Support/;

/** The copies hold secrets, so the agent may neither read nor change them, even before there is a scar. */
export function reachesCopies(input: GuardInput): boolean {
  return [locations.journal, locations.copies].some((folder) => reaches(folder, input));
}

function reaches(folder: string, input: GuardInput): boolean {
  const { analysis, disk } = input;
  const recent = recentDisk(input);
  const changes = analysis.effects.reaching(folder, recent);
  const store = (): string => recent.real(folder);
  if (changes.some(({ real }) => isWithin(real, store()) || disk.exists(store()))) return true;

  return namesPathIn(input, {
    mayLeadThere: (word, cwd) => MAY_LEAD_THERE.test(word) || cwd.includes('/scar/') || cwd.endsWith('/scar'),
    isNamedIn: (code) => /scar\W{1,6}(copies|journal)\b/.test(code),
    isAt: (real, readsTrees) =>
      isWithin(real, store()) || (readsTrees && real === recent.real(locations.data) && disk.exists(store())),
  });
}
