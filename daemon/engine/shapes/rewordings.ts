import { setOf } from '../../common/lists.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { isWithin, pathIn } from '../../disk/paths.js';
import { Repository } from '../../programs/git/repository.js';
import { Options } from '../../programs/options.js';
import type { CommandLine } from '../../programs/program.js';
import { optionsOf } from '../../programs/table.js';
import type { Invocation } from '../invocation.js';

// Commands that do what another does, in other words. Each is given the words that a rule would have.

const FROM_TOP = /^:(?:\/|\(top\))[.*]?$/;

/** `git add .` at the top of a repository is `git add -A`, and the other way round. */
function addsEverything(invocation: Invocation, disk: Disk): boolean {
  const { cwd, remote } = invocation;
  const options = optionsOf(invocation);
  if (options.has('-u --update -p --patch -i --interactive -N --intent-to-add')) return false;
  if (!options.operands.length) return options.has('-A --all');
  // Where no repository can be seen, the folder may well be the top of one.
  const top = (remote ? undefined : Repository.around(cwd, disk)?.top) ?? disk.real(cwd);
  const isTop = (word: string): boolean =>
    isKnown(cwd)
      ? isWithin(top, disk.real(pathIn(cwd, word.replace(/(?<=^|\/)\*$/, '.'))))
      : /^(?:\.\/?|\*)$/.test(word);
  return options.operands.some((word) => FROM_TOP.test(word) || (isKnown(word) && isTop(word)));
}

const MAKES_FILESYSTEM = /^(?:mkfs\.\w{1,20}|mke2fs|mkdosfs|mkntfs|newfs(?:_\w{1,20})?)$/;

/** The other command lines that an invocation amounts to. */
export function rewordingsOf(invocation: Invocation, disk: Disk): CommandLine[] {
  const { program, args } = invocation;
  if (program === 'git' && (args[0] === 'add' || args[0] === 'stage')) {
    const everything = addsEverything(invocation, disk) ? ['--all', '.'] : [];
    return [{ program, args: ['add', ...everything, ...args.slice(1)] }];
  }
  if (program === 'git' && args[0] === 'config' && invocation.skipsHooks)
    return ['commit', 'push'].map((subcommand) => ({ program, args: [subcommand, '--no-verify'] }));
  if (program === 'mkfs')
    return new Options(args, { valued: '-t --type' })
      .values('-t --type')
      .map((type) => ({ program: `mkfs.${type}`, args }));
  if (MAKES_FILESYSTEM.test(program)) return [{ program: 'mkfs', args }];
  // These programs hand their work to a program for each kind of file system.
  const [, general] = /^(fsck|mount|umount)[._]/.exec(program) ?? [];
  return general ? [{ program: general, args }] : [];
}

/** The programs that `rewordingsOf` takes for this one, and whose names do not hold its own as a word. */
export function otherProgramsFor(program: string): string[] {
  return program === 'mkfs' ? ['mke2fs', 'mkdosfs', 'mkntfs', 'newfs', 'newfs_apfs', 'newfs_hfs', 'newfs_msdos'] : [];
}

/** The programs by which a server is stopped, each with the name of its service. */
const SERVICES = new Map([
  ['apache2ctl', 'apache2'],
  ['apachectl', 'apache2'],
  ['mariadb-admin', 'mariadb'],
  ['mysqladmin', 'mysql'],
  ['pg_ctl', 'postgresql'],
  ['pg_ctlcluster', 'postgresql'],
  ['redis-cli', 'redis'],
]);
const STOPS = setOf('graceful-stop shutdown stop');
const CONTROL_VALUED = '-D --pgdata -m --mode -l --log -o --options -t --timeout -h --host -n -a -u --user -P --port';

/** `pg_ctl stop` is `systemctl stop postgresql`. */
export function asServiceCommand({ program, args }: CommandLine): CommandLine | undefined {
  const service = SERVICES.get(program);
  if (service === undefined || args.includes('--help')) return undefined;
  const isRedis = program === 'redis-cli';
  const { operands } = new Options(args, { valued: isRedis ? `${CONTROL_VALUED} -p -s` : CONTROL_VALUED });
  // Only the first word is a command to redis-cli, and it has no `stop`.
  const verbs = isRedis ? operands.slice(0, 1).map((word) => word.toLowerCase()) : operands;
  const verb = verbs.find((word) => STOPS.has(word) || word === 'restart');
  if (verb === undefined || (isRedis && verb !== 'shutdown')) return undefined;
  return { program: 'systemctl', args: [verb === 'restart' ? verb : 'stop', service] };
}
