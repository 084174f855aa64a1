import type { Settings } from '../../../proto/settings.js';
import type { Caller } from '../../engine/caller.js';
import { MAX_CHARACTERS, MAX_EXPANDED, MAX_SHELLS, MAX_WRAPPERS, type Limit } from '../../engine/limits.js';
import { inPlainWords } from '../../engine/shapes/match.js';
import type { Cause, DeniedSubject, FirstFinding, LossForGood, Unchecked } from '../../guards/finding.js';
import type { SparedBecause, NotSpared } from '../../scratch/sparing.js';
import { notKeptInWords } from '../journal-wording.js';
import { pathFor } from '../wording.js';

// The phrases for the guards' reasons. The model, the person and a card get the same ones.

/** As in "the call nests shells more than 8 deep". */
export const LIMITS: Record<Limit, string> = {
  'too-long': `holds a command or script longer than ${MAX_CHARACTERS.toLocaleString('en')} characters`,
  'too-expanded': `expands to more than ${MAX_EXPANDED.toLocaleString('en')} characters`,
  'too-nested': 'is nested too deeply to read',
  'too-many-shells': `nests shells more than ${MAX_SHELLS} deep`,
  'too-many-wrappers': `has more than ${MAX_WRAPPERS} wrapper words before one command`,
  'unknown-scheduled-text':
    'gives a scheduled script a text that cannot be known before it runs (a file tool shows the text)',
  unreadable: 'cannot be read',
  late: 'could not be read in time',
};

/** As in "this deletes volumes". */
const LOSSES: Record<LossForGood, string> = {
  history: 'is a force push with no lease',
  data: 'drops or overwrites data',
  volumes: 'deletes volumes',
  objects: 'deletes from a bucket',
  'remote files': 'deletes files on another machine',
  resource: 'deletes a cloud resource or a repository',
  device: 'wipes a device',
  'unknown folder': 'deletes a folder that scar cannot name',
  'files not kept': 'deletes files that scar could not copy in time',
};

/** As in "docs was there before this chat". */
export const NOT_SPARED: Record<NotSpared, string> = {
  theirs: 'was there before this chat, or somebody else made it',
  theirsOrCopy: 'was there before this chat, or may be the only copy of a file that the chat has deleted',
  handedOver: 'was made before the latest prompt, so it no longer counts as scratch',
  changed: 'holds something that this chat did not make, or that somebody else has changed',
  unchecked: 'is too large to check, or cannot be read',
  moved: 'has had something moved into it that this chat did not make',
  copy: 'may be the only copy of something that this chat removed',
  proof: 'looks like a cache only because of what this chat added',
  missing: 'does not exist, so it is not known to be scratch',
  unsure: 'is not known for certain',
  remote: 'may run on another machine',
  partlyRead: 'is part of a call that was not read whole',
  pathspec: 'names its files by a pattern that only git can read',
  tooMuch: 'is part of a call that does too much to check',
  noTarget: 'names no target',
  runsLater: 'runs later, when the files may be different',
  behindNewLink: 'may lead through a link that this call makes',
  notKept: 'is from an earlier turn, and no copy of it could be kept',
  mixedWithExcepted: 'deletes excepted targets together with others, and each kind needs a command of its own',
  unknownFolder: 'is a relative path, and this host does not tell scar the folder that a call runs in',
};

/** As in "every target is a proven cache". */
export const GROUNDS: Record<SparedBecause, string> = {
  scratch: "the agent's own scratch",
  fresh: 'made earlier in the same call',
  cache: 'a proven cache or build output',
  earlier: "in the host's scratch folder",
  unbuilt: 'build output that is not there',
  insideScratch: "missing, inside the agent's scratch",
  madeLater: 'missing, and made later in the same call',
  besideScratch: 'missing, and named beside scratch',
};

const FILE_USES = { write: 'writing', read: 'reading', change: 'changing' };

export function deniedInWords({ does, name }: DeniedSubject): string {
  return does === 'run' ? name : `${FILE_USES[does]} ${name}`;
}

/** What the host's card calls a No. */
export function noInWords({ reach }: Settings, { saysDeny }: Caller): 'No' | 'Deny' {
  return saysDeny || reach === 'classic' ? 'Deny' : 'No';
}

export function quoteOf({ quote, through }: Cause): string {
  return through ? `${quote} (through ${through})` : quote;
}

/** The call as the person knows it. */
export function writtenOf(caller: Caller, { written, isRead, edited }: Cause): string {
  if (edited) return `a change to ${pathFor(caller, edited)}`;
  return isRead ? `a read of ${written}` : written;
}

/** `rm -fr src (line 3 of clean.sh, target /shop/src)`. */
export function causeInWords(cause: Cause, words = quoteOf(cause)): string {
  const { line, file, target } = cause;
  const position = [line && `line ${line}`, file].filter(Boolean).join(' of ');
  const details = [position, target && `target ${target}`].filter(Boolean).join(', ');
  return details ? `${words} (${details})` : words;
}

export function uncheckedInWords(why: Unchecked): string {
  return why.reason === 'late'
    ? 'could not be checked in time (the computer is very busy, or a path does not answer)'
    : `could not be checked, because it ${LIMITS[why.limit]}`;
}

/** Why ask first objects, as in "this wipes a device, and cannot be undone". */
export function riskOf(settings: Settings, caller: Caller, { loss, pattern, notKept }: FirstFinding): string {
  if (notKept && !caller.outsider) return `cannot be undone: ${notKeptInWords(notKept, settings, caller)}`;
  return loss
    ? `${LOSSES[loss]}, and cannot be undone`
    : `is ${pattern ? inPlainWords(pattern, settings.families) : 'destructive'}, which you asked to see first`;
}
