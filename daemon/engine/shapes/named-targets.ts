import type { NamedPlace } from '../../../proto/notes.js';
import { redact } from '../../common/redact.js';
import { quoteIfNeeded } from '../../common/text.js';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard, matchesWildcard } from '../../common/wildcard.js';
import type { Disk } from '../../disk/disk.js';
import { pathIn } from '../../disk/paths.js';
import { Repository } from '../../programs/git/repository.js';
import { Options } from '../../programs/options.js';
import { sqliteOperands } from '../../programs/sqlite.js';
import { optionsOf } from '../../programs/table.js';
import type { Invocation } from '../invocation.js';
import { familyRowOf } from './families.js';
import type { PlaceKind } from './family-row.js';
import { STAYS_DOWN } from './service-families.js';
import { asServiceCommand } from './rewordings.js';
import type { Shape } from './shapes.js';
import { databasesDroppedIn, tablesIn } from './sql.js';
import { namingValues, targetsOf } from './targets.js';
import { branchOf } from './words.js';

// The branches, services, tables and the like that a command acts on. A scar guards these as it does a path.

type Kind = NamedPlace['kind'];
type Finder = (shape: Shape, disk: Disk) => NamedPlace[];

/** Stands for all that there is within something, as in `docker compose down`. */
const EVERY = '*';
const SELECTS = '-a -A -l --all --selector --filter';
/** These options say where a resource is, and not which. */
const SCOPE_OPTION = /^--(?:project|org|organization|account|owner|repo|region|workspace|team|database)(?:-id|-name)?=/;

function places(kind: Kind, names: (string | undefined)[], within?: string): NamedPlace[] {
  return (names.length ? names : [UNKNOWN]).map((name = UNKNOWN) => ({
    kind,
    name,
    within: within && isKnown(within) ? within : undefined,
  }));
}

function repositoryOf({ cwd, remote, program }: Invocation, disk: Disk): string | undefined {
  return remote || program !== 'git' || !isKnown(cwd)
    ? undefined
    : (Repository.around(cwd, disk)?.project ?? disk.real(cwd));
}

const pushed: Finder = ({ invocation, operands }, disk) => {
  const pushesAll = invocation.program === 'git' && optionsOf(invocation).has('--all --branches --mirror');
  const refs = operands.length > 1 ? operands.slice(1) : ['HEAD'];
  const names = pushesAll ? [EVERY] : refs.map((ref) => branchOf(ref, invocation, disk));
  return places('branch', names, repositoryOf(invocation, disk));
};

/** The names among the targets that an exception would have to cover. */
function namesOf(shape: Shape, disk: Disk): string[] {
  const [narrowest = []] = targetsOf({ ...shape, invocation: { ...shape.invocation, doubtful: false } }, disk);
  return narrowest.flatMap(({ names }) => names?.[0] ?? []);
}

const branches: Finder = (shape, disk) => places('branch', namesOf(shape, disk), repositoryOf(shape.invocation, disk));

const containers: Finder = (shape, disk) => {
  const { args, cwd } = shape.invocation;
  if (!args.includes('compose')) return places('container', namesOf(shape, disk));
  return places('container', shape.operands.length ? shape.operands : [EVERY], cwd);
};

/** With `-v`, the operands of `docker rm` are containers. */
const volumes: Finder = (shape, disk) =>
  places('volume', shape.invocation.args.includes('volume') ? namesOf(shape, disk) : []);

const services: Finder = (shape, disk) => {
  const { invocation } = shape;
  const implied = invocation.program === 'nginx' ? 'nginx' : asServiceCommand(invocation)?.args.at(-1);
  const names = implied ? [implied] : namesOf(shape, disk);
  return places(
    'service',
    names.map((name) => name.replace(/\.service$/, '')),
  );
};

const kubernetes: Finder = ({ invocation, operands }) => {
  const options = optionsOf(invocation);
  const [type = '', ...names] = operands;
  const listed = type.includes('/') ? operands : names.map((name) => `${type}/${name}`);
  const singular = listed.map((name) => name.replace(/s?\//, '/'));
  const scope = new Options(invocation.args, { valued: '--context -n --namespace' });
  const within = [scope.value('--context'), scope.value('-n --namespace')].filter(Boolean).join('/');
  return places('resource', options.has(SELECTS) ? [] : singular, `kubernetes ${within}`.trim());
};

/** The database that an SQL client is pointed at. For SQLite that is the real path of its file. */
export function databaseOf({ program, args, cwd, remote }: Invocation, disk: Disk): string | undefined {
  if (/^(sqlite|duck)/.test(program)) {
    const [file] = sqliteOperands(args);
    return file === undefined || file === ':memory:' || remote || !isKnown(cwd + file)
      ? undefined
      : disk.real(pathIn(cwd, file));
  }
  const isMysql = program.startsWith('m');
  const valued = isMysql
    ? '-D --database -e --execute -u --user -h --host -P --port -S'
    : '-d --dbname -c --command -f --file -U --username -h --host -p --port -v -o';
  const options = new Options(args, { valued, attached: isMysql ? '-p' : '' });
  const named = options.value(isMysql ? '-D --database' : '-d --dbname') ?? options.operands[0];
  return named?.includes('://')
    ? /^[^?]*:\/\/[^/?]*\/([\w-]+)/.exec(named)?.[1]
    : named?.match(/^[\w.-]+$|(?<=dbname=)\w+/)?.[0];
}

const tables: Finder = ({ invocation, operands }, disk) => {
  const { program, stdin } = invocation;
  if (program === 'dropdb' || program === 'mysqladmin') return places('database', operands.slice(-1));
  const databases = databasesDroppedIn(stdin, program);
  const inSchema = /\bdrop schema\b/i.test(stdin) ? [EVERY] : [];
  const names = [...tablesIn(stdin, program).filter((name) => !databases.includes(name)), ...inSchema];
  return [
    ...(databases.length ? places('database', databases) : []),
    ...(names.length ? places('table', names, databaseOf(invocation, disk)) : []),
  ];
};

const addresses: Finder = ({ operands }) =>
  places(
    'resource',
    operands.map((address) => address.replace(/(?<!\/)\/+$/, '')),
  );

/** For a derived shape, within its program and first subcommand: `gcloud sql`. */
const anyResource: Finder = ({ invocation, operands, derived }) => {
  const names = [
    ...operands,
    ...namingValues({ ...invocation, args: invocation.args.filter((word) => !SCOPE_OPTION.test(word)) }),
  ];
  const group = (derived?.subcommands.length ?? 0) > 1 ? derived?.subcommands.slice(0, 1) : [];
  return places(
    'resource',
    derived?.statement ? [] : names,
    [derived?.program ?? invocation.program, ...(group ?? [])].join(' '),
  );
};

const FINDERS: Record<PlaceKind, Finder> = {
  'pushed branches': pushed,
  branches,
  containers,
  volumes,
  images: (shape, disk) => places('image', namesOf(shape, disk)),
  services,
  kubernetes,
  releases: (shape, disk) => places('resource', namesOf(shape, disk), 'helm'),
  addresses,
  tables,
};

/** A name that the command leaves out or picks by a pattern is UNKNOWN. None if the shape is not about named things. */
export function namedTargetsOf(shape: Shape, disk: Disk): NamedPlace[] {
  if (shape.derived) return anyResource(shape, disk);
  const kind = shape.host === undefined ? familyRowOf(shape.tokens)?.places : 'addresses';
  return kind ? FINDERS[kind](shape, disk) : [];
}

/** The named targets that a scar can store: each is known, is one thing, and is no secret. */
export function keepableTargetsOf(shape: Shape, disk: Disk): NamedPlace[] {
  const { program, args } = shape.invocation;
  const shown = redact([program, ...args].map(quoteIfNeeded).join(' '));
  const isSecret = (name: string): boolean =>
    redact(name) !== name || (args.some((word) => word.includes(name)) && !shown.includes(name));
  return namedTargetsOf(shape, disk).filter(
    ({ name }) => isKnown(name) && /^[^\s*?[]{1,200}$/.test(name) && !isSecret(name),
  );
}

/** Whether a shape harms its target. A restart does not, nor does a derived shape that only has a forcing option. */
export function harms({ tokens, derived }: Shape): boolean {
  const onlyRestarts =
    tokens.some((token) => token === 'service-stop' || token === 'container-stop') && !tokens.includes(STAYS_DOWN);
  return !onlyRestarts && derived?.option !== '--force';
}

/** What is deleted or stopped by a command that has no shape. */
export function mildHarmsOf(invocation: Invocation, disk: Disk): NamedPlace[] {
  const { program, args } = invocation;
  if (program !== 'pkill' && program !== 'killall' && !(program === 'git' && args[0] === 'branch')) return [];
  const options = optionsOf(invocation);
  if (program !== 'git')
    return options.has('-0 -H -l') || !options.operands.length ? [] : places('service', options.operands);
  return options.has('-d --delete') && !options.has('-r')
    ? places('branch', options.operands, repositoryOf(invocation, disk))
    : [];
}

/**
 * Whether a target is a guarded place, or overlaps it. If only one of the two says what it lies within, they may be the
 * same.
 */
export function reachesNamed(target: NamedPlace, place: NamedPlace): boolean {
  if (target.kind === 'database' && place.kind === 'table') return target.name === place.within;
  const isApart =
    target.within !== place.within &&
    ((target.within && place.within) || target.name === EVERY || target.kind === 'resource');
  if (target.kind !== place.kind || isApart) return false;
  // A bucket holds its objects, and an address those below it.
  const holds = (outer: string, inner: string): boolean => place.kind === 'resource' && inner.startsWith(`${outer}/`);
  return (
    target.name === place.name ||
    (place.kind === 'service' &&
      (target.name.startsWith(`${place.name}@`) || place.name.startsWith(`${target.name}@`))) ||
    holds(target.name, place.name) ||
    holds(place.name, target.name) ||
    (hasWildcard(target.name) && matchesWildcard(target.name, place.name))
  );
}

export function namedInWords({ kind, name }: NamedPlace): string {
  return kind === 'resource' ? name : `the ${kind} ${name}`;
}
