import type { z } from 'zod';
import type { Params } from '../../proto/methods.js';
import { Refusal, type Outcome } from '../../proto/outcome.js';
import { tools, type checkArguments } from '../../proto/tools.js';
import { faultIn } from '../common/files.js';
import { preview } from '../common/redact.js';
import { Call } from './call.js';
import { textIn } from './file-tools.js';
import { forgetAsAsked } from './forget.js';
import { check, list } from './inspect.js';
import { denyInWords } from './learn.js';
import type { Asking } from './sidecar.js';
import { requireOwner, requirePerson } from './who.js';

export function checkAsGiven(asking: Asking, given: z.infer<typeof checkArguments>, sessionId = ''): Outcome {
  const { command, tool = 'terminal', arguments: args = { command } } = given;
  return check(asking, new Call(asking, tool, args, sessionId));
}

/** The tools that the model calls. */
export function runTool(asking: Asking, { tool, arguments: args, session_id, masked }: Params<'tool'>): Outcome {
  const given = <T>({ parameters }: { parameters: z.ZodType<T> }): T => {
    const parsed = parameters.safeParse(args);
    if (parsed.success) return parsed.data;
    const { key, text } = faultIn(parsed.error);
    throw new Refusal('bad_argument', `${text}.`, `Call ${tool} again with that corrected.`, { field: key });
  };
  switch (tool) {
    case 'scar_check':
      return checkAsGiven(asking, given(tools.scar_check), session_id);
    case 'scar_list':
      return list(asking, given(tools.scar_list).limit);
    case 'scar_forget':
      return forgetAsAsked(asking, given(tools.scar_forget).id, session_id);
    case 'scar_deny': {
      const { command, note } = given(tools.scar_deny);
      requirePerson(asking.who, 'scar deny <command>');
      requireOwner(asking.who, 'scar deny <command>');
      const result = denyInWords(
        asking,
        new Call(asking, 'terminal', { command }, session_id),
        textIn(masked?.command) || command,
        'agent',
      );
      return note ? { ...result, note: preview(note) } : result;
    }
    default:
      throw new Refusal('bad_argument', 'This daemon has no such tool.', 'Run `scar setup` to upgrade.', {
        field: 'tool',
      });
  }
}
