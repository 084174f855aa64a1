import { dirname, resolve } from 'node:path/posix';
import { Refusal, type Outcome } from '../../../proto/outcome.js';
import { firstWord, withUserHome } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { actsOnFiles } from '../../engine/shapes/match.js';
import { INSIDE } from '../../guards/exceptions.js';
import type { Home } from '../../state/home.js';
import type { StoredScar } from '../../state/scars/scar.js';
import type { Services } from '../services.js';
import { pathFor } from '../wording.js';
import { changed, changeScar, scarNamed } from './amend.js';

const MAX_EXCEPTIONS = 50;
const MAX_LENGTH = 4096;

/** One scar, or `all`: every scar, later ones too. */
type Holder = StoredScar | 'all';

const hasGlob = (text: string): boolean => /[*?]/.test(text);
/** As `s3://logs/old` or `host:/srv/old`. */
const isAddress = (text: string): boolean => /^[\w.@-]{1,255}:/.test(text);
const isQuoted = (text: string): boolean => /^(["']).*\1$/s.test(text);

/** A place as `except` would read it back. Undefined if it cannot be typed. */
export function asTyped(place: string): string | undefined {
  if (place.includes('"') || hasGlob(place) || place.startsWith('$')) return undefined;
  return /^[\p{L}\p{N}_./@%+=:-]+$/u.test(place) ? place : `"${place}"`;
}

/** Splits at the commas that are outside quotes. */
function itemsIn(text: string): string[] {
  const items: string[] = [];
  let open = '';
  for (const piece of text.split(',')) {
    open = open ? `${open},${piece}` : piece.trimStart();
    if (/^["']/.test(open) && !isQuoted(open.trimEnd())) continue;
    items.push(open.trimEnd());
    open = '';
  }
  return [...items, open].filter(Boolean);
}

/**
 * A path is stored as an absolute one. Anything else is a name: of a folder, or of a branch, a container and the
 * like, where it may hold a slash or a wildcard.
 */
function placesIn({ cwd, userHome, scarCommand }: Caller, holder: Holder, typed: string): string[] {
  const whole = withUserHome(isQuoted(typed) ? typed.slice(1, -1) : typed, userHome).replace(/(?<=[^/])\/$/, '');
  const meansInside =
    whole.endsWith(INSIDE) && (/^[./]/.test(whole) || (holder !== 'all' && actsOnFiles(holder.match)));
  const text = meansInside ? whole.slice(0, -1) : whole;
  const namesFiles = holder === 'all' ? !hasGlob(text) && !isAddress(text) : actsOnFiles(holder.match);
  const isSurelyPath = /^(\/|\.\.?(\/|$))/.test(text);
  const isPath = isSurelyPath || (namesFiles && text.includes('/'));
  const place = isPath ? resolve(cwd, text) : text;
  const isMalformed = !place || place.length > MAX_LENGTH || /^\$|\p{Cc}/u.test(text);
  if (isMalformed || (hasGlob(text) && (isPath || namesFiles))) {
    const error =
      'An exception is one path or one folder name, with no variable, and no wildcard but a final /*. Only the name of a branch, a container or the like may hold a wildcard.';
    throw new Refusal('bad_argument', error, `Use: ${scarCommand} except <id> node_modules, ./build`);
  }
  if (meansInside) return [place + INSIDE];
  // With no scar to tell by, `feature/login` may be a path or a branch.
  return holder === 'all' && isPath && !isSurelyPath ? [place, text] : [place];
}

function holderNamed(home: Home, word: string): Holder {
  return word === 'all' ? word : scarNamed(home, word);
}

function exceptionsOf(home: Home, holder: Holder): string[] {
  return holder === 'all' ? home.notes.current().except_all : holder.except;
}

function save(services: Services, caller: Caller, holder: Holder, exceptions: string[], sentence: string): Outcome {
  if (holder !== 'all') {
    const scar = { ...holder, except: exceptions };
    return changeScar(services, caller, scar, `Scar #${holder.id} ${sentence}`);
  }
  services.home.notes.change({ except_all: exceptions });
  return changed(services, caller, `Every scar${exceptions.length ? ', later ones too,' : ''} ${sentence}`);
}

function placeInWords(caller: Caller, holder: Holder, place: string): string {
  if (place.startsWith('/') && place.endsWith(INSIDE))
    return `inside ${pathFor(caller, dirname(place))}, but not that folder itself`;
  if (place.startsWith('/')) return `inside ${pathFor(caller, place)}`;
  if (holder === 'all' && /[/:]/.test(place)) return `named ${place}`;
  if (holder === 'all') return `named ${place}, or inside a folder of that name`;
  return actsOnFiles(holder.match) ? `inside a folder named ${place}` : `named ${place}`;
}

/** `a b c` is one name, which is seldom what was meant. */
function commaHint({ scarCommand }: Caller, id: string, items: string[]): string {
  if (!items.some((item) => !isQuoted(item) && /\s/.test(item))) return '';
  const split = items.flatMap((item) => (isQuoted(item) ? item : item.split(/\s+/)));
  return ` Words with no comma between them are taken as one name. For several, type: ${scarCommand} except ${id} ${split.join(', ')}`;
}

export function except(services: Services, caller: Caller, text: string): Outcome {
  const [id, rest] = firstWord(text);
  const holder = holderNamed(services.home, id);
  const items = itemsIn(rest);
  const places = (items.length ? items : ['']).flatMap((item) => placesIn(caller, holder, item));
  const exceptions = [...new Set([...exceptionsOf(services.home, holder), ...places])];
  if (exceptions.length > MAX_EXCEPTIONS) {
    throw new Refusal('bad_argument', `A scar holds at most ${MAX_EXCEPTIONS} exceptions.`, 'Undo one with unexcept.');
  }
  const where = places.map((place) => placeInWords(caller, holder, place)).join(', or ');
  const sentence = `lets a command run when all its targets are ${where}.${commaHint(caller, id, items)}`;
  return save(services, caller, holder, exceptions, sentence);
}

export function unexcept(services: Services, caller: Caller, text: string): Outcome {
  const [id, rest] = firstWord(text);
  const holder = holderNamed(services.home, id);
  const current = exceptionsOf(services.home, holder);
  // A stored name may itself hold a comma.
  const items = current.includes(rest) ? [rest] : itemsIn(rest);
  const meanings = items.map((item) => placesIn(caller, holder, item).filter((place) => current.includes(place)));
  const places = meanings.flat();
  const left = places.length ? current.filter((each) => !places.includes(each)) : [];
  if (!current.length || meanings.some((stored) => !stored.length)) {
    const error =
      holder === 'all' ? 'There is no such exception for all scars.' : `Scar #${holder.id} has no such exception.`;
    throw new Refusal(
      'not_found',
      error,
      `To see them: ${caller.scarCommand} list ${holder === 'all' ? '' : holder.id}`.trim(),
    );
  }
  return save(
    services,
    caller,
    holder,
    left,
    `no longer makes an exception${places.length ? ` for ${places.map((place) => pathFor(caller, place)).join(', ')}` : ''}.`,
  );
}
