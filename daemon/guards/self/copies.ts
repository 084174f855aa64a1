import { setOf } from '../../common/lists.js';
import { locations } from '../../common/locations.js';
import { withUserHome } from '../../common/text.js';
import { isWithin, pathIn } from '../../disk/paths.js';
import type { Invocation } from '../../engine/invocation.js';
import type { GuardInput } from '../input.js';
import { recentDisk } from '../touched-homes.js';

/** They read all that lies under a folder. */
const READS_TREES = setOf('7z ag cp ditto find grep rclone rg rsync scp tar zip');
/** Only such a word, or a folder with such a name, can lead to the store. */
const MAY_LEAD_THERE = /scar|copies|share|Support/;

/** The copies hold secrets, so the agent may neither read nor change them, even before there is a scar. */
export function reachesCopies(input: GuardInput): boolean {
  const { call, analysis, disk } = input;
  const recent = recentDisk(input);
  const changes = analysis.effects.reaching(locations.copies, recent);
  const store = (): string => recent.real(locations.copies);
  if (changes.some(({ real }) => isWithin(real, store()) || disk.exists(store()))) return true;

  const leadsThere = (word: string, cwd: string, readsTrees: boolean): boolean => {
    if (!MAY_LEAD_THERE.test(word) && !cwd.includes('/scar/') && !cwd.endsWith('/scar')) return false;
    const isData = (real: string): boolean =>
      readsTrees && real === recent.real(locations.data) && disk.exists(store());
    return disk.locate(pathIn(cwd, word), true).some(({ real }) => isWithin(real, store()) || isData(real));
  };
  const readsIt = ({ program, args, cwd, inputFile = '', code = '', remote }: Invocation): boolean => {
    if (remote || program === 'echo' || program === 'printf') return false;
    const words = [...args.map((word) => word.replace(/^-*\w+=|^@/, '')), inputFile];
    return (
      /scar\W{1,6}copies\b/.test(code) || words.some((word) => word && leadsThere(word, cwd, READS_TREES.has(program)))
    );
  };
  return (
    analysis.deep.invocations.some(readsIt) ||
    call.actions.some(
      (action) => action.kind === 'read' && leadsThere(withUserHome(action.path, call.userHome), call.cwd, true),
    )
  );
}
