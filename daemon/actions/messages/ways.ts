import { preview } from '../../common/redact.js';
import { quote } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { Finding, ScarFinding } from '../../guards/finding.js';
import { isFresh } from '../../state/scars/scar.js';
import { asTyped } from '../commands/except.js';

// Which commands a block may offer. Each has to let the call run, just as it is shown.

const MAX_OFFERED_EXCEPTIONS = 5;

/** How a path is written in an offered command. */
export type Spelling = (path: string) => string;

/** Whether narrowing one scar would let the call run. The places that it guards for one chat end with that. */
export function canNarrow(findings: ScarFinding[]): boolean {
  const isOneScar = new Set(findings.map(({ scar }) => scar)).size === 1;
  return (
    isOneScar &&
    findings.some(({ isByShapeAlone }) => isByShapeAlone) &&
    findings.every(({ scar, isByShapeAlone, forChat }) => (isByShapeAlone || forChat) && !isFresh(scar))
  );
}

/** Only an exception for all scars also ends ask first's objection. */
export function exceptAll(caller: Caller, findings: Finding[], spelled?: Spelling): string[] {
  const places = findings.some(({ guard }) => guard === 'first') && offeredExceptions(caller, findings, spelled);
  return places ? [`except all ${places}`] : [];
}

/** Nothing is offered that would not survive being shown and pasted. */
export function offeredExceptions(
  { scarCommand, outsider }: Caller,
  findings: Finding[],
  spelled: Spelling = (path) => path,
): string | undefined {
  const lists = findings.map((finding) => ('exceptions' in finding && finding.exceptions) || []);
  if (outsider || !lists.every((list) => list.length)) return undefined;
  const places = [...new Set(lists.flat())];
  // A path that needs quotes stays whole, since a shell leaves `~` alone between them.
  const typed = places.map((place) => (asTyped(place) === place ? spelled(place) : asTyped(place)));
  const isFit = places.length <= MAX_OFFERED_EXCEPTIONS && typed.every((place) => place && preview(place) === place);
  if (!isFit) return undefined;
  // A shell would take the quotes off, and expand what is between them.
  const isForShell = !scarCommand.startsWith('/');
  return typed.map((place = '') => (isForShell && place.startsWith('"') ? quote(place) : place)).join(', ');
}
