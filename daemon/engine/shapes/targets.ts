import { distinctBy } from '../../common/lists.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { Repository } from '../../programs/git/repository.js';
import { Options } from '../../programs/options.js';
import { namedEffectsOf } from '../../programs/table.js';
import { inFolder } from '../effects.js';
import { foldersOf, type Invocation } from '../invocation.js';
import { familyRowOf } from './families.js';
import type { TargetKind } from './family-row.js';
import { isOption } from './operands.js';
import type { Shape } from './shapes.js';
import { tablesIn } from './sql.js';

/** One thing that a shape acts on. No exception can cover a target that has neither a name nor a path. */
export interface Target {
  /** What a person may call it: `nginx.service` or `nginx`. */
  names?: string[];
  /** Where it is on this machine. It may hold globs. */
  path?: string;
  /** The path's last symlink is acted on, and not what it points to. */
  isLink?: boolean;
}

/**
 * Gives alternative lists that each name all of a shape's targets, narrowest first: a push's branches, then its
 * repository.
 */
type Finder = (shape: Shape, disk: Disk) => Target[][];

const SELECTS = /^(?:-a|-A|-l|--all(?:-[a-z-]+)?|--(?:field-)?selector|--filter|--label|--prefix|--pattern|--regexp?)$/;
const NAMING_OPTION = /^--(?:[a-z-]*-)?(?:names?|ids?|identifier|arns?|url|app|bucket|topic|queue|table|index|key)$/;

const named = (name: string): Target => ({ names: [name] });

function optionNames({ args }: Invocation): string[] {
  return args.filter(isOption).map((word) => word.split('=', 1)[0] ?? '');
}

function onDisk(path: string, { cwd, remote }: Invocation): Target {
  return remote ? {} : { path: path.startsWith('/') ? path : `${cwd}/${path}` };
}

/** `s3://logs/2024/a` is also covered by `s3://logs/2024`, `s3://logs` and `logs`. */
function address(text: string): Target {
  const [, scheme = '', rest = ''] = /^([a-z\d]{1,10}:\/\/)?(.*)$/s.exec(text) ?? [];
  const segments = rest.split('/');
  if (segments.includes('..') || segments.length > 100) return {};
  const prefixes = segments.map((_, index) => segments.slice(0, index + 1).join('/')).filter(Boolean);
  return { names: prefixes.reverse().flatMap((prefix) => [`${scheme}${prefix}`, prefix]) };
}

const files: Finder = ({ invocation }) => {
  const effects = invocation.remote ? [] : namedEffectsOf(invocation).map((effect) => inFolder(effect, invocation.cwd));
  return [effects.map(({ path, kind }) => ({ path, isLink: kind === 'remove' }))];
};

/** A word that is no path and no file, such as a label, is no device. */
const devices: Finder = ({ invocation, operands }, disk) => {
  const targets = operands.map((word) => ({ word, target: onDisk(word, invocation) }));
  const isDevice = (word: string, path = ''): boolean => /[/*?[]/.test(word) || disk.exists(path);
  return [targets.filter(({ word, target }) => isDevice(word, target.path)).map(({ target }) => target)];
};

/** A git command acts on the whole repository, wherever in it it runs. */
function repository({ invocation }: Shape, disk: Disk): Target[] {
  if (invocation.program !== 'git' || invocation.remote || !disk.isFolder(invocation.cwd)) return [];
  return [{ path: Repository.around(invocation.cwd, disk)?.top ?? disk.real(invocation.cwd) }];
}

function inRepository(find: (shape: Shape) => Target[]): Finder {
  return (shape, disk) => [find(shape), repository(shape, disk)];
}

function branch(ref: string): Target {
  return ['', 'HEAD', '@'].includes(ref) ? {} : named(ref.replace(/^refs\/heads\//, ''));
}

/** The first operand is the remote. Of `a:b`, it is `b` that is overwritten. */
function pushed({ invocation, operands }: Shape): Target[] {
  const selects =
    invocation.program === 'git' && new Options(invocation.args).has('--all --branches --mirror --tags --prune');
  return selects ? [] : operands.slice(1).map((ref) => branch(ref.slice(ref.lastIndexOf(':') + 1).replace(/^\+/, '')));
}

function overwritten({ invocation: { args }, operands }: Shape): Target[] {
  const options = new Options(args, { valued: args[0] === 'branch' ? '' : '-B -C --force-create', bare: '--force' });
  if (args[0] !== 'branch') return options.values('-B -C --force-create').map(branch);
  return (options.has('-M -C -m -c --move --copy') ? operands.slice(-1) : operands.slice(0, 1)).map(branch);
}

function paths({ invocation, operands }: Shape): Target[] {
  const isWhole = optionNames(invocation).some((name) => name === '--pathspec-from-file' || name === '-a');
  return isWhole ? [] : operands.map((path) => (path.startsWith(':') ? {} : onDisk(path, invocation)));
}

/** Without `--`, `git checkout -f dist` may name a branch. */
function discarded(shape: Shape): Target[] {
  return shape.tokens.includes('all') ? [] : paths(shape);
}

/** The operands, unless an option selects further targets. */
function operandsAs(target: (word: string) => Target): (shape: Shape) => Target[] {
  return ({ invocation, operands }) =>
    optionNames(invocation).some((name) => SELECTS.test(name)) ? [] : operands.map(target);
}

function names(target = named): Finder {
  return (shape) => [operandsAs(target)(shape)];
}

/** The folder whose files say what the command acts on, unless an argument points elsewhere. */
function project({ invocation }: Shape): Target[] {
  const { args } = invocation;
  const chdir = args.find((word) => word.startsWith('-chdir='))?.slice('-chdir='.length);
  const pointsAway = (word: string): boolean =>
    /^(?:--linked|--project-name|-p|-H|--host|--context)(?:=|$)|:\/\/|\.\.|(?:^|=)\//.test(word);
  const others = args.filter((word) => !word.startsWith('-chdir='));
  return others.some(pointsAway) ? [] : [onDisk(chdir ?? '.', invocation)];
}

const containers: Finder = (shape) => [
  operandsAs(named)(shape),
  shape.invocation.args.includes('compose') ? project(shape) : [],
];

/** `pod a b`, or `pod/a svc/b`. */
const resources: Finder = (shape) => {
  const { operands, invocation } = shape;
  const isFromFile = optionNames(invocation).some((name) => /^(?:-[fkl]|--filename|--kustomize|--raw)/.test(name));
  const listed = operands[0]?.includes('/') ? operands : operands.slice(1);
  const resource = (word: string): Target => ({ names: [word, word.slice(word.indexOf('/') + 1)] });
  return [isFromFile ? [] : operandsAs(resource)({ ...shape, operands: listed })];
};

/** `kill` takes numbers, which name another process tomorrow, and `pkill` takes patterns. */
const processes: Finder = (shape) => {
  const process = (word: string): Target => (/^[\w.-]+$/.test(word) ? named(word) : {});
  return shape.invocation.program === 'kill' ? [] : [shape.operands.map(process)];
};

const tables: Finder = ({ invocation: { program, stdin }, operands }) => {
  if (program === 'dropdb' || program === 'mysqladmin') return [operands.filter((word) => word !== 'drop').map(named)];
  return [tablesIn(stdin, program).map(named)];
};

/** Every operand but the first, since an unknown option's value could pass for the destination. */
const destinations: Finder = ({ invocation, operands }) => [
  operands
    .slice(1)
    .map((word) => (/^[^/]+:/.test(word) || invocation.program === 'mc' ? address(word) : onDisk(word, invocation))),
];

/** The values of options such as `--name` and `--instance-ids`. */
export function namingValues({ args }: Invocation): string[] {
  return args.flatMap((word, at) => {
    const [name = ''] = word.split('=', 1);
    if (!NAMING_OPTION.test(name)) return [];
    return name === word ? (args[at + 1] ?? '') : word.slice(name.length + 1);
  });
}

/** For a derived shape or a family of the person's own: each word may be a name, or a path if it is written as one. */
const anyWords: Finder = (shape) => {
  const { invocation } = shape;
  const target = (word: string): Target => ({
    names: [word],
    ...(/^\.{0,2}\//.test(word) ? onDisk(word, invocation) : {}),
  });
  return [operandsAs(target)({ ...shape, operands: [...shape.operands, ...namingValues(invocation)] })];
};

const FINDERS: Record<TargetKind, Finder> = {
  files,
  devices,
  'pushed branches': inRepository(pushed),
  branches: inRepository(({ operands }) => operands.map(branch)),
  'overwritten branches': inRepository(overwritten),
  'git paths': inRepository(paths),
  'discarded paths': inRepository(discarded),
  repository: inRepository(() => []),
  processes,
  services: names((unit) => ({ names: [unit, unit.replace(/\.service$/, ''), `${unit}.service`] })),
  profiles: ({ invocation }) => [
    new Options(invocation.args, { valued: '-p --profile' }).values('-p --profile').map(named),
  ],
  containers,
  images: names((image) => ({ names: [image, image.replace(/:[\w.-]{1,128}$/, '')] })),
  kubernetes: resources,
  names: names(),
  project: (shape) => [project(shape)],
  objects: names(address),
  addresses: ({ operands }) => [operands.map(address)],
  destinations,
  tables,
};

/** Alternative lists that each name all of a shape's targets. None if a target is implicit, selected or not known. */
export function targetsOf(shape: Shape, disk: Disk): Target[][] {
  const { tokens, invocation } = shape;
  if (invocation.doubtful) return [];
  const kind = shape.host === undefined ? familyRowOf(tokens)?.targets : 'addresses';
  const finder =
    (kind && FINDERS[kind]) ??
    (invocation.program === 'git' ? inRepository((each) => anyWords(each, disk).flat()) : anyWords);
  // An unknown header or body does not change where a request goes, nor an unknown connection which tables a statement
  // names. Any other unknown word may be a target.
  const namesTables = finder === tables && invocation.stdin !== '' && isKnown(invocation.stdin);
  if (shape.host === undefined && !namesTables && !invocation.args.every(isKnown)) return [];
  const [named = [], ...elsewhere] = foldersOf(invocation).map((cwd) =>
    finder({ ...shape, invocation: { ...invocation, cwd } }, disk),
  );
  return named.flatMap((targets, at) => {
    const lists = [targets, ...elsewhere.map((other) => other[at] ?? [])];
    return lists.every((list) => list.length) ? [distinctBy(lists.flat(), (target) => JSON.stringify(target))] : [];
  });
}
