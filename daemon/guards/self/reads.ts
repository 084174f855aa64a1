import { setOf } from '../../common/lists.js';
import { withUserHome } from '../../common/text.js';
import { pathIn } from '../../disk/paths.js';
import type { Invocation } from '../../engine/invocation.js';
import type { GuardInput } from '../input.js';

/** They read all that lies under a folder. */
const READS_TREES = setOf('7z ag cp ditto find grep rclone rg rsync scp tar zip');

/** A folder of scar's that may not be read. */
export interface Closed {
  /** Only a path that matches can lead there, so no other is looked up on disk. */
  mayLeadThere(word: string, cwd: string): boolean;
  isNamedIn(code: string): boolean;
  isAt(real: string, readsTrees: boolean): boolean;
}

/** Whether a call names a path in that folder, to any program or to a tool that reads. */
export function namesPathIn({ call, analysis, disk }: GuardInput, closed: Closed): boolean {
  const leadsThere = (word: string, cwd: string, readsTrees: boolean): boolean =>
    closed.mayLeadThere(word, cwd) &&
    disk.locate(pathIn(cwd, word), true).some(({ real }) => closed.isAt(real, readsTrees));
  const readsIt = ({ program, args, cwd, inputFile = '', code = '', remote }: Invocation): boolean => {
    if (remote || program === 'echo' || program === 'printf') return false;
    const words = [...args.map((word) => word.replace(/^-*\w+=|^@/, '')), inputFile];
    return closed.isNamedIn(code) || words.some((word) => word && leadsThere(word, cwd, READS_TREES.has(program)));
  };
  return (
    analysis.deep.invocations.some(readsIt) ||
    call.actions.some(
      (action) => action.kind === 'read' && leadsThere(withUserHome(action.path, call.userHome), call.cwd, true),
    )
  );
}
