import type { Settings } from '../../../proto/settings.js';
import { cut, quoteIfNeeded } from '../../common/text.js';
import { inZone } from '../../common/time.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { blocks } from '../../guards/decide.js';
import {
  isScarFinding,
  shown,
  type Finding,
  type Liftable,
  type ScarFinding,
  type Stop,
  type Unchecked,
} from '../../guards/finding.js';
import { nameOf, placeInFile } from '../../state/scars/receipt.js';
import { isFresh, pathsAmong, type Scar } from '../../state/scars/scar.js';
import { stopsForOutsider } from '../outsiders.js';
import { originInWords, pathFor, pathFromHome, placesFor, placesInWords, seenFrom } from '../wording.js';
import { deniedInWords, NOT_SPARED, riskOf, uncheckedInWords, writtenOf } from './reasons.js';
import { stopInWords } from './stops.js';
import { canNarrow, exceptAll, offeredExceptions, type Spelling } from './ways.js';

// What the person is shown when a call is blocked.

const CALL_LENGTH = 80;
const REASON_LENGTH = 160;

/** `scar #3`, or `.scar.yaml:4`. */
export function shortNameOf(scar: Scar): string {
  return scar.source.kind === 'file' ? placeInFile(scar.source) : nameOf(scar);
}

/** Which No or rule a finding goes back to, in a sentence. */
export function whyInWords(settings: Settings, caller: Caller, finding: Liftable): string {
  if (finding.guard === 'first') return `This ${riskOf(settings, caller, finding)}.`;
  if (finding.guard === 'unchecked') return `It ${uncheckedInWords(finding.why)}.`;
  if (finding.guard === 'denied')
    return `You said No to ${deniedInWords(finding.subject)} at ${inZone(caller.utcOffset, finding.deniedAt * 1000).toFormat('HH:mm')}.`;
  const { forChat, scar } = finding;
  if (caller.outsider)
    return `${scar.id === undefined ? 'A rule' : `Scar #${scar.id}`} ${stopsForOutsider(settings, scar)}.`;
  if (forChat) return `Deleting ${targetOf(caller, finding)} was blocked earlier in this chat.`;
  return originInWords(seenFrom(caller, scar)).replace(/"$/, '".');
}

function targetOf(caller: Caller, { cause: { target } }: ScarFinding): string {
  return target === undefined ? 'It' : pathFor(caller, target);
}

/** Why a scar that spares scratch did not spare this, as a sentence. None for the very thing that the person denied. */
export function whyNotSpared(caller: Caller, finding: Liftable): string[] {
  if (!isScarFinding(finding) || !finding.notSpared || finding.forChat || caller.outsider) return [];
  const { scar, cause, notSpared } = finding;
  const isDeniedPlace = pathsAmong(scar.places).includes(cause.target ?? '');
  return isDeniedPlace ? [] : [`${targetOf(caller, finding)} ${NOT_SPARED[notSpared]}.`];
}

/** A reason says what to do instead, so such a block offers little else. `opening` is for one that names its scar first. */
export function blockNotice(
  settings: Settings,
  caller: Caller,
  worst: Liftable,
  findings: Finding[],
  code: string,
  opening?: string,
): string {
  const { scarCommand } = caller;
  const blocked = `${opening ?? 'scar blocked'} ${writtenOf(caller, worst.cause)}`;
  const why = whyInWords(settings, caller, worst);
  if (!isScarFinding(worst) || !worst.scar.reason || caller.outsider) {
    const first = [withStop(blocked), why, ...whyNotSpared(caller, worst)].join(' ');
    return [first, ...waysThrough(caller, worst, findings, code, (path) => pathFromHome(caller, path))].join('\n');
  }

  const once = `Once: ${scarCommand} pass ${code}`;
  const source = opening ? '' : ` (${shortNameOf(worst.scar)})`;
  if (!isFromAnotherCall(worst)) return `${blocked}: "${cut(worst.scar.reason, REASON_LENGTH)}"${source}. ${once}`;
  const narrow = narrowing(caller, worst.scar, findings).map(
    ([label, command]) => `${label}: ${scarCommand} ${command}`,
  );
  return [`${withStop(blocked)} ${why} ${once}`, ...narrow].join('\n');
}

/**
 * Whether a scar was made for other targets than this call's. Its reason would then mislead, unless those are named
 * too.
 */
export function isFromAnotherCall({ scar, isByShapeAlone, forChat }: ScarFinding): boolean {
  return scar.source.kind === 'card' || Boolean(isByShapeAlone || forChat);
}

function narrowing(caller: Caller, { id, places }: Scar, findings: Finding[]): string[][] {
  const isOffered = id !== undefined && !caller.outsider && canNarrow(findings.filter(isScarFinding));
  return isOffered ? [[`To guard only ${placesInWords(placesFor(caller, places))}`, `narrow ${id}`]] : [];
}

export const withStop = (text: string): string => text.replace(/\.?$/, '.');

/** One line for each command that would let the call run. */
export function waysThrough(
  caller: Caller,
  worst: Liftable,
  findings: Finding[],
  code: string,
  spelled?: Spelling,
): string[] {
  const scarFindings = findings.filter(isScarFinding);
  const always = exceptAll(caller, findings, spelled).map((command) => ['Always for this target', command]);
  const ways = [['Once', `pass ${code}`], ...always];
  if (isScarFinding(worst) && worst.scar.id !== undefined) {
    const { id } = worst.scar;
    const isAlone = !always.length && scarFindings.every(({ scar }) => scar.id === id);
    const exceptions = isAlone && !isFresh(worst.scar) ? offeredExceptions(caller, scarFindings, spelled) : undefined;
    if (exceptions) ways.push(['Always for this target', `except ${id} ${exceptions}`]);
    if (!always.length) ways.push(...narrowing(caller, worst.scar, findings));
    const ids = [...new Set(scarFindings.filter((each) => blocks(each, caller)).flatMap(({ scar }) => scar.id ?? []))];
    if (ids.length > 1) ways.push([`To end the ${ids.length} scars that stop it`, `forget ${ids.join(' ')}`]);
    else if (caller.seesCards && worst.scar.action === 'block') ways.push(['Ask me instead', `soften ${id}`]);
    else ways.push([`To end scar #${id}`, `forget ${id}`]);
  }
  const source = isScarFinding(worst) && !caller.outsider ? worst.scar.source : undefined;
  const elsewhere =
    source?.kind === 'profile'
      ? [`To end it, in a terminal: scar forget --home ${quoteIfNeeded(source.home)} ${source.id}`]
      : [];
  const heading = caller.outsider ? ['The owner can type, in their own chat:'] : [];
  return [...heading, ...ways.map(([label, command]) => `${label}: ${caller.scarCommand} ${command}`), ...elsewhere];
}

/** For a block that no pass lifts. `preview` is the call as the history quotes it. */
export function stopNotice(call: Call, stop: Stop, preview: string): string {
  const { reason, message, forPerson = reason } = stopInWords(call, stop);
  if (stop.strength === 'ask') return `scar blocked a call, because ${call.caller.hostName} cannot ask you: ${message}`;
  return `scar blocked ${callInWords(call, preview)}: ${forPerson}`;
}

function callInWords({ tool, actions: [action], caller }: Call, preview: string): string {
  if (action?.kind === 'memory') return 'a memory edit';
  if (action?.kind === 'patch') return 'a patch';
  if (action?.kind !== 'read' && action?.kind !== 'write' && action?.kind !== 'edit')
    return cut(preview, CALL_LENGTH) || `this ${tool} call`;
  return `${action.kind === 'read' ? 'a read of' : 'a change to'} ${shown(pathFor(caller, action.path), CALL_LENGTH)}`;
}

/** For a call that is let through without a check. */
export function uncheckedNotice({ why, text }: { why: Unchecked; text: string }): string {
  return `scar let ${text} run unchecked. It ${uncheckedInWords(why)}.`;
}
