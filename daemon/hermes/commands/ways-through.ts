import { resolve } from 'node:path/posix';
import type { Scar } from '../../../proto/ledger.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { duration } from '../../../proto/settings.js';
import { firstWord, oneLine } from '../../common/text.js';
import { inZone, secondsIn, stamp, toMinute } from '../../common/time.js';
import { PATH_FAMILIES } from '../../scars/exceptions.js';
import { asStored } from '../../scars/match.js';
import { PASS_MINUTES } from '../../scars/passes.js';
import { hasWildcard } from '../../engine/wildcard.js';
import { withUserHome } from '../file-tools.js';
import { noteInHistory } from '../history.js';
import { withReceipt } from '../learn.js';
import type { Asking } from '../sidecar.js';

// The owner's ways past a scar that are smaller than forgetting it.

const MAX_EXCEPTIONS = 50;

export function scarNamed({ home }: Asking, word: string): Scar {
  if (/^#?\d{1,15}$/.test(word)) return home.ledger.find(Number(word.replace('#', '')));
  throw new Refusal('bad_argument', 'A scar is named by its number.', 'List the scars to see them.', { field: 'id' });
}

export function pass(asking: Asking, code: string): Outcome {
  const { passes } = asking.home;
  if (!code) {
    const blocks = passes
      .recent()
      .map(({ code, scar, preview, at }) => ({ code, scar: scar.id, preview, ts: at / 1000 }));
    const when = (ts: number): string => toMinute(inZone(asking.caller.utc_offset, ts * 1000));
    const lines = blocks
      .slice(0, 10)
      .map(({ code, scar, preview, ts }) => `${code}  ${when(ts)}  scar #${scar}  ${preview}`);
    return done('read', lines.length ? ['Recent blocks, newest first:', ...lines].join('\n') : 'No recent blocks.', {
      blocks,
    });
  }
  const block = passes.give(code);
  if (!block)
    throw new Refusal(
      'not_found',
      'No recent block has that code.',
      '`pass` alone lists them; a restart of the daemon clears them.',
    );
  noteInHistory(asking, 'pass given', block.preview, block.scar);
  const message = `This exact call may run once in the next ${PASS_MINUTES} minutes: ${block.preview}\nAsk the agent to try it again. Hermes's own approval still applies.`;
  return done('passed', message);
}

function change(asking: Asking, scar: Scar, message: string): Outcome {
  asking.home.ledger.replace(scar.id, scar);
  noteInHistory(asking, 'changed', message, scar);
  return done('changed', oneLine(message), { scar: withReceipt(scar) });
}

/** A name with no slash stands for any folder of that name. Anything else is one place, stored as an absolute path. */
function placeIn({ cwd, userHome }: Asking, typed: string): string {
  const text = withUserHome(typed.replace(/^(["'])(.*)\1$/s, '$2'), userHome).replace(/(?<=[^/])\/$/, '');
  const place = text.includes('/') || text === '.' || text === '..' ? resolve(cwd, text) : text;
  if (place && place.length <= 4096 && !hasWildcard(text.replaceAll('[', '')) && !/^\$|\p{Cc}/u.test(text))
    return place;
  throw new Refusal(
    'bad_argument',
    'An exception is one path or one folder name, with no wildcard or variable.',
    'Use: except <id> node_modules',
  );
}

export function except(asking: Asking, text: string): Outcome {
  const [id, rest] = firstWord(text);
  const scar = scarNamed(asking, id);
  if (!scar.danger_tokens.some((token) => PATH_FAMILIES.includes(token))) {
    throw new Refusal(
      'bad_argument',
      `Scar #${scar.id} is not about paths, so it can have no exception.`,
      'Use pass or expire.',
    );
  }
  const place = placeIn(asking, rest);
  const exceptions = [...new Set([...(scar.exceptions ?? []), place])];
  if (exceptions.length > MAX_EXCEPTIONS) {
    throw new Refusal('bad_argument', `A scar holds at most ${MAX_EXCEPTIONS} exceptions.`, 'Undo one with unexcept.');
  }
  const where = place.startsWith('/') ? place : `a folder named ${place}`;
  return change(
    asking,
    { ...scar, exceptions },
    `Scar #${scar.id} lets a command run when all its targets are inside ${where}.`,
  );
}

export function unexcept(asking: Asking, text: string): Outcome {
  const [id, rest] = firstWord(text);
  const scar = scarNamed(asking, id);
  const place = rest && placeIn(asking, rest);
  const left = (scar.exceptions ?? []).filter((each) => place && each !== place);
  if (left.length === (scar.exceptions?.length ?? 0)) {
    throw new Refusal('not_found', `Scar #${scar.id} has no such exception.`, 'List the scars to see them.');
  }
  const message = `Scar #${scar.id} no longer makes an exception${place ? ` for ${place}` : ''}.`;
  return change(asking, { ...scar, exceptions: left.length ? left : undefined }, message);
}

export function expire(asking: Asking, text: string): Outcome {
  const [id, rest] = firstWord(text);
  const scar = scarNamed(asking, id);
  const span = rest.toLowerCase();
  if (span === 'never') return change(asking, { ...scar, expires_at: undefined }, `Scar #${scar.id} does not expire.`);
  if (!duration.safeParse(span).success) {
    throw new Refusal('bad_argument', 'That is not a duration.', 'Write one such as 30m, 12h, 7d or 2w, or `never`.', {
      field: 'duration',
    });
  }
  const expires_at = stamp(inZone(asking.caller.utc_offset).plus({ seconds: secondsIn(span) }));
  return change(asking, { ...scar, expires_at }, `Scar #${scar.id} expires on ${asStored(expires_at)}.`);
}
