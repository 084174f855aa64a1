import type { Step, Version } from '../../../proto/journal.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { locations, PROGRAM_SURFACE } from '../../common/locations.js';
import { redactHidden } from '../../common/redact.js';
import { cut, oneLine, printable } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { FileDiff } from '../../journal/undo/diff.js';
import { wantedFrom } from '../../journal/undo/wanted.js';
import { isSame } from '../../journal/version.js';
import { hiddenAt } from '../hidden/output.js';
import { lookAtDisk } from '../projects.js';
import { callIn } from '../rules-files/known.js';
import type { Services } from '../services.js';
import { pathFrom } from '../wording.js';
import { lastAmong } from './choose.js';
import { answerOf, READING_MS } from './jobs.js';
import { refsDoneIn } from './list.js';
import { amountOf, labelOf, sizeInWords, timeInWords, whyNotKept } from './phrases.js';
import { catchUp, meantBy, notFound, requestIn } from './request.js';

// `scar diff`. It shows what files held, so it is the owner's alone, and masks secrets wherever a model or a chat service
// would get them.

const MAX_LINES = { terminal: 50_000, chat: 200 };
const MAX_CHAT_LINE = 300;

interface Compared {
  path: string;
  before?: Version;
  after?: Version;
}

const NOT_SHOWN = {
  binary: 'It is not text',
  'too-large': 'It is too large to show',
  'not-kept': 'scar does not have both versions',
  'too-different': 'The two versions differ too much to compare',
  'only-secrets': 'Only a secret has changed',
};

function noteOn({ before, after }: Compared, notShown: keyof typeof NOT_SHOWN | 'hidden'): string {
  if (notShown === 'hidden') return 'This hidden file has changed.';
  const why =
    notShown === 'not-kept' && before?.notKept ? ` (${whyNotKept({ version: before, why: before.notKept })})` : '';
  const [old, now] = [before, after].map((version) => (version ? sizeInWords(version.size) : 'nothing'));
  return `${NOT_SHOWN[notShown]}${why}: ${old} before, ${now} after.`;
}

function linesOf(folder: string, file: Compared, diff: FileDiff): string[] {
  const { path, before, after } = file;
  const nameOf = (side: string, version?: Version): string => {
    const name = `${oneLine(pathFrom(folder, path))}${version?.kind === 'folder' ? '/' : ''}`;
    return version ? `${name.startsWith('/') ? '' : side}${name}` : '/dev/null';
  };
  const notes = [
    before && after && before.kind !== after.kind && `It was a ${before.kind}, and is now a ${after.kind}.`,
    before &&
      after?.kind === before.kind &&
      before.mode !== after.mode &&
      `Its mode went from ${before.mode.toString(8)} to ${after.mode.toString(8)}.`,
    'notShown' in diff && diff.notShown !== 'same' && noteOn(file, diff.notShown),
  ];
  const shown = notes.filter((note) => typeof note === 'string');
  return [
    `--- ${nameOf('a/', before)}`,
    `+++ ${nameOf('b/', after)}`,
    ...shown,
    ...('lines' in diff ? diff.lines : []),
  ];
}

/** A folder that was only made or removed shows through its files. */
function isWorthShowing({ before, after }: Compared): boolean {
  const isPlainFolder = (version?: Version): boolean => version?.kind === 'folder' && !version.notKept;
  return !isSame(before, after) && !(!before && after?.kind === 'folder') && !(!after && isPlainFolder(before));
}

/** By the rules of the steps' own projects, wherever the command is typed. It also readies `redactHidden`. */
async function hiddenIn(services: Services, caller: Caller, steps: Step[], paths: string[]): Promise<string[]> {
  const hidden: string[] = [];
  for (const cwd of new Set([caller.cwd, ...steps.flatMap(({ project }) => project || [])])) {
    const there = { ...caller, cwd };
    await hiddenAt(services, there);
    hidden.push(...(await lookAtDisk(services, there, 'hiddenAmong', { call: callIn(services, there), paths })));
  }
  return hidden;
}

export async function diff(services: Services, caller: Caller, text: string): Promise<Outcome> {
  const { scarCommand, cwd } = caller;
  const { options, operands } = requestIn(text, ['--mask'], `${scarCommand} diff [last|turn|<id>] [path...]`);
  if (caller.audience !== 'direct')
    throw new Refusal(
      'not_owner',
      'A diff shows what files hold, and others can read this chat.',
      'Ask in a direct chat.',
    );
  await catchUp(services, caller);
  const findLast = async (steps: Step[]): Promise<Step | undefined> =>
    (await lastAmong(services, steps)) ?? steps.find(({ kind }) => kind === 'call');
  const meant = await meantBy(services, caller, operands.length ? operands : ['last'], findLast);
  if (!meant) throw notFound(services, caller, 'No call has changed anything in this project.');

  const { steps, refs } = meant.chosen;
  const files = wantedFrom(meant.chosen.files)
    .map(({ path, before, left }) => ({ path, before, after: left.at(-1) }))
    .filter(isWorthShowing)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const isChat = caller.surface !== PROGRAM_SURFACE;
  const masks = isChat || options.includes('--mask');
  const maxLines = MAX_LINES[isChat ? 'chat' : 'terminal'];
  const paths = files.map(({ path }) => path);
  const hidden = await hiddenIn(services, caller, steps, paths);
  const input = { store: locations.journal, files, hidden, masks, maxLines };
  // With no policy it is never started on the main thread, where nothing could interrupt a long comparison.
  const job = { task: 'diffFiles', input, characters: 0, deadline: Date.now() + READING_MS } as const;
  const diffs = answerOf(await services.workers.run(job));
  const all = diffs.flatMap((each, at) => linesOf(cwd, files[at] as Compared, each));
  const body = all
    .slice(0, maxLines)
    .map(redactHidden)
    .map((line) => printable(isChat ? cut(line, MAX_CHAT_LINE) : line));

  const isCut = all.length > maxLines || diffs.length < files.length;
  const lines = [
    ...steps.map((step) => `${step.id}  ${timeInWords(caller, step.ts)}  ${labelOf(step)}`),
    ...refsDoneIn(refs, cwd).map((deed) => `It ${deed}.`),
    ...(isChat && body.length ? ['```', ...body, '```'] : body),
    ...(isCut
      ? [`The rest is not shown. In all, ${amountOf(files.length, 'file')} changed: name one to see it alone.`]
      : []),
  ];
  return done('read', lines.join('\n'), { steps: steps.map(({ id }) => id), files: paths });
}
