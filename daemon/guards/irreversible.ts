import { setOf } from '../common/lists.js';
import { EMPTY, isFixed, isKnown } from '../common/unknown.js';
import { hasWildcard } from '../common/wildcard.js';
import { isWithin } from '../disk/paths.js';
import type { FileEffect } from '../engine/effects.js';
import type { Invocation } from '../engine/invocation.js';
import { familyRowOf } from '../engine/shapes/families.js';
import type { LossKind } from '../engine/shapes/family-row.js';
import { databaseOf } from '../engine/shapes/named-targets.js';
import { wordsOf } from '../engine/shapes/match.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { partsOf } from '../engine/shapes/vocabulary.js';
import type { NamedEffect } from '../programs/program.js';
import { namedEffectsOf } from '../programs/table.js';
import { isDisposable } from '../scratch/ownership.js';
import { coversName, exceptionsFor, isExcepted } from './exceptions.js';
import type { FirstFinding, LossForGood } from './finding.js';
import type { GuardInput } from './input.js';
import { isLeftToJournal, keptDatabaseOf } from './journal/databases.js';
import { stopping } from './pass-key.js';
import { isWhollyUnknown, lossesOf } from './places/losses.js';
import { isDecided, type Comparison } from './scars.js';

// The losses that no copy, reflog, restart or rebuild brings back.

const MAX_PARTS = 100;

const FINAL_VERBS = setOf('del delete destroy drop erase nuke obliterate purge rb remove rm teardown terminate wipe');
const EMPTYING_VERBS = setOf('clear flush flushall flushdb reset truncate');
const CLOUDS = setOf(`
  amplify atlas aws az azd bq cdk civo doctl eksctl firebase fly flyctl gcloud gsutil hcloud heroku ibmcloud linode-cli
  neon neonctl netlify oci openstack pscale pulumi railway sam scw serverless sls sst supabase turso vercel vultr-cli wrangler`);
/** Cloud resources that are only settings. They are soon made again, so deleting one is no lasting loss. */
const SETTINGS = setOf(
  'alias auth cache components config configurations context env extension label labels plugins tag tags',
);
const DATA = setOf(`
  backup backups bucket buckets collection collections database databases dataset datasets db keyspace pg schema
  snapshot snapshots table tables topic topics volume volumes`);
const REPOSITORIES = setOf('repo repos repository');
const FORGES = /^(gh|glab|tea|hf|huggingface-cli|mcp_.*)$/;
const DATA_CLIENTS = /^(redis|valkey|keydb)-cli$|^mongo(sh)?$/;
const DISK_TOOLS = setOf(
  'blkdiscard btrfs cryptsetup diskutil hdparm lvremove mdadm nvme pvremove sgdisk vgremove zfs zpool',
);
const WIPING_WORD = /discard|remove|erase|format|partition|random|^delete(?:container|volume)/;
const OWN_MACHINE = /^(|localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1\]?|.*\.(localhost|test))(:\d+)?$/;
/** The names of caches and build output, which a clean-up on another machine may delete. */
const REBUILT =
  /^\/(var\/)?tmp\/.|(^|\/)(node_modules|__pycache__|\.?cache|dist|build|\.next)(\/|$)|\.(pyc|lock|pid|sock|tmp)$/;

function derivedLoss({ derived, invocation }: Shape): LossKind | undefined {
  if (!derived) return undefined;
  const { program } = derived;
  const words = (invocation.toolWords ?? [program, ...wordsOf(derived)]).flatMap(partsOf);
  const has = (set: Set<string>): boolean => words.some((word) => set.has(word));
  const isFinal = has(FINAL_VERBS) || words.some((word) => /^(erase|zero|zap)/.test(word));
  if (DISK_TOOLS.has(program)) return isFinal || words.some((word) => WIPING_WORD.test(word)) ? 'device' : undefined;
  const emptiesCollection = invocation.args.some((word) => /\.(deleteMany|remove)\(\{? ?\}?\)/.test(word));
  if (emptiesCollection || ['drop', 'truncate', 'delete'].includes(derived.statement ?? '')) return 'data';
  if (DATA_CLIENTS.test(program)) return words.some((word) => /^(flush|drop)/.test(word)) ? 'data' : undefined;
  if (has(SETTINGS)) return undefined;
  if (has(DATA) && (isFinal || has(EMPTYING_VERBS))) return 'data';
  const isResource = CLOUDS.has(program) || (FORGES.test(program) && has(REPOSITORIES));
  return isResource && (isFinal || (words.includes('down') && program !== 'supabase')) ? 'resource' : undefined;
}

/** A SQLite database that is in memory, not there yet or the chat's own holds nothing of the person's. */
function isThrowaway({ invocation }: Shape, input: GuardInput): boolean {
  if (!/^(sqlite|duck)/.test(invocation.program) || invocation.remote || !invocation.args.every(isKnown)) return false;
  const file = databaseOf(invocation, input.disk);
  return file === undefined || !input.disk.exists(file) || isDisposable(file, input);
}

function lossKindOf(shape: Shape, input: GuardInput): LossKind | undefined {
  if (shape.host !== undefined) return OWN_MACHINE.test(shape.host) ? undefined : 'resource';
  const family = familyRowOf(shape.tokens);
  if (!family) return derivedLoss(shape);
  const isSafe = family.losesIf?.(shape) === false || (family.loses === 'data' && isThrowaway(shape, input));
  return isSafe ? undefined : family.loses;
}

/** One invocation that cannot be undone. */
export interface IrreversibleLoss extends Pick<FirstFinding, 'exceptions'> {
  invocation: Invocation;
  loss: LossForGood;
}

/** A path without the folder that the call runs in, since that folder's name says nothing about the targets. */
function asWritten({ path, cwd }: NamedEffect & { cwd?: string }): string {
  return cwd && isWithin(path, cwd) ? path.slice(cwd.length + 1) : path;
}

function deletes(effect: NamedEffect): boolean {
  const { kind, path, isMove, onlyIfEmpty } = effect;
  const isTemporary = !isKnown(path) && isFixed(path);
  const isRemoval = kind === 'remove' && !isMove && !onlyIfEmpty && !path.endsWith(EMPTY);
  return isRemoval && !isTemporary && !REBUILT.test(asWritten(effect));
}

/** The exceptions that cover a path on any other machine, narrowest first: `remote:/srv/old`, then `remote:/srv`. */
function remoteNames({ path }: NamedEffect): string[] {
  const parts = path.replace(/\/$/, '').split('/');
  if (parts.includes('..') || parts.length > MAX_PARTS) return [];
  const folders = parts.map((_, at) => parts.slice(0, at + 1).join('/'));
  const known = folders.filter((folder) => !['', '.'].includes(folder) && isKnown(folder) && !hasWildcard(folder));
  return known.reverse().map((folder) => `remote:${folder}`);
}

function remoteLosses({ analysis, active }: GuardInput): IrreversibleLoss[] {
  const isCovered = (name: string): boolean => active.exceptAll.some((exception) => coversName(exception, name));
  return analysis.deep.invocations.flatMap((invocation) => {
    const targets = invocation.remote ? namedEffectsOf(invocation).filter(deletes).map(remoteNames) : [];
    const narrowest = targets.filter((names) => !names.some(isCovered)).map(([name]) => name);
    const exceptions = narrowest.every((name) => name !== undefined) ? narrowest : undefined;
    return narrowest.length ? { invocation, loss: 'remote files', exceptions } : [];
  });
}

function unplacedLosses(input: GuardInput): IrreversibleLoss[] {
  const isUnplaced = (effect: FileEffect): boolean =>
    (effect.real === '/' && !effect.rest.every(isKnown)) ||
    (isWhollyUnknown(effect) && !lossesOf(input, [effect]).length);
  return input.analysis.effects.all
    .filter((effect) => effect.tree && deletes(effect) && isUnplaced(effect))
    .map(({ invocation }) => ({ invocation, loss: 'unknown folder' }));
}

/** Where a call deletes files that scar cannot look at, if it does. */
export function deletionOutOfReach(input: GuardInput): 'remote' | 'unplaced' | undefined {
  if (remoteLosses(input).length) return 'remote';
  return unplacedLosses(input).length ? 'unplaced' : undefined;
}

/** The losses in a local SQLite file. They are asked about only if the journal cannot keep that file. */
export function databaseLosses(input: GuardInput): (IrreversibleLoss & { file: string })[] {
  const { deep } = input.analysis;
  const invocations = [...deep.invocations, ...(input.projectScripts()?.invocations ?? [])];
  if (!invocations.some(({ program }) => program.startsWith('sqlite'))) return [];
  return shapeLosses(input).flatMap((loss) => {
    const file = keptDatabaseOf(loss.invocation, input);
    return file === undefined ? [] : { ...loss, file };
  });
}

function shapeLosses(input: GuardInput): IrreversibleLoss[] {
  const shapes = [...input.analysis.shapes, ...(input.projectScripts()?.shapes ?? [])];
  return shapes.flatMap((shape) => {
    const loss = lossKindOf(shape, input);
    if (!loss || isExcepted(shape, input.active.exceptAll, input)) return [];
    return { invocation: shape.invocation, loss, exceptions: exceptionsFor([shape], input) };
  });
}

/** The losses that are sure without a look at the files. They make one finding, so that one pass names them all. */
export function irreversibleFindings(input: GuardInput, comparison: Comparison): FirstFinding[] {
  const shapes = shapeLosses(input).filter(({ invocation }) => !isLeftToJournal(invocation, input));
  const all = [...shapes, ...remoteLosses(input), ...unplacedLosses(input)];
  const losses = all.filter(({ invocation }) => !isDecided(invocation, comparison));
  const [first, ...others] = losses;
  if (!first) return [];
  const canExcept = losses.every(({ exceptions }) => exceptions);
  return [
    {
      guard: 'first',
      strength: 'ask',
      ...stopping(input, [first.invocation, ...others.map(({ invocation }) => invocation)]),
      loss: first.loss,
      exceptions: canExcept ? losses.flatMap(({ exceptions = [] }) => exceptions) : undefined,
    },
  ];
}
