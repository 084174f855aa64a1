import type { z } from 'zod';
import { Refusal, type Outcome } from '../../proto/outcome.js';
import { tools, type checkArguments } from '../../proto/tools.js';
import { faultIn } from '../common/files.js';
import { preview } from '../common/redact.js';
import { textIn } from '../common/text.js';
import { requestFor, requireOwner, requirePerson, shellRequest, type Arguments, type Asking } from './asking.js';
import { forgetAsAsked } from './forget.js';
import { check } from './inspect.js';
import { denyInWords } from './learn.js';
import { list } from './list.js';

export function checkAsGiven(asking: Asking, given: z.infer<typeof checkArguments>): Promise<Outcome> {
  const { command = '', tool, arguments: args = {} } = given;
  return check(asking, tool === undefined ? shellRequest(asking, command) : requestFor(asking, tool, args));
}

/** The tools that the model calls. `masked` is the same arguments after the host's redactor. */
export async function runTool(asking: Asking, tool: string, args: Arguments, masked?: Arguments): Promise<Outcome> {
  const given = <T>({ parameters }: { parameters: z.ZodType<T> }): T => {
    const parsed = parameters.safeParse(args);
    if (parsed.success) return parsed.data;
    const { key, text } = faultIn(parsed.error);
    throw new Refusal('bad_argument', `${text}.`, `Call ${tool} again with that corrected.`, { field: key });
  };
  switch (tool) {
    case 'scar_check':
      return checkAsGiven(asking, given(tools.scar_check));
    case 'scar_list':
      return list(asking, given(tools.scar_list).limit);
    case 'scar_forget':
      return forgetAsAsked(asking, given(tools.scar_forget).id);
    case 'scar_deny': {
      const { command, note } = given(tools.scar_deny);
      requirePerson(asking.who, 'scar deny <command>');
      requireOwner(asking.who, 'scar deny <command>');
      const request = shellRequest(asking, command, { masked: textIn(masked?.command) || undefined });
      const result = await denyInWords(asking, request, 'agent');
      return note ? { ...result, note: preview(note) } : result;
    }
    default:
      throw new Refusal('bad_argument', 'This daemon has no such tool.', 'Run `scar setup` to upgrade.', {
        field: 'tool',
      });
  }
}
