import type { Scar } from '../../proto/ledger.js';
import { done, inWords, Refusal, type Outcome } from '../../proto/outcome.js';
import { cut } from '../common/text.js';
import type { Caller } from '../engine/caller.js';
import type { Call } from '../engine/call.js';
import { isBareRm, keyOf, placePattern } from '../engine/shapes/pattern.js';
import type { Lesson } from '../guards/lesson.js';
import { chatOf } from '../state/chats.js';
import { receipt } from '../state/scars/receipt.js';
import type { Services } from './services.js';
import { noteInHistory } from './history.js';
import { keep, ledgerFull, requireStored } from './keep.js';
import { charactersIn, inItsTurn, policyFor } from './decision.js';
import { caveatsOf, effectInWords, placesInWords, shapeInWords, sparingInWords, withReceipt } from './wording.js';

/** What a No taught, in words. */
export interface Taught {
  /** For the denied call's result, which the model reads. */
  note: string;
  /** One line for the person. */
  notice: string;
  /** For the host's log. */
  warning: string;
  /** Some scar has the call's shape now. */
  kept: boolean;
  /** The ids of the scars that the notice announces. */
  scars: number[];
}

export const NOTHING_TAUGHT: Taught = { note: '', notice: '', warning: '', kept: false, scars: [] };

/** A Deny is worth waiting for after its sender has stopped: a shim sends it again, and gets the same answer. */
const STUDY_MS = 4000;
/** Without the disk nothing can hang, so only a busy machine could make the reading late. */
const STUDY_WITHOUT_DISK_MS = 60_000;

async function lessonOf(services: Services, call: Call, typed: boolean): Promise<Lesson> {
  const study = (subject: Call, ms: number): Promise<Lesson | undefined> =>
    services.workers.run({
      task: 'study',
      input: { call: inItsTurn(services, subject), typed },
      policy: policyFor(services, call.caller),
      characters: charactersIn(subject),
      deadline: Date.now() + ms,
    });
  // If a path in the call does not answer, its shape can still be read without the disk.
  const lesson = (await study(call, STUDY_MS)) ?? (await study({ ...call, remote: true }, STUDY_WITHOUT_DISK_MS));
  return (
    lesson ?? { patterns: [], places: {}, fingerprints: [], preview: call.tool, limit: 'could not be read in time' }
  );
}

/** A bare rm stops every rm, so the host says what its card can teach of one: the shape, only the place, or nothing. */
export type BareRm = 'shape' | 'place' | 'nothing';

function withBareRm(lesson: Lesson, bareRm: BareRm): Lesson {
  const bare = lesson.patterns.find(isBareRm);
  if (!bare || bareRm === 'shape') return lesson;
  const others = lesson.patterns.filter((pattern) => pattern !== bare);
  const paths = bareRm === 'place' ? (lesson.places[keyOf(bare)] ?? []) : [];
  if (!paths.length) return { ...lesson, patterns: others };
  const pattern = placePattern(paths);
  return { ...lesson, patterns: [...others, pattern], places: { ...lesson.places, [keyOf(pattern)]: paths } };
}

/** A person pressed Deny on a card. */
export async function learnFromNo(services: Services, call: Call, bareRm: BareRm): Promise<Taught> {
  const { caller } = call;
  if (!services.settings.record) return NOTHING_TAUGHT;
  const lesson = withBareRm(await lessonOf(services, call, false), bareRm);
  const { patterns } = lesson;
  const taught = patterns.length ? keepScars(services, caller, lesson) : keepForChat(services, caller, lesson);
  if (!lesson.limit) return taught;

  noteInHistory(services, caller, 'not kept', `the call ${lesson.limit}: ${lesson.preview}`);
  const part = patterns.length ? 'Part of this Deny' : 'This Deny';
  const warning = `${part} was not kept as a scar, because the call ${lesson.limit}. \`${caller.scarCommand} deny <command>\` keeps one.`;
  const after = (text: string): string => `${text} ${warning}`.trim();
  return { ...taught, note: after(taught.note), notice: after(taught.notice), warning: after(taught.warning) };
}

function keepScars(services: Services, caller: Caller, lesson: Lesson): Taught {
  const { sidecar } = services;
  const { scarCommand } = caller;
  const { kept, existing, refused } = keep(services, caller, lesson);
  sign(services, caller, kept);
  sidecar.log.info({ verdict: 'denied', scars: kept.map(({ id }) => id) }, 'card');
  const warning = refused ? inWords(ledgerFull(services).outcome) : '';
  const stops = (scar: Scar): string => {
    const effect = effectInWords(services, scar) + caveatsOf(scar);
    const sparing = sparingInWords(services.settings, scar, services.home.noteOn(scar));
    return sparing ? `${effect}. It ${sparing}` : effect;
  };
  const notes = [...kept, ...existing].map(
    (scar) =>
      `scar kept this denial as scar #${scar.id}: ${stops(scar)}. The person can undo that with ${scarCommand} forget ${scar.id}.`,
  );
  const notices = kept.map(
    (scar) =>
      `scar #${scar.id} kept from your Deny of ${cut(scar.preview, 60)}: ${stops(scar)}. To undo: ${scarCommand} forget ${scar.id}`,
  );
  const joined = (sentences: string[]): string => [...sentences, warning].join(' ').trim();
  return { note: joined(notes), notice: joined(notices), warning, kept: true, scars: kept.map(({ id }) => id) };
}

/** Notes in which host the Deny was given. */
function sign({ home }: Services, { hostName, sharesScars }: Caller, kept: Scar[]): void {
  if (!sharesScars || !kept.length) return;
  home.notes.keep({ scars: home.notesWith(kept.map((scar) => [scar, { denied_in: hostName }])) });
}

/** A call with no shape is remembered in its chat, and not in the ledger. */
function keepForChat(services: Services, caller: Caller, { fingerprints }: Lesson): Taught {
  if (services.settings.reach === 'classic' || !fingerprints.length) return NOTHING_TAUGHT;
  const denial = { at: Date.now() / 1000 };
  const denied = Object.fromEntries(fingerprints.map((work) => [work, denial]));
  services.sidecar.changeChat(services.home, chatOf(caller), { denied });
  const note = 'scar remembers this denial for this chat: the same work, in any wording, needs the person again.';
  return { ...NOTHING_TAUGHT, note };
}

/** A deny given in words: `/scar deny`, `scar deny` or the scar_deny tool. */
export async function denyInWords(services: Services, call: Call, source: Scar['source']): Promise<Outcome> {
  const { caller } = call;
  services.home.ledger.readable();
  const lesson = await lessonOf(services, call, true);
  requireShape(lesson);
  const added = keep(services, caller, lesson, source);
  requireStored(services, added);
  const line = (scar: Scar): string => {
    const places = placesInWords(services.home.noteOn(scar).places);
    const guards = places && `\n  It also guards ${places}`;
    return `${receipt(scar)}: ${shapeInWords(services.settings, scar)}${caveatsOf(scar)}: ${scar.preview}${guards}`;
  };
  const lines = [
    ...added.kept.map((scar) => `Kept ${line(scar)}`),
    ...added.existing.map((scar) => `Already kept as ${line(scar)}`),
    ...(lesson.limit ? [`The rest was not kept, because the command ${lesson.limit}.`] : []),
  ];
  const scars = [...added.kept, ...added.existing].map(withReceipt);
  return done(added.kept.length ? 'kept' : 'exists', lines.join('\n'), { scar: scars[0], scars });
}

function requireShape({ patterns, limit }: Lesson): void {
  if (!patterns.length) {
    const cause = limit ?? 'has no danger tokens';
    const error = `That command ${cause}, so there is no shape to keep.`;
    throw new Refusal('shape_invalid', error, 'Give an example of the destructive command.');
  }
  if (patterns.every(isBareRm)) {
    const error = 'A bare rm is not a shape: it would stop every rm.';
    throw new Refusal('shape_invalid', error, 'Give the flags that matter, as in rm -rf.');
  }
}
