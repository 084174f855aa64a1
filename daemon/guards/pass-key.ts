import { digestOf } from '../common/digest.js';
import { setOf } from '../common/lists.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import type { Disk } from '../disk/disk.js';
import { pathIn } from '../disk/paths.js';
import { callText, editsFile } from '../engine/call.js';
import { foldersOf, type Invocation } from '../engine/invocation.js';
import { isMcpName } from '../programs/mcp.js';
import { namedEffectsOf, onlyReads, optionsOf } from '../programs/table.js';
import { causeFrom, shown, type Liftable } from './finding.js';
import type { GuardInput } from './input.js';

// A pass covers a call whose stopped invocations are the same: program, options, resolved targets, folder and machine.

/** After one of these words, the same program may mean another cluster, account or branch. */
const SWITCHES = setOf('activate checkout config context login select set switch use use-context workspace');
const ASSIGNMENT = /(?<![\w-])[A-Z_][A-Z\d_]{0,80}=\S{0,500}/g;

/** The cause of a finding, and the keys of all that it stops. */
export function stopping(
  input: GuardInput,
  invocations: [Invocation, ...Invocation[]],
  target?: string,
): Pick<Liftable, 'cause' | 'stops'> {
  const [first] = invocations;
  const { actions } = input.call;
  const isEdit = actions.length > 0 && actions.every(editsFile);
  const edited = isEdit ? shown(pathIn(first.cwd, first.args.at(-1) ?? '')) : undefined;
  const cause = { ...causeFrom(first, callText(actions), target), edited };
  return { cause, stops: [...new Set(invocations)].map((invocation) => keyOfInvocation(invocation, input.disk)) };
}

function keyOfInvocation(invocation: Invocation, disk: Disk): string {
  const { program, args, stdin, code, remote, doubtful } = invocation;
  const paths = new Set(remote ? [] : namedEffectsOf(invocation).map(({ path }) => path));
  const resolved = (word: string): string => {
    const path = pathIn(invocation.cwd, word);
    // A trailing slash goes through a link.
    return paths.has(word) && isKnown(path) ? disk.real(path, word.endsWith('/')) : word;
  };
  const options = program === 'rm' ? optionsOf(invocation) : undefined;
  const words = options
    ? [options.flags.map(({ name }) => name).sort(), options.operands.map(resolved).sort()]
    : args.map(resolved);
  const isSure = !doubtful && [...args, ...foldersOf(invocation)].every(isKnown);
  return (
    (isSure ? '' : UNKNOWN) + digestOf(JSON.stringify([program, words, stdin, code, remote, foldersOf(invocation)]))
  );
}

export function passKeyOf(findings: Liftable[], { call, analysis, disk }: GuardInput): string {
  const keys = new Set(findings.flatMap(({ stops }) => stops));
  const text = callText(call.actions);
  const { invocations } = analysis;
  const stopped = invocations.filter((invocation) => keys.has(keyOfInvocation(invocation, disk)));
  const earlier = invocations.slice(0, Math.max(0, invocations.indexOf(stopped.at(-1) as Invocation)));
  const programs = new Set(stopped.map(({ program }) => program));
  const carriers = new Set(
    stopped.flatMap(({ trail, remote }) =>
      trail.filter(({ name }) => remote || isMcpName(name)).map(({ name }) => name.split(' ')[0]),
    ),
  );
  // An earlier invocation can change what the stopped ones do, so it is part of the key too.
  const bearsOnThem = (invocation: Invocation): boolean =>
    carriers.has(invocation.program) ||
    (programs.has(invocation.program) &&
      !onlyReads(invocation) &&
      invocation.args.some((word) => SWITCHES.has(word))) ||
    namedEffectsOf(invocation).some(({ from }) => from && from.by !== 'copy');
  const context = earlier.filter(bearsOnThem).map((invocation) => keyOfInvocation(invocation, disk));
  const isKnownWhole = [...keys].every(isKnown);
  const rest = isKnownWhole ? text.match(ASSIGNMENT) : [call.tool, call.actions, call.cwd];
  return digestOf(JSON.stringify([[...keys].sort(), context, rest, call.fields]));
}
