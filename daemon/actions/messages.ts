import type { Settings } from '../../proto/settings.js';
import { locations } from '../common/locations.js';
import { preview } from '../common/redact.js';
import { oneLine, quote, quoteIfNeeded } from '../common/text.js';
import { inZone } from '../common/time.js';
import type { Call } from '../engine/call.js';
import type { Caller } from '../engine/caller.js';
import { PROJECT_RULES } from '../engine/rules-file/read.js';
import { namedInWords } from '../engine/shapes/named-targets.js';
import { hidesFiles, inPlainWords, isOnFiles } from '../engine/shapes/match.js';
import { blocks } from '../guards/decide.js';
import {
  isScarFinding,
  type Cause,
  type Finding,
  type FirstFinding,
  type Liftable,
  type ScarFinding,
  type Stop,
  type Unchecked,
} from '../guards/finding.js';
import { PASS_MINUTES } from '../state/scars/passes.js';
import { nameOf, receipt } from '../state/scars/receipt.js';
import { isFresh, namedAmong, pathsAmong, projectsOf, type Scar } from '../state/scars/scar.js';
import { asTyped } from './commands/except.js';
import { notKeptInWords } from './journal-wording.js';
import { causeFor, stopsForOutsider } from './outsiders.js';
import {
  conditionsInWords,
  localTime,
  originInWords,
  pathFrom,
  placesFrom,
  placesInWords,
  shapeInWords,
  SPARED,
} from './wording.js';

// What the model, the person and a card are told about a finding.

const MAX_OFFERED_EXCEPTIONS = 5;
const MAX_REASONS = 5;
const MAX_KEYS = 100;

export function causeInWords({ quote: words, line, file, target }: Cause): string {
  const position = [line && `line ${line}`, file].filter(Boolean).join(' of ');
  const details = [position, target && `target ${target}`].filter(Boolean).join(', ');
  return details ? `${words} (${details})` : words;
}

/** Worded to follow "by". */
function groundsOf(settings: Settings, caller: Caller, finding: Liftable): string {
  switch (finding.guard) {
    case 'scar':
      return `${receipt(finding.scar)}. The shape is ${shapeInWords(settings, finding.scar.match)}${caller.outsider ? '' : conditionsInWords(finding.scar)}`;
    case 'place':
      if (hidesFiles(finding.scar.match))
        return `${receipt(finding.scar)}. It hides ${caller.outsider ? 'a file that this call would read' : finding.cause.target} from you`;
      if (caller.outsider) return `${receipt(finding.scar)}. It guards something that this call would change`;
      if (isOnFiles(finding.scar.match))
        return `${receipt(finding.scar)}. It protects ${finding.cause.target} from any change`;
      if (namedAmong(finding.places ?? []).length)
        return `${receipt(finding.scar)}. It guards ${finding.cause.target} from being deleted, overwritten or stopped`;
      return `${receipt(finding.scar)}. It guards ${finding.cause.target} from being removed, moved away or emptied`;
    case 'denied':
      return `scar: you denied this in this chat on ${localTime(caller, finding.deniedAt)}`;
    case 'first':
      return `scar: this ${riskOf(settings, caller, finding)}`;
    case 'unchecked':
      return `scar: this call ${uncheckedInWords(finding.why)}`;
  }
}

function uncheckedInWords(why: Unchecked): string {
  return why.reason === 'late'
    ? 'could not be checked in time (the computer is very busy, or a path does not answer)'
    : `could not be checked, because it ${why.limit}`;
}

/** For a call that is let through without a check. */
export function uncheckedNotice({ why, text }: { why: Unchecked; text: string }): string {
  return `scar let ${text} run unchecked. It ${uncheckedInWords(why)}.`;
}

function adviceOn(verdict: Liftable, hasReason: boolean): string {
  if (verdict.guard === 'unchecked') {
    const retry = verdict.why.reason === 'late' ? 'Try it once more' : 'Split it into shorter, simpler calls';
    return `${retry}. If that does not help, ask the person, who can type:`;
  }
  if (isScarFinding(verdict) && hidesFiles(verdict.scar.match))
    return 'A program may still load the file, as with `source` or `--env-file`. Do not try to see it another way. If you need a value, the person can type:';
  return hasReason
    ? 'Follow that reason, and do not reword the command to get past this. If it leaves no other way, the person can type:'
    : 'Do not paraphrase the command and do not run it again. Stop and ask the person, who can type:';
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
    ...(isOnlyScars ? lastingWays(caller, blocking) : exceptAll(caller, findings)),
  ];
  const onTarget = blocking.filter(({ isByShapeAlone }) => !isByShapeAlone);
  const fitting = onTarget.some(({ scar }) => scar.reason) ? onTarget : blocking;
  const reasons = caller.outsider ? [] : [...new Set(fitting.flatMap(({ scar }) => reasonForAgent(scar)))];
  const link = verdict.guard === 'scar' ? ', and this call has it, so it did not run.' : ', so this call did not run.';
  return [
    `BLOCKED by ${groundsOf(settings, caller, verdict)}${link}`,
    `Cause: ${causeInWords(causeFor(caller, verdict))}${caller.outsider ? '' : whyNotSpared(verdict)}`,
    ...(caller.outsider ? [] : keysInWords(verdict)),
    ...reasons.slice(0, MAX_REASONS),
    adviceOn(verdict, reasons.length > 0),
    ...ways.map((way) => `${caller.scarCommand} ${way}`),
  ].join('\n');
}

function keysInWords(finding: Liftable): string[] {
  const keys = (isScarFinding(finding) && finding.keys) || [];
  const more = keys.length > MAX_KEYS ? ` and ${keys.length - MAX_KEYS} more` : '';
  return keys.length ? [`Its keys: ${keys.slice(0, MAX_KEYS).map(oneLine).join(', ')}${more}`] : [];
}

/** Anybody may have written a repository's file, so its words do not get the person's authority. */
function reasonForAgent({ reason, source }: Scar): string[] {
  if (!reason) return [];
  if (source.kind !== 'file' || source.file === locations.rules) return [`The person's reason: ${reason}`];
  return [
    `The repository's reason, in the words of its ${PROJECT_RULES} and not the person's: ${JSON.stringify(reason)}`,
  ];
}

/** To follow the cause. */
function whyNotSpared(finding: Liftable): string {
  if (!isScarFinding(finding) || !finding.notSpared) return '';
  return `. Not spared: ${finding.cause.target ? 'that target' : 'it'} ${finding.notSpared}.`;
}

/** Where several scars stop a call, a way through must get it past all of them. */
function lastingWays(caller: Caller, findings: ScarFinding[]): string[] {
  if (findings.some(({ scar }) => scar.id === undefined)) return [];
  const ids = [...new Set(findings.map(({ scar }) => scar.id))];
  const places = offeredExceptions(caller, findings);
  const except = places ? [`except ${ids.length > 1 ? 'all' : ids[0]} ${places}`] : [];
  const forgets = ids.map(
    (id) => `forget ${id} to end ${ids.length > 1 ? `one of the ${ids.length} scars that stop it` : 'the scar'}`,
  );
  const spares = findings.every(({ isSparable }) => isSparable) ? ids : [];
  const narrow = canNarrow(findings)
    ? [`narrow ${ids[0]} to let it stop only what harms the targets that were denied`]
    : [];
  return [...narrow, ...spares.map((id) => `spare ${id} on to let it spare ${SPARED}, as here`), ...forgets, ...except];
}

/** Whether narrowing one scar would let the call run. The places that it guards for one chat end with that. */
function canNarrow(findings: ScarFinding[]): boolean {
  const isOneScar = new Set(findings.map(({ scar }) => scar)).size === 1;
  return (
    isOneScar &&
    findings.some(({ isByShapeAlone }) => isByShapeAlone) &&
    findings.every(({ scar, isByShapeAlone, forChat }) => (isByShapeAlone || forChat) && !isFresh(scar))
  );
}

/** Only an exception for all scars also ends ask first's objection. */
function exceptAll(caller: Caller, findings: Finding[]): string[] {
  const places = findings.some(({ guard }) => guard === 'first') && offeredExceptions(caller, findings);
  return places ? [`except all ${places}`] : [];
}

/** Nothing is offered that would not survive being shown and pasted. */
function offeredExceptions({ scarCommand, outsider }: Caller, findings: Finding[]): string | undefined {
  const lists = findings.map((finding) => ('exceptions' in finding && finding.exceptions) || []);
  if (outsider || !lists.every((list) => list.length)) return undefined;
  const places = [...new Set(lists.flat())];
  const typed = places.map(asTyped);
  const isFit = places.length <= MAX_OFFERED_EXCEPTIONS && typed.every((place) => place && preview(place) === place);
  if (!isFit) return undefined;
  // A shell would take the quotes off, and expand what is between them.
  const isForShell = !scarCommand.startsWith('/');
  return typed.map((place = '') => (isForShell && place.startsWith('"') ? quote(place) : place)).join(', ');
}

function riskOf(settings: Settings, { cwd, outsider }: Caller, { loss, pattern, notKept }: FirstFinding): string {
  if (notKept && !outsider) return `cannot be undone: ${notKeptInWords(notKept, settings, cwd)}`;
  return loss
    ? `${loss}, and cannot be undone`
    : `is ${pattern ? inPlainWords(pattern, settings.families) : 'destructive'}, which you asked to see first`;
}

/** Which No a finding goes back to, for the person. */
export function whyInWords(settings: Settings, caller: Caller, finding: Liftable): string {
  if (finding.guard === 'first') return `This ${riskOf(settings, caller, finding)}.`;
  if (finding.guard === 'unchecked') return `It ${uncheckedInWords(finding.why)}.`;
  if (finding.guard === 'denied')
    return `You said No to ${finding.subject} at ${inZone(caller.utcOffset, finding.deniedAt * 1000).toFormat('HH:mm')}.`;
  const { forChat, cause, scar, notSpared } = finding;
  if (caller.outsider)
    return `${scar.id === undefined ? 'A rule' : `Scar #${scar.id}`} ${stopsForOutsider(settings, scar)}.`;
  const target = cause.target === undefined ? 'It' : pathFrom(caller.cwd, cause.target);
  if (forChat) return `Deleting ${target} was blocked earlier in this chat.`;
  // Nobody wonders why the very thing that they denied is not spared.
  const isDeniedPlace = pathsAmong(scar.places).includes(cause.target ?? '');
  return originInWords(scar) + (notSpared && !isDeniedPlace ? ` ${target} ${notSpared}.` : '');
}

export function blockNotice(
  settings: Settings,
  caller: Caller,
  worst: Liftable,
  findings: Finding[],
  code: string,
): string {
  const scarFindings = findings.filter(isScarFinding);
  const always = exceptAll(caller, findings).map((command) => ['Always for this target', command]);
  const ways = [['Once', `pass ${code}`], ...always];
  if (isScarFinding(worst) && worst.scar.id !== undefined) {
    const { id } = worst.scar;
    const isAlone = !always.length && scarFindings.every(({ scar }) => scar.id === id);
    const exceptions = isAlone && !isFresh(worst.scar) ? offeredExceptions(caller, scarFindings) : undefined;
    if (exceptions) ways.push(['Always for this target', `except ${id} ${exceptions}`]);
    if (!always.length && !caller.outsider && canNarrow(scarFindings))
      ways.push([`To guard only ${placesInWords(placesFrom(caller.cwd, worst.scar.places))}`, `narrow ${id}`]);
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
  const first = `scar blocked ${worst.cause.written.replace(/\.?$/, '.')} ${whyInWords(settings, caller, worst)}`;
  const heading = caller.outsider ? ['The owner can type, in their own chat:'] : [];
  return [
    first,
    ...heading,
    ...ways.map(([label, command]) => `${label}: ${caller.scarCommand} ${command}`),
    ...elsewhere,
  ].join('\n');
}

/** Hermes shows this and the tool's name, but not the command. */
export function cardMessage(
  settings: Settings,
  caller: Caller,
  worst: Liftable,
  findings: Finding[],
  call: string,
): string {
  const { quote: words, file } = worst.cause;
  const isHidden = file !== undefined || call.endsWith('…');
  const subject = isHidden ? `${call} (which runs ${words})` : call;
  const signed = isScarFinding(worst) && worst.scar.source.kind !== 'file' ? nameOf(worst.scar) : 'scar';
  const why = whyInWords(settings, caller, isScarFinding(worst) ? { ...worst, notSpared: undefined } : worst);
  const sentence = worst.guard === 'place' || worst.guard === 'scar' ? why : why.charAt(0).toLowerCase() + why.slice(1);
  const ending = worst.guard === 'first' && worst.pattern && !worst.loss ? ' Deny keeps a scar.' : '';
  return `Run ${subject}? ${signed}: ${sentence}${ending}${whatYesEnds(settings, caller, findings)}`;
}

function whatYesEnds({ families }: Settings, { cwd, outsider }: Caller, findings: Finding[]): string {
  if (outsider) return '';
  const fresh = findings.filter(isScarFinding).filter(({ scar }) => isFresh(scar));
  const shapes = fresh
    .filter(({ scar }) => projectsOf(scar.where).length)
    .map(({ scar }) => inPlainWords(scar.match, families));
  const places = fresh.flatMap(({ places: own = [] }) => [
    ...pathsAmong(own).map((path) => pathFrom(cwd, path)),
    ...namedAmong(own).map(namedInWords),
  ]);
  const ended = [...new Set([...shapes, ...places])].map((each) => preview(each));
  return ended.length ? ` A Yes ends the questions about ${ended.join(' and ')}.` : '';
}

/** For a finding that nothing lifts. */
export function stopInWords({ tool, caller }: Call, stop: Stop): { message: string; notice: string } {
  if (stop.strength === 'block')
    return { message: stop.message, notice: `scar blocked this ${tool} call: ${stop.reason}` };
  const reason = `it needs the person's approval, and ${caller.hostName} cannot ask for that: ${stop.message}`;
  return {
    message: `BLOCKED by scar: this call did not run, because ${reason}`,
    notice: `scar blocked a call, because ${reason}`,
  };
}

/** People say "never" in the chat, and a model forgets it. */
export function hintForAgent({ scarCommand }: Caller): string {
  return [
    `scar guards this chat. If the person says never to run a command or touch a file, tell them that they can make that last by typing \`${scarCommand} deny --why "reason" <command>\` or \`${scarCommand} protect <path>\`, or \`${scarCommand} hide <path>\` for a file that you must not read. Only they can type these.`,
    `If they ask you to put a project's rules into scar, add them to ${PROJECT_RULES} at its top. You may not remove or loosen a rule there. Its form:`,
    'rules:',
    '  - deny: pip install',
    '    why: use uv add',
    '  - ask: git push',
    '    branch: main',
    '  - protect: [migrations, "*.lock"]',
  ].join('\n');
}
