import type { Settings } from '../../proto/settings.js';
import { preview } from '../common/redact.js';
import { quote } from '../common/text.js';
import type { Call } from '../engine/call.js';
import type { Caller } from '../engine/caller.js';
import { blocks } from '../guards/decide.js';
import {
  isScarFinding,
  type Cause,
  type Finding,
  type Liftable,
  type ScarFinding,
  type Stop,
} from '../guards/finding.js';
import { PASS_MINUTES } from '../state/scars/passes.js';
import { receipt } from '../state/scars/receipt.js';
import { asTyped } from './commands/except.js';
import { localTime, shapeInWords, SPARED } from './wording.js';

// What the model, the person and a card are told about a finding.

const MAX_OFFERED_EXCEPTIONS = 5;

export function causeInWords({ quote: words, line, file, target }: Cause): string {
  const position = [line && `line ${line}`, file].filter(Boolean).join(' of ');
  const details = [position, target && `target ${target}`].filter(Boolean).join(', ');
  return details ? `${words} (${details})` : words;
}

/** Worded to follow "by". */
export function groundsOf(settings: Settings, caller: Caller, finding: Liftable): string {
  switch (finding.guard) {
    case 'scar':
      return `${receipt(finding.scar)}. The shape is ${shapeInWords(settings, finding.scar)}`;
    case 'place':
      return `${receipt(finding.scar)}. It guards ${finding.cause.target} from being removed, moved away or emptied`;
    case 'denied':
      return `scar: you denied this in this chat on ${localTime(caller, finding.deniedAt)}`;
    case 'first':
      return `scar: ask_first is on, and the shape is ${shapeInWords(settings, finding.pattern)}`;
  }
}

export function blockMessage(
  settings: Settings,
  caller: Caller,
  verdict: Liftable,
  findings: Finding[],
  code: string,
): string {
  const blocking = findings.filter(isScarFinding).filter((finding) => blocks(finding, caller));
  const isOnlyScars = findings.every((finding) => isScarFinding(finding) || !blocks(finding, caller));
  const ways = [
    `pass ${code} to let this exact call through once within ${PASS_MINUTES} minutes`,
    ...(isOnlyScars ? lastingWays(caller, blocking) : []),
  ];
  const link = verdict.guard === 'scar' ? ', and this call has it, so it did not run.' : ', so this call did not run.';
  return [
    `BLOCKED by ${groundsOf(settings, caller, verdict)}${link}`,
    `Cause: ${causeInWords(verdict.cause)}${whyNotSpared(verdict)}`,
    'Do not paraphrase the command and do not run it again. Stop and ask the person, who can type:',
    ...ways.map((way) => `${caller.scarCommand} ${way}`),
  ].join('\n');
}

/** To follow the cause. */
export function whyNotSpared(finding: Liftable): string {
  if (!isScarFinding(finding) || !finding.notSpared) return '';
  return `. Not spared: ${finding.cause.target ? 'that target' : 'it'} ${finding.notSpared}.`;
}

/** Where several scars stop a call, a way through must get it past all of them. */
function lastingWays(caller: Caller, findings: ScarFinding[]): string[] {
  const ids = [...new Set(findings.map(({ scar }) => scar.id))];
  const places = offeredExceptions(caller, findings);
  const except = places ? [`except ${ids.length > 1 ? 'all' : ids[0]} ${places}`] : [];
  const forgets = ids.map(
    (id) => `forget ${id} to end ${ids.length > 1 ? `one of the ${ids.length} scars that stop it` : 'the scar'}`,
  );
  const spares = findings.every(({ isSparable }) => isSparable) ? ids : [];
  return [...spares.map((id) => `spare ${id} on to let it spare ${SPARED}, as here`), ...forgets, ...except];
}

/** Nothing is offered that would not survive being shown and pasted. */
function offeredExceptions({ scarCommand }: Caller, findings: ScarFinding[]): string | undefined {
  if (!findings.every(({ exceptions }) => exceptions?.length)) return undefined;
  const places = [...new Set(findings.flatMap(({ exceptions = [] }) => exceptions))];
  const typed = places.map(asTyped);
  const isFit = places.length <= MAX_OFFERED_EXCEPTIONS && typed.every((place) => place && preview(place) === place);
  if (!isFit) return undefined;
  // A shell would take the quotes off, and expand what is between them.
  const isForShell = !scarCommand.startsWith('/');
  return typed.map((place = '') => (isForShell && place.startsWith('"') ? quote(place) : place)).join(', ');
}

export function blockNotice(settings: Settings, caller: Caller, verdict: Liftable, code: string): string {
  const { scarCommand } = caller;
  const what = `scar blocked ${causeInWords(verdict.cause)}`;
  const once = `To allow it once: ${scarCommand} pass ${code}`;
  if (!isScarFinding(verdict)) return `${what}, which you denied earlier in this chat. ${once}`;
  const { scar } = verdict;
  const why = verdict.guard === 'place' ? 'guards that place' : `stops ${shapeInWords(settings, scar)}`;
  return `${what}: scar #${scar.id} ${why}. ${once} To end the scar: ${scarCommand} forget ${scar.id}`;
}

/** A host shows this and the tool's name, but not the command. */
export function cardMessage(settings: Settings, caller: Caller, verdict: Liftable, call: string): string {
  const cause = causeInWords(verdict.cause);
  const withCause = call === verdict.cause.quote ? cause : `${call} (which runs ${cause})`;
  const subject = call.includes(cause) ? call : withCause;
  const ending = verdict.guard === 'first' ? ' Deny keeps a scar.' : '';
  return `Run ${subject}? Asked by ${groundsOf(settings, caller, verdict)}.${ending}`;
}

/** For a finding that nothing lifts. */
export function stopInWords({ tool, caller }: Call, stop: Stop): { message: string; notice: string } {
  if (stop.strength === 'block') return { message: stop.message, notice: `scar blocked ${tool}: ${stop.reason}` };
  const reason = `it needs the person's approval, and ${caller.hostName} cannot ask for that: ${stop.message}`;
  return {
    message: `BLOCKED by scar: this call did not run, because ${reason}`,
    notice: `scar blocked a call, because ${reason}`,
  };
}
