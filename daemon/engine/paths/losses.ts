import { WRITE, type Invocation } from '../invocation.js';
import { Options } from '../options.js';
import type { Change, Changes } from './changes.js';
import type { Disk, Spot } from './disk.js';
import { leftByGit } from './untracked.js';

/** A change after which what was at a path is no longer there. */
export interface Loss extends Spot {
  how: 'delete' | 'move' | 'empty';
  /** All that lies under the path goes too. */
  tree: boolean;
  /** For a move: where it lands. */
  landings: string[];
  /** For a removal that picks its files, such as a mirror's: whether it leaves this one. */
  leaves?(file: string): boolean;
  invocation: Invocation;
}

const BLANK_DEVICES = /^if=\/dev\/(null|zero|u?random)$/;
/** A sed script that deletes every line. */
const DELETES_ALL = /^(1,\$|\/\.?\*?\/|\/\^\/)?d$/;

export function lossesIn(changes: Changes): Loss[] {
  const { all, disk } = changes;
  const writes = new Map<Invocation, Change[]>();
  /** The last write that gives each path some text. */
  const filledAt = new Map<string, number>();
  for (const [at, change] of all.entries()) {
    if (change.kind !== 'write') continue;
    if (!writes.get(change.invocation)?.push(change)) writes.set(change.invocation, [change]);
    if (change.invocation.program === WRITE && change.invocation.stdin.trim()) filledAt.set(change.real, at);
  }
  return all.flatMap((change, at): Loss[] => {
    const { real, rest, tree, invocation } = change;
    const loss = { real, rest, tree, invocation, landings: [] };
    if (change.kind === 'remove') return [{ ...loss, ...removal(change, writes.get(invocation) ?? [], changes) }];
    const isRefilled = (filledAt.get(real) ?? -1) > at;
    return empties(change, disk) && !isRefilled ? [{ ...loss, tree: false, how: 'empty' }] : [];
  });
}

function removal({ real, invocation }: Change, writes: Change[], changes: Changes): Pick<Loss, 'how'> & Partial<Loss> {
  const { disk } = changes;
  const { program, args } = invocation;
  if (program === 'git' && (args[0] === 'clean' || args[0] === 'stash')) {
    return { how: 'delete', leaves: leftByGit(invocation, changes) };
  }
  const isMove = program === 'mv' || program === 'rename' || (program === 'git' && args[0] === 'mv');
  if (isMove) {
    const own = writes.filter(({ source }) => source === undefined || source === real);
    return { how: 'move', landings: own.map((write) => write.real) };
  }
  const mirrored = writes.flatMap((write) => (write.real === real && write.source ? [write.source] : []));
  if (!mirrored.length) return { how: 'delete' };
  return { how: 'delete', leaves: (file) => mirrored.some((source) => disk.exists(source + file.slice(real.length))) };
}

/** Whether a write leaves a file with nothing in it, or nothing of use. */
export function empties({ invocation, source }: Pick<Change, 'invocation' | 'source'>, disk: Disk): boolean {
  const { program, args, stdin, appends } = invocation;
  switch (program) {
    case WRITE:
      return !appends && stdin.trim() === '';
    case 'tee':
    case 'sponge':
      return !new Options(args).has('-a --append') && stdin.trim() === '';
    case 'truncate':
      return !/^[+>]/.test(new Options(args, { valued: '-s --size' }).value('-s --size') ?? '');
    case 'shred':
      return true;
    case 'dd':
      return args.some((word) => BLANK_DEVICES.test(word));
    case 'sed':
      return args.some((word) => DELETES_ALL.test(word));
    case 'ln':
      return new Options(args).has('-f --force');
    default:
      return source !== undefined && disk.isBlank(source);
  }
}
