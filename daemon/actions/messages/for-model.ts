import type { Settings } from '../../../proto/settings.js';
import { locations } from '../../common/locations.js';
import { oneLine } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { PROJECT_RULES } from '../../engine/rules-file/read.js';
import { hidesFiles, isOnFiles } from '../../engine/shapes/match.js';
import { blocks } from '../../guards/decide.js';
import { isScarFinding, type Finding, type Liftable, type ScarFinding } from '../../guards/finding.js';
import { PASS_MINUTES } from '../../state/scars/passes.js';
import { receipt } from '../../state/scars/receipt.js';
import { namedAmong, type Scar } from '../../state/scars/scar.js';
import { causeFor } from '../outsiders.js';
import { conditionsInWords, localTime, shapeInWords, SPARED } from '../wording.js';
import { causeInWords, NOT_SPARED, riskOf, uncheckedInWords } from './reasons.js';
import { canNarrow, exceptAll, offeredExceptions } from './ways.js';

// What the model is told.

const MAX_REASONS = 5;
const MAX_KEYS = 100;

/** Who blocks the call and why: the words after `BLOCKED by`. */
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

export function keysInWords(finding: Liftable): string[] {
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

function whyNotSpared(finding: Liftable): string {
  if (!isScarFinding(finding) || !finding.notSpared) return '';
  return `. Not spared: ${finding.cause.target ? 'that target' : 'it'} ${NOT_SPARED[finding.notSpared]}.`;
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
