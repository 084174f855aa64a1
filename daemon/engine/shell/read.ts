import type { Language } from '../code/effect.js';
import { Frame, type Place } from './frame.js';
import type { Reading } from '../invocation.js';
import { PastLimit } from '../limits.js';
import { readCodeIn } from './programs/interpreters.js';
import { newShell, readScript } from './walk.js';

export type { Place };

/** Reads text into the invocations that it would run. It runs nothing and never throws. */
export function read(text: string, language: Language | 'shell', place: Place): Reading {
  const frame = Frame.start(place);
  try {
    if (language === 'shell') readScript(text, newShell(frame));
    else readCodeIn(language, text, [], frame);
    for (const trap of frame.reader.atExit) trap();
  } catch (error) {
    const tooDeep = error instanceof RangeError;
    frame.giveUp(
      error instanceof PastLimit ? error.message : tooDeep ? 'is nested too deeply to read' : 'cannot be read',
    );
  }
  return frame.reader.reading;
}
