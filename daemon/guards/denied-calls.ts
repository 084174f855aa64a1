import { basename } from 'node:path/posix';
import type { Denial } from '../../proto/notes.js';
import { lazily } from '../common/memo.js';
import type { Disk } from '../disk/disk.js';
import { editsFile } from '../engine/call.js';
import type { Invocation } from '../engine/invocation.js';
import { readsIn } from '../engine/reads.js';
import { fingerprintOf, isSameWork, linesIn, workingIn, workOf } from '../engine/shapes/denials.js';
import { plainWordsOf } from '../engine/shapes/words.js';
import { WRITE, type CommandLine } from '../programs/program.js';
import { shown, type DeniedFinding, type DeniedSubject } from './finding.js';
import type { GuardInput } from './input.js';
import { stopping } from './pass-key.js';
import { effectsOnFile } from './protection.js';

/** A call's repeats of what the person has refused in its chat. */
export interface Repeats {
  findings: DeniedFinding[];
  /**
   * The keys of the repeated denials, which a Yes releases. They are given even for an edit that is left to the host's
   * own card.
   */
  keys: string[];
}

interface Repeat {
  key: string;
  at: number;
  invocation: Invocation;
  subject: DeniedSubject;
}

/** Finds the work that the person denied earlier in this chat. A No that left no scar still holds there. */
export function findRepeats(input: GuardInput): Repeats {
  const denials = Object.entries(input.chat.denied);
  if (!denials.length) return { findings: [], keys: [] };
  const edits = repeatedEdits(denials, input);
  const others = [...repeatedWork(denials, input), ...repeatedReads(denials, input)];
  const keys = [...new Set([...edits, ...others].map(({ key }) => key))];
  const [first, ...further] = input.call.actions.some(editsFile) ? others : [...others, ...edits];
  if (!first) return { findings: [], keys };
  const stops = stopping(input, [first.invocation, ...further.map(({ invocation }) => invocation)]);
  const subject = { ...first.subject, name: shown(first.subject.name) };
  return { findings: [{ guard: 'denied', strength: 'ask', ...stops, deniedAt: first.at, subject }], keys };
}

function repeatedWork(denials: [string, Denial][], { analysis, disk }: GuardInput): Repeat[] {
  return workingIn(analysis.invocations).flatMap((invocation) => {
    const fingerprint = fingerprintOf(invocation);
    return linesIn(invocation).flatMap((line) => {
      const work = workOf(line, invocation, disk);
      const same = denials.filter(([key, denial]) => key === fingerprint || isSameWork(work, denial));
      return same.map(([key, { at }]) => ({ key, at, invocation, subject: subjectOf(line, invocation, disk) }));
    });
  });
}

function subjectOf(line: CommandLine, invocation: Invocation, disk: Disk): DeniedSubject {
  if (line.program === WRITE) return { does: 'write', name: line.args.join(' ') };
  const name = invocation.program.includes('.') ? invocation.program : line.program;
  return { does: 'run', name: [name, ...plainWordsOf(line, invocation, disk).subcommands].join(' ') };
}

function repeatedReads(denials: [string, Denial][], input: GuardInput): Repeat[] {
  const all = lazily(() => readsIn(input));
  return denials.flatMap(([key, { at, reads }]) => {
    if (reads === undefined) return [];
    return all()
      .filter(({ path }) => input.disk.locate(path, true).some(({ real }) => real === reads))
      .map(({ invocation }) => ({ key, at, invocation, subject: { does: 'read', name: basename(reads) } }));
  });
}

function repeatedEdits(denials: [string, Denial][], input: GuardInput): Repeat[] {
  return denials.flatMap(([key, { at, changes }]) => {
    const effects =
      changes === undefined ? [] : effectsOnFile(changes, input).filter(({ kind }) => kind !== 'attributes');
    const subject = { does: 'change', name: basename(changes ?? '') } as const;
    return effects.map(({ invocation }) => ({ key, at, invocation, subject }));
  });
}
