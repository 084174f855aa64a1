import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Directive } from '../../proto/methods.js';
import type { ShieldSettings } from '../../proto/settings.js';
import { inHome } from '../common/locations.js';
import { preview } from '../common/redact.js';
import type { Changes } from '../engine/paths/changes.js';
import { Audit, EXCERPT } from './audit.js';
import { operationsOf, targetOf, type Operation } from './operations.js';
import { ACTIONS, LABELS, permitted, TARGETS } from './policy.js';
import type { Action, Context, Standing, Target } from './policy.js';
import { pythonJson } from '../common/python-json.js';
import { Snapshots } from './snapshots.js';
import { MemoryFile } from './store.js';

export interface MemoryCall {
  tool: string;
  args: Record<string, unknown>;
  /** The command, code or paths of a call that is not to the memory tool. */
  text: string;
  changes: Changes;
  /** Part of the call could not be read. */
  unread: boolean;
}

/** What a call would do to one memory file, and which of that is not allowed. */
export interface Assessment {
  file: MemoryFile;
  context: Context;
  door: 'tool' | 'side' | 'unread';
  operations: Operation[];
  allowed: Action[];
  denied: Action[];
}

const WHERE: Record<Context, string> = {
  direct: '',
  review: ' [background review]',
  shared: ' [shared chat]',
  stranger: ' [sender not known to be the owner]',
  scheduled: ' [scheduled job]',
};

/** The memory files of one home, with their snapshots and log. */
export class Shield {
  readonly audit: Audit;
  readonly snapshots: Snapshots;
  readonly files: Record<Target, MemoryFile>;

  constructor(private readonly home: string) {
    const { shield, memories } = inHome(home);
    this.audit = new Audit(shield);
    this.snapshots = new Snapshots(join(shield, 'snapshots'));
    const file = (target: Target): MemoryFile => new MemoryFile(target, memories, shield, this.snapshots);
    this.files = { user: file('user'), memory: file('memory') };
  }

  /** Changes nothing. */
  assess(call: MemoryCall, standing: Standing, settings: ShieldSettings): Assessment[] {
    return TARGETS.flatMap((target) => {
      const file = this.files[target];
      const door = this.doorTo(file, call);
      if (!door) return [];
      const operations =
        door === 'tool' ? operationsOf(call.args, file.entries()) : ACTIONS.map((action) => ({ action, excerpt: '' }));
      const { context, allowed } = permitted(target, standing, settings);
      const denied = ACTIONS.filter(
        (action) => !allowed.includes(action) && operations.some((each) => each.action === action),
      );
      return [{ file, context, door, operations, allowed, denied }];
    });
  }

  private doorTo(file: MemoryFile, { tool, args, text, changes, unread }: MemoryCall): Assessment['door'] | undefined {
    if (tool === 'memory') return targetOf(args) === file.target ? 'tool' : undefined;
    if (changes.reaching(file.path).length || changes.mayHit(file.path)) return 'side';
    // What could not be read is refused only if it names the memory.
    const plain = unread ? text.replace(/["'\\]/g, '').toLowerCase() : '';
    const namesHome = ['.hermes', 'hermes_home', this.home.toLowerCase()].some((name) => plain.includes(name));
    return namesHome || plain.includes(`${file.target}.md`) ? 'unread' : undefined;
  }
}

/** The shield's answer. A card needs the owner's own chat, with somebody there to answer it. */
export function directiveFor(
  assessments: Assessment[],
  call: Pick<MemoryCall, 'tool' | 'args' | 'text'>,
  { mode }: ShieldSettings,
  canAsk: boolean,
): Directive | undefined {
  const violations = assessments.filter(({ denied }) => denied.length);
  const [first] = violations;
  if (!first || mode === 'observe') return undefined;
  const stores = violations.map(({ file }) => `the ${LABELS[file.target]}`).join(' and ');
  const door = { tool: '', side: ' [direct file edit]', unread: ' [call too long or complex to read]' }[first.door];
  const what = `${first.denied.map((action) => `'${action}'`).join('/')} in ${stores}${door}${WHERE[first.context]}`;
  if (mode === 'block' || !canAsk || violations.some(({ context }) => context !== 'direct')) {
    return {
      action: 'block',
      message: `memory-shield: ${what} is not allowed, and the call did not run. ${hint(first)}`,
    };
  }
  const lost = first.operations.flatMap((operation) => operation.lost ?? []).join(' | ');
  const fingerprint = createHash('sha256')
    .update(pythonJson([call.tool, call.args], true))
    .digest('hex')
    .slice(0, 12);
  return {
    action: 'approve',
    message: `memory-shield: allow ${what}? ${lost ? `This would go: ${preview(lost, EXCERPT)}` : preview(excerptOf(call), EXCERPT)}`,
    rule_key: `memory-shield:${first.file.target}:${first.denied.join('-')}:${fingerprint}`,
  };
}

export function excerptOf({ tool, args, text }: Pick<MemoryCall, 'tool' | 'args' | 'text'>): string {
  if (tool === 'memory')
    return operationsOf(args, [])
      .map(({ excerpt }) => excerpt)
      .join(' | ');
  return `${tool}${tool === 'write_file' || tool === 'patch' ? '' : ':'} ${text}`;
}

function hint({ door, context, allowed, operations, file }: Assessment): string {
  if (door === 'unread') return 'Split it into smaller calls, or leave the memory files out of it.';
  if (door === 'side') return 'Change memory with the memory tool, never through its files.';
  if (context === 'review') return 'Leave the owner profile as it is.';
  if (!allowed.length) return 'Write nothing to memory here; raise it with the owner directly.';
  if (!allowed.includes('replace')) {
    const elsewhere = context === 'direct' ? '' : " Facts can be changed only in the owner's direct chat.";
    return `Add a new${file.target === 'user' ? ', dated' : ''} entry with the correction instead.${elsewhere}`;
  }
  const { disguise, lost = '' } = operations.find(({ action }) => action === 'remove') ?? {};
  if (disguise === 'unknown') return 'An unknown operation counts as deleting. Use add, replace or patch.';
  if (disguise === 'lossy') {
    return `A replace overwrites the whole entry, so this one would also drop: "${preview(lost, EXCERPT)}" Send the whole entry again, with the correction made and its other sentences kept.`;
  }
  return 'Do not delete entries; a placeholder counts as deleting. Replace the entry with the correct text, or ask the owner to type /memory-shield forget <text>.';
}
