import type { Settings } from '../../../proto/settings.js';
import { cut } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { inPlainWords, isOnCommands } from '../../engine/shapes/match.js';
import { isFresh, projectsOf, type StoredScar } from '../../state/scars/scar.js';
import { caveatsOf, placesInWords, projectsInWords, shapeInWords, sparingInWords, stopsInWords } from '../wording.js';
import { messagesAt } from './reach.js';
import { noInWords } from './reasons.js';

// What is said when a No has left a scar.

/** For the model, with the denied call's result. */
export function noteOnKept(settings: Settings, { scarCommand }: Caller, scar: StoredScar): string {
  const places = placesInWords(scar.places);
  const guarded = `${places} ${/, /.test(places) ? 'are' : 'is'} guarded against removal by any command`;
  const stopped = `${shapeInWords(settings, scar.match)} ${scar.action === 'ask' ? "needs the person's Yes" : 'is stopped'} from now on, in any wording`;
  const effect = isOnCommands(scar.match) ? [stopped, ...(places ? [guarded] : [])].join(', and ') : guarded;
  const sparing = sparingInWords(settings, scar);
  return `scar kept this denial as scar #${scar.id}: ${effect}${caveatsOf(scar)}.${sparing ? ` It ${sparing}.` : ''} The person can undo that with ${scarCommand} forget ${scar.id}.`;
}

/** For the person, after a No. `shapes` is how many the call had. */
export function announcement(settings: Settings, caller: Caller, scars: StoredScar[], shapes: number): string {
  const { scarCommand, hostAsks } = caller;
  const answer = noInWords(settings, caller) === 'Deny' ? 'Deny of' : 'No to';
  const lines = scars.map((scar) => {
    const { id, where } = scar;
    const places = placesInWords(messagesAt(settings).placesFor(caller, scar.places));
    if (!isFresh(scar)) {
      const effect = isOnCommands(scar.match)
        ? stopsInWords(settings, scar) + (places && `, and guards ${places}`)
        : `guards ${places}`;
      return `scar #${id} kept from your ${answer} ${cut(scar.preview, 60)}: it ${effect}${caveatsOf(scar)}.\nTo undo: ${scarCommand} forget ${id}`;
    }
    const what = isOnCommands(scar.match)
      ? `${inPlainWords(scar.match, settings.families)} in ${projectsInWords(projectsOf(where))}`
      : `removing ${places}`;
    return `scar #${id}: agents will ${hostAsks ? 'ask' : 'need a pass from you'} before ${what}.`;
  });
  const offer = `To block ${shapes > 1 ? 'them' : 'it'} for good: ${scarCommand} deny last${shapes > 1 ? ' all' : ''}`;
  return [...lines, ...(scars.some(isFresh) ? [offer] : [])].join('\n');
}
