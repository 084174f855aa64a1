import type { Scar } from '../../proto/ledger.js';
import { done, inWords, Refusal, type Outcome } from '../../proto/outcome.js';
import { cut } from '../common/text.js';
import type { Request } from '../engine/request.js';
import { isBareRm, keyOf, placePattern } from '../engine/shapes/pattern.js';
import type { Lesson } from '../guards/lesson.js';
import type { Taught } from '../state/home.js';
import { receipt } from '../state/scars/receipt.js';
import { chatOf, type Asking } from './asking.js';
import { noteInHistory } from './history.js';
import { keep, ledgerFull, requireStored } from './keep.js';
import { charactersIn, inItsTurn, knownTo } from './ruling.js';
import { caveatsOf, effectInWords, placesInWords, shapeInWords, sparingInWords, withReceipt } from './wording.js';

export const NOTHING_TAUGHT: Taught = { note: '', notice: '', warning: '', kept: false };

/** A Deny is worth waiting for after its sender has stopped: a shim sends it again, and gets the same answer. */
const STUDY_MS = 4000;
/** Without the disk nothing can hang, so only a busy machine could make the reading late. */
const STUDY_WITHOUT_DISK_MS = 60_000;

async function lessonOf(asking: Asking, request: Request, typed: boolean): Promise<Lesson> {
  const study = (subject: Request, ms: number): Promise<Lesson | undefined> =>
    asking.workers.run({
      task: 'study',
      input: { request: inItsTurn(asking, subject), typed },
      known: knownTo(asking),
      characters: charactersIn(subject),
      deadline: Date.now() + ms,
    });
  // If a path in the call does not answer, its shape can still be read without the disk.
  const lesson = (await study(request, STUDY_MS)) ?? (await study({ ...request, remote: true }, STUDY_WITHOUT_DISK_MS));
  return lesson ?? { patterns: [], places: {}, works: [], preview: request.tool, limit: 'could not be read in time' };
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
export async function learnFromDeny(asking: Asking, request: Request, { bareRm }: { bareRm: BareRm }): Promise<Taught> {
  if (!asking.settings.record) return NOTHING_TAUGHT;
  const lesson = withBareRm(await lessonOf(asking, request, false), bareRm);
  const { patterns } = lesson;
  const taught = patterns.length ? keepScars(asking, lesson) : keepForChat(asking, lesson);
  if (!lesson.limit) return taught;

  noteInHistory(asking, 'not kept', `the call ${lesson.limit}: ${lesson.preview}`);
  const part = patterns.length ? 'Part of this Deny' : 'This Deny';
  const warning = `${part} was not kept as a scar, because the call ${lesson.limit}. \`${asking.scarCommand} deny <command>\` keeps one.`;
  const after = (text: string): string => `${text} ${warning}`.trim();
  return { ...taught, note: after(taught.note), notice: after(taught.notice), warning: after(taught.warning) };
}

function keepScars(asking: Asking, lesson: Lesson): Taught {
  const { sidecar, scarCommand } = asking;
  const { kept, existing, refused } = keep(asking, lesson);
  sign(asking, kept);
  sidecar.log.info({ verdict: 'denied', scars: kept.map(({ id }) => id) }, 'card');
  const warning = refused ? inWords(ledgerFull(asking).outcome) : '';
  const stops = (scar: Scar): string => {
    const effect = effectInWords(asking, scar) + caveatsOf(scar);
    const sparing = sparingInWords(asking, scar, asking.home.noteOn(scar));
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
  return { note: joined(notes), notice: joined(notices), warning, kept: true };
}

/** Notes in which host the Deny was given. */
function sign({ home, signature }: Asking, kept: Scar[]): void {
  if (!signature || !kept.length) return;
  home.notes.keep({ scars: home.notesWith(kept.map((scar) => [scar, { denied_in: signature }])) });
}

/** A call with no shape is remembered in its chat, and not in the ledger. */
function keepForChat(asking: Asking, { works }: Lesson): Taught {
  if (asking.settings.reach === 'classic' || !works.length) return NOTHING_TAUGHT;
  const denial = { at: Date.now() / 1000 };
  const denied = Object.fromEntries(works.map((work) => [work, denial]));
  asking.sidecar.changeChat(asking.home, chatOf(asking), { denied });
  const note = 'scar remembers this denial for this chat: the same work, in any wording, needs the person again.';
  return { ...NOTHING_TAUGHT, note };
}

/** A deny given in words: `/scar deny`, `scar deny` or the scar_deny tool. */
export async function denyInWords(asking: Asking, request: Request, source: Scar['source']): Promise<Outcome> {
  asking.home.ledger.readable();
  const lesson = await lessonOf(asking, request, true);
  requireShape(lesson);
  const added = keep(asking, lesson, source);
  requireStored(asking, added);
  const line = (scar: Scar): string => {
    const places = placesInWords(asking.home.noteOn(scar).places);
    const guards = places && `\n  It also guards ${places}`;
    return `${receipt(scar)}: ${shapeInWords(asking, scar)}${caveatsOf(scar)}: ${scar.preview}${guards}`;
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
