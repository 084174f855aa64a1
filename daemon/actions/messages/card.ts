import type { Settings } from '../../../proto/settings.js';
import { preview } from '../../common/redact.js';
import type { Caller } from '../../engine/caller.js';
import { inPlainWords } from '../../engine/shapes/match.js';
import { namedInWords } from '../../engine/shapes/named-targets.js';
import { isScarFinding, type Finding, type Liftable } from '../../guards/finding.js';
import { nameOf } from '../../state/scars/receipt.js';
import { isFresh, namedAmong, pathsAmong, projectsOf } from '../../state/scars/scar.js';
import { pathFor } from '../wording.js';
import { messagesAt } from './reach.js';
import { noInWords, quoteOf, writtenOf } from './reasons.js';

/** The question on a card. It repeats the call, since Hermes shows only the tool's name beside it. */
export function cardMessage(
  settings: Settings,
  caller: Caller,
  worst: Liftable,
  findings: Finding[],
  call: string,
): string {
  const { cause } = worst;
  const isHidden = cause.file !== undefined || call.endsWith('…');
  const subject = isHidden ? `${call} (which runs ${quoteOf(cause)})` : call;
  const question = cause.edited || cause.isRead ? `Allow ${writtenOf(caller, cause)}` : `Run ${subject}`;
  const signed = isScarFinding(worst) && worst.scar.source.kind !== 'file' ? nameOf(worst.scar) : 'scar';
  const why = messagesAt(settings).whyInWords(settings, caller, worst);
  const sentence = worst.guard === 'place' || worst.guard === 'scar' ? why : why.charAt(0).toLowerCase() + why.slice(1);
  const ending =
    worst.guard === 'first' && worst.pattern && !worst.loss ? ` ${noInWords(settings, caller)} keeps a scar.` : '';
  return `${question}? ${signed}: ${sentence}${ending}${whatYesEnds(settings, caller, findings)}`;
}

function whatYesEnds({ families }: Settings, caller: Caller, findings: Finding[]): string {
  if (caller.outsider) return '';
  const fresh = findings.filter(isScarFinding).filter(({ scar }) => isFresh(scar));
  const shapes = fresh
    .filter(({ scar }) => projectsOf(scar.where).length)
    .map(({ scar }) => inPlainWords(scar.match, families));
  const places = fresh.flatMap(({ places: own = [] }) => [
    ...pathsAmong(own).map((path) => pathFor(caller, path)),
    ...namedAmong(own).map(namedInWords),
  ]);
  const ended = [...new Set([...shapes, ...places])].map((each) => preview(each));
  return ended.length ? ` A Yes ends the questions about ${ended.join(' and ')}.` : '';
}
