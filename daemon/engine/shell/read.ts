import type { Language } from '../code/effect.js';
import type { Reading } from '../invocation.js';
import { PastLimit, type Limit } from '../limits.js';
import { Frame, type Entries } from './frame.js';
import type { Reader, StartingPoint } from './reader.js';
import { readCodeIn } from './readers/interpreters.js';
import { run } from './run.js';
import { readInNewShell } from './script.js';
import { walk } from './walk.js';
import { merged } from './zsh/readings.js';

export type Start = StartingPoint & Pick<Entries, 'programs'>;

/** Reads text into the invocations that it would run. It runs nothing and never throws. */
export function read(text: string, language: Language | 'shell', start: Start): Reading {
  const { reading, differsInZsh } = readOnce(text, language, start);
  return differsInZsh
    ? merged(reading, readOnce(text, language, { ...start, asZsh: true }).reading, start.disk)
    : reading;
}

function readOnce(text: string, language: Language | 'shell', start: Start): Reader {
  const frame = Frame.start(start, { walk, run, programs: start.programs }, text);
  const { args = [] } = start;
  try {
    if (language === 'shell') readInNewShell(text, frame, ['sh', ...args]);
    else readProgram(language, text, args, frame);
  } catch (error) {
    frame.giveUp(causeOf(error));
  }
  return frame.reader;
}

/** Code that a tool runs is listed as its interpreter, as it would be in a command. */
function readProgram(language: Language, code: string, args: string[], frame: Frame): void {
  frame.record([language === 'javascript' ? 'node' : language]).code = code;
  readCodeIn(language, code, args, frame);
}

function causeOf(error: unknown): Limit {
  if (error instanceof PastLimit) return error.limit;
  return error instanceof RangeError ? 'too-nested' : 'unreadable';
}
