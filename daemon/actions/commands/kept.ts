import type { Settings } from '../../../proto/settings.js';
import { preview } from '../../common/redact.js';
import { cut, quoteIfNeeded } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import {
  deletesFiles,
  familyOf,
  isBareRm,
  isOnFiles,
  type FileMatch,
  type Match,
  type WordsMatch,
} from '../../engine/shapes/match.js';
import { isMcpName } from '../../programs/mcp.js';
import { guardsOnlyPlaces, type Scar, type StoredScar } from '../../state/scars/scar.js';
import { caveatsOf, placesInWords, seenFrom, stopsInWords } from '../wording.js';

// The reply to a typed rule.

const MAX_TYPED = 200;

export interface Kept {
  scar: StoredScar;
  isNew: boolean;
  /** The person's command, redacted. */
  typed: string;
}

export function keptInWords(settings: Settings, caller: Caller, { scar, isNew }: Kept): string {
  const seen = seenFrom(caller, scar);
  const places = !guardsOnlyPlaces(scar) && placesInWords(seen.places);
  const stillRuns = nearMiss(scar.match);
  return replyOn(settings, seen, isNew, [
    places && `It also guards ${places}`,
    isOnFiles(scar.match) && stillAllowedOn(scar.match),
    stillRuns && `Still runs: ${preview(stillRuns)}`,
  ]);
}

export function classicKeptInWords(settings: Settings, { scar, isNew, typed }: Kept): string {
  return replyOn(settings, scar, isNew, [
    `Stopped: ${cut(typed, MAX_TYPED)}`,
    `Still runs: ${classicNearMiss(settings, scar.match)}`,
  ]);
}

function replyOn(settings: Settings, scar: Scar, isNew: boolean, details: (string | false | undefined)[]): string {
  const lines = [
    `${isNew ? 'Kept' : 'Already kept as'} scar #${scar.id}: it ${stopsInWords(settings, scar)}${caveatsOf(scar)}.`,
    ...details,
    scar.reason && `Agents are told: ${scar.reason}`,
  ];
  return lines.filter(Boolean).join('\n');
}

function stillAllowedOn({ kind, stops }: FileMatch): string {
  if (stops === 'reading')
    return `Programs may still load ${kind === 'path' ? 'it' : 'these files'}. Values are masked in what they print.`;
  return kind === 'path'
    ? 'Agents may still read it. In a folder, they may also add files.'
    : 'Agents may still read these files, but add none.';
}

/** A call like the refused one that somebody would make, and that this scar lets run. Most scars have none. */
function nearMiss(match: Match): string | undefined {
  if (match.kind === 'words') return nearMissOfWords(match);
  if (match.kind !== 'shape') return undefined;
  if (deletesFiles(match)) return isBareRm(match) ? undefined : 'rm notes.tmp';
  return match.tokens.includes('no-lease') ? 'git push --force-with-lease origin topic' : undefined;
}

function nearMissOfWords({ program, subcommands, options, operands }: WordsMatch): string | undefined {
  const spelled = (...words: string[]): string => [program, ...subcommands, ...words].map(quoteIfNeeded).join(' ');
  if (isMcpName(program)) return options.length ? undefined : "the server's other tools";
  if (!subcommands.length || operands.some((word) => word.includes('*'))) return undefined;
  if (options.length) return spelled(...operands);
  if (program !== 'git') return undefined;
  if (subcommands[0] === 'push' && operands.length === 2) return spelled(operands[0] ?? '', 'topic');
  return subcommands.at(-1) === 'stash' && !operands.length ? spelled('list') : undefined;
}

/** At classic reach every reply has an example. */
function classicNearMiss({ families }: Settings, match: Match): string {
  if (match.kind !== 'shape' || deletesFiles(match)) return 'rm notes.tmp';
  const { derived, host } = match;
  if (derived) return [derived.program, ...derived.subcommands, '--help'].map(quoteIfNeeded).join(' ');
  if (host !== undefined) return `curl https://${host || 'example.org'}`;
  return nearMiss(match) ?? familyOf(match, families)?.examples?.no_match[0] ?? 'any command of another kind';
}
