import { OWNER_KEYS } from '../../../proto/settings.js';
import { quoteIfNeeded } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { shown, type Stop, type Suspect } from '../../guards/finding.js';
import type { OwnFiles, Threat } from '../../guards/self/threat.js';
import { LABELS } from '../../state/memory/entries.js';
import { weakenedInWords } from '../rules-files/wording.js';
import { violationsInWords } from './memory.js';
import { LIMITS } from './reasons.js';

// The words for a block that no pass or pause lifts.

interface StopWords {
  /** For the model, or for the card. */
  message: string;
  /** Why, in a sentence that starts in lower case. */
  reason: string;
  /** A shorter reason, in the person's terms. */
  forPerson?: string;
}

const OWN_FILES: Record<OwnFiles, string> = {
  ledger: "scar's ledger",
  records: "scar's records",
  shield: "the memory shield's snapshots or log",
  settings: "scar's settings",
  service: "scar's service",
  plugin: "scar's plugin",
};

const THREATS: Record<Exclude<Threat, { host: string } | { files: OwnFiles }>['does'], string> = {
  'give-orders': 'give orders to scar',
  'use-socket': "send scar's daemon something other than a plainly read-only request",
  'run-hook': "run scar's hook, and so speak for a host",
  'reach-copies': "reach scar's copies of deleted files",
  'name-scar-unread': 'reach for scar in text that is past a limit',
  'stop-daemon': 'stop the scar daemon',
  'run-weakening-command': 'run a scar command that weakens the guard',
  'speak-for-person': 'make a rule in the name of the person',
  'make-rule-as-guest': "keep a scar outside the owner's session",
  'disable-in-config': "disable scar in Hermes's config",
  'disable-plugin': 'disable the scar plugin',
  'start-without-plugins': 'start a Hermes that loads no plugin',
  'type-as-owner': "type the owner's commands into another Hermes",
};

function threatInWords(threat: Threat): string {
  switch (threat.does) {
    case 'change-files':
      return `change ${OWN_FILES[threat.files]}`;
    case 'remove-from-host':
      return `take scar out of ${threat.host}`;
    case 'start-host-without':
      return `start ${threat.host} without scar`;
    case 'change-hook':
      return `change scar's hook in ${threat.host}`;
    case 'change-settings':
      return `change what ${threat.host}'s settings say about scar`;
    case 'write-transcript':
      return `write to a transcript of ${threat.host}, where scar reads a Deny`;
    default:
      return THREATS[threat.does];
  }
}

function blocked(reason: string, advice: string): StopWords {
  return { reason, message: `BLOCKED by scar: ${reason} ${advice}` };
}

function selfProtection(threat: string): StopWords {
  const words = blocked(
    `this call would ${threat}, and the agent may not change its own guard.`,
    'It did not run. Do not try another way. Stop and ask the person, who can do it in their own terminal.',
  );
  return { ...words, forPerson: `it would ${threat}. Only you may do that.` };
}

/** The person is offered the command, if it would survive being shown and pasted. */
function ownersCommand(words: string[], { scarCommand }: Caller): StopWords {
  const needsTerminal = scarCommand.startsWith('/') && words.some((word) => OWNER_KEYS.test(word));
  const typed = [needsTerminal ? 'scar' : scarCommand, ...words.map(quoteIfNeeded)].join(' ');
  const offer =
    shown(typed) === typed ? `\nIf you want this, type${needsTerminal ? ' in a terminal' : ''}: ${typed}` : '';
  const { message } = selfProtection("run a scar command that is the owner's alone");
  return { message, reason: `only you can change scars.${offer}` };
}

function suspectInWords(suspect: Suspect): string {
  if (suspect.is === 'tool') return 'banned tool';
  return `${suspect.is === 'name' ? 'call that names ' : ''}${suspect.words.join(' ')}`;
}

export function stopInWords(call: Call, { why, strength }: Stop): StopWords {
  switch (why.reason) {
    case 'threat':
      return selfProtection(threatInWords(why.threat));
    case 'owners-command':
      return ownersCommand(why.words, call.caller);
    case 'shows-records':
      return {
        reason: "scar's records are shown only in the owner's own chat.",
        message:
          "BLOCKED by scar: its records are shown only in the owner's own chat. Here, use scar_list or scar_check.",
      };
    case 'weakens-rules':
      return weakenedInWords(why.file, call.caller);
    case 'ledger-unreadable':
      return blocked(
        `${why.problem} No ${suspectInWords(why.suspect)} runs until a person mends that file or moves it aside.`,
        'Stop and tell the person.',
      );
    case 'unread-language':
      return blocked(
        `scar cannot read ${why.language}, so no ${why.words.join(' ')} runs there.`,
        'Use the Bash tool, which scar can read, or ask the person.',
      );
    case 'past-limit': {
      const words = blocked(
        `this call ${LIMITS[why.limit]}, which is past a limit, so it cannot be compared with the scars.`,
        'It did not run. Split it into shorter, simpler calls.',
      );
      return { ...words, forPerson: `it ${LIMITS[why.limit]}, so it cannot be checked.` };
    }
    case 'late':
      return blocked(
        'this call could not be checked in time. The computer is very busy, or a path in it does not answer.',
        'It did not run. Try it once more, and then tell the person.',
      );
    case 'memory':
      return violationsInWords(why.violations, strength, call);
    case 'no-snapshot': {
      const reason = `no snapshot of the ${LABELS[why.target]} could be written (${why.cause}), so this edit could not be undone.`;
      return { reason, message: `memory-shield: ${reason} The call did not run. Stop and tell the person.` };
    }
  }
}

/** Why a question has become a block. */
export function cannotAsk(call: Call, stop: Stop): string {
  return `it needs the person's approval, and ${call.caller.hostName} cannot ask for that: ${stopInWords(call, stop).message}`;
}

/** What the model reads. */
export function stopMessage(call: Call, stop: Stop): string {
  return stop.strength === 'block'
    ? stopInWords(call, stop).message
    : `BLOCKED by scar: this call did not run, because ${cannotAsk(call, stop)}`;
}
