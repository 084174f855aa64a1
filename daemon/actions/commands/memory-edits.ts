import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { causeOf, decode } from '../../common/files.js';
import { cut, oneLine } from '../../common/text.js';
import { toMinute } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import { entriesOf, LABELS, SEPARATOR } from '../../state/memory/entries.js';
import type { Snapshot } from '../../state/memory/snapshots.js';
import type { MemoryFile } from '../../state/memory/memory-file.js';
import { noteInAudit } from '../history.js';
import { retentionOf } from '../memory-records.js';
import type { Services } from '../services.js';

// What the owner can do to the memory files, whatever the levels and the mode say.

const NEW_SESSION = 'The agent sees it from its next session: type /new.';

function snapshotNamed({ home }: Services, word: string): Snapshot & { name: string } {
  const all = home.memory.snapshots.list();
  const index = /^#?\d+$/.test(word)
    ? Number(word.replace('#', '')) - 1
    : all.findIndex(({ id }) => [id, `${id}.md`].includes(word));
  const snapshot = all[index];
  if (snapshot) return { ...snapshot, name: `snapshot #${index + 1} (${toMinute(snapshot.time)})` };
  throw new Refusal(
    'not_found',
    `memory-shield: there is no such snapshot among the ${all.length} kept.`,
    'Use a number or an id from /memory-shield snapshots.',
  );
}

export function diff(services: Services, word: string): Outcome {
  const { files, snapshots } = services.home.memory;
  const snapshot = snapshotNamed(services, word);
  const [now, then] = [files[snapshot.target].entries(), entriesOf(snapshots.read(snapshot).toString())];
  const removed = now.filter((entry) => !then.includes(entry));
  const added = then.filter((entry) => !now.includes(entry));
  const lines = [...removed.map((entry) => `- ${oneLine(entry)}`), ...added.map((entry) => `+ ${oneLine(entry)}`)];
  const heading = `memory-shield: restoring ${snapshot.name} would change ${lines.length ? 'these entries' : 'no entry'} of the ${LABELS[snapshot.target]}`;
  return done('read', lines.length ? [`${heading} (- goes, + comes back):`, ...lines].join('\n') : `${heading}.`, {
    id: snapshot.id,
    removed,
    added,
  });
}

export async function restore(services: Services, caller: Caller, word: string): Promise<Outcome> {
  const { files, snapshots } = services.home.memory;
  const snapshot = snapshotNamed(services, word);
  // Read first: saving the current file may rotate this one out.
  const bytes = snapshots.read(snapshot);
  const saved = await rewrite(services, caller, files[snapshot.target], () => bytes);
  noteInAudit(services, caller, {
    outcome: 'restored',
    target: snapshot.target,
    denied: [],
    tool: '',
    excerpt: snapshot.id,
  });
  const before = saved ? 'What it held before is saved as a snapshot.' : 'There was no file to save first.';
  return done(
    'restored',
    `memory-shield: restored the ${LABELS[snapshot.target]} from ${snapshot.name}. ${before} ${NEW_SESSION}`,
    { id: snapshot.id },
  );
}

export async function forgetEntry(services: Services, caller: Caller, typed: string): Promise<Outcome> {
  const text = typed.replace(/^(["'])(.+)\1$/s, '$2').toLowerCase();
  const all = Object.values(services.home.memory.files).flatMap((file) =>
    [...new Set(file.entries())].map((entry) => ({ file, entry })),
  );
  const exact = all.filter(({ entry }) => entry.toLowerCase() === text);
  const [found, ...others] = exact.length
    ? exact.slice(0, 1)
    : all.filter(({ entry }) => entry.toLowerCase().includes(text));
  if (!found) throw new Refusal('not_found', 'memory-shield: no entry holds that text.', 'Nothing was deleted.');
  if (others.length) {
    const matches = [found, ...others]
      .slice(0, 10)
      .map(({ file, entry }) => `\n• ${LABELS[file.target]}: ${cut(oneLine(entry), 100)}`);
    throw new Refusal(
      'bad_argument',
      `memory-shield: ${others.length + 1} entries hold that text, so nothing was deleted. Give more of one:`,
      matches.join(''),
    );
  }
  const { file, entry } = found;
  await rewrite(services, caller, file, (current = Buffer.alloc(0)) =>
    Buffer.from(
      entriesOf(decode(current))
        .filter((each) => each !== entry)
        .join(SEPARATOR),
    ),
  );
  noteInAudit(services, caller, { outcome: 'forgotten', target: file.target, denied: [], tool: '', excerpt: entry });
  return done(
    'forgotten',
    `memory-shield: deleted from the ${LABELS[file.target]}: ${oneLine(entry)}\nA snapshot still holds it. ${NEW_SESSION}`,
  );
}

async function rewrite(
  services: Services,
  caller: Caller,
  file: MemoryFile,
  change: (current?: Buffer) => Buffer,
): Promise<boolean> {
  try {
    return await file.rewrite(retentionOf(services, caller), change);
  } catch (error) {
    throw new Refusal('internal', `memory-shield: ${file.path} is unchanged: ${causeOf(error)}.`, 'Try again.');
  }
}
