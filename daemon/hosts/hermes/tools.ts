import type { z } from 'zod';
import { Refusal, type Outcome } from '../../../proto/outcome.js';
import { tools, type checkArguments } from '../../../proto/tools.js';
import { shellCall } from '../../actions/calls.js';
import { denyInWords } from '../../actions/commands/deny.js';
import { forgetAsAsked } from '../../actions/commands/forget.js';
import { check } from '../../actions/commands/inspect.js';
import { list } from '../../actions/commands/list.js';
import { requireOwner, requirePerson, type Services } from '../../actions/services.js';
import { faultIn } from '../../common/files.js';
import { preview } from '../../common/redact.js';
import { textIn, type Arguments } from '../../common/text.js';
import { hermesCall, type Sender } from './actions.js';
import { hasPart } from './parts.js';

export function checkAsGiven(
  services: Services,
  sender: Sender,
  given: z.infer<typeof checkArguments>,
): Promise<Outcome> {
  const { command = '', tool, arguments: args = {} } = given;
  return check(
    services,
    tool === undefined ? shellCall(services.home, sender.caller, command) : hermesCall(sender, tool, args),
  );
}

/** The tools that the model calls. `masked` is the same arguments after the host's redactor. */
export async function runTool(
  services: Services,
  asker: Sender,
  tool: string,
  args: Arguments,
  masked?: Arguments,
): Promise<Outcome> {
  // Anybody may have made a cron job, and its report may go to a group.
  const isJob = asker.caller.scheduled && hasPart(services.settings, 'tells outsiders less');
  const sender = isJob ? { ...asker, caller: { ...asker.caller, outsider: true } } : asker;
  const { caller } = sender;
  const given = <T>({ parameters }: { parameters: z.ZodType<T> }): T => {
    const parsed = parameters.safeParse(args);
    if (parsed.success) return parsed.data;
    const { key, text } = faultIn(parsed.error);
    throw new Refusal('bad_argument', `${text}.`, `Call ${tool} again with that corrected.`, { field: key });
  };
  switch (tool) {
    case 'scar_check':
      return checkAsGiven(services, sender, given(tools.scar_check));
    case 'scar_list':
      return list(services, caller, given(tools.scar_list).limit);
    case 'scar_forget':
      return forgetAsAsked(services, caller, given(tools.scar_forget).id);
    case 'scar_deny': {
      const { command, note } = given(tools.scar_deny);
      requirePerson(caller, 'scar deny <command>');
      requireOwner(caller, 'scar deny <command>');
      const call = shellCall(services.home, caller, command, textIn(masked?.command) || undefined);
      const result = await denyInWords(services, call, {
        action: 'block',
        where: 'everywhere',
        source: { kind: 'agent' },
      });
      return note ? { ...result, note: preview(note) } : result;
    }
    default:
      throw new Refusal('bad_argument', 'This daemon has no such tool.', 'Run `scar setup` to upgrade.', {
        field: 'tool',
      });
  }
}
