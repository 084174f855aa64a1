import { onceEach } from '../../common/memo.js';
import { Recent } from '../../common/recent.js';
import { preview } from '../../common/redact.js';
import { callText } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import type { MisplacedRules } from '../../guards/rules-files/misplaced.js';
import { chatOf } from '../../state/chats.js';
import type { Home } from '../../state/home.js';
import type { OpenCall } from '../../state/open-calls.js';
import { policyFor } from '../decision.js';
import { leaveNotice, tellOwner } from '../flow/notices.js';
import { noteInHistory } from '../history.js';
import type { Services } from '../services.js';
import { misplacedNotice, mistakeNotice, takenOutNotice } from './wording.js';

// What the person is told about a rules file, in the course of a chat.

function tell(services: Services, caller: Caller, text: string): void {
  if (caller.outsider || caller.unattended) tellOwner(services, caller.hostName, text);
  else leaveNotice(services, { host: caller.hostName, chat: chatOf(caller), text });
}

/** Each mistake is told once. */
export function tellMistakes(services: Services, caller: Caller, paths: string[]): void {
  const { sidecar, home, settings } = services;
  const files = paths.flatMap((path) => home.rulesFiles.current(settings)[path] ?? []);
  for (const file of files) {
    const [mistake] = file.mistakes;
    if (!mistake || file.told === file.version) continue;
    sidecar.noteRulesFiles(home, settings, [{ ...file, told: file.version }]);
    tell(services, caller, `scar: ${mistakeNotice(file.path, mistake, caller)}`);
  }
}

const MAX_MISPLACED = 100;

const toldMisplacedIn = onceEach<Home, Recent<string, true>>(() => new Recent(MAX_MISPLACED));

/** Each file is told once while the daemon runs. */
export function tellMisplaced(services: Services, caller: Caller, files: MisplacedRules[]): void {
  const told = toldMisplacedIn(services.home);
  for (const file of files.filter(({ path }) => !told.get(path))) {
    told.set(file.path, true);
    tell(services, caller, `scar: ${misplacedNotice(file)}`);
  }
}

export async function checkRulesAfter(services: Services, { call, watchedRules }: OpenCall): Promise<void> {
  if (!watchedRules?.length) return;
  const { sidecar, home, settings, workers, deadline } = services;
  const { caller } = call;
  const input = { call: { ...call, actions: [] }, watched: watchedRules };
  const policy = policyFor(services, caller);
  const changes = (await workers.run({ task: 'rulesAfterCall', input, policy, characters: 0, deadline })) ?? [];
  sidecar.noteRulesFiles(
    home,
    settings,
    changes.map(({ file }) => file),
  );
  for (const { file, lost } of changes.filter((change) => change.lost.length)) {
    const text = takenOutNotice(file.path, lost, preview(call.masked ?? callText(call.actions), 80), caller);
    noteInHistory(services, caller, 'changed', text);
    tell(services, caller, text);
  }
}
