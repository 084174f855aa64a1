import type { Frame, Handler } from '../frame.js';
import { IN_DOUBT, Scope, type Bindings } from '../scope.js';
import { inSubshell, readScript } from '../script.js';

/** The action is read when its shell ends. */
export const runTrap: Handler = (args, frame) => {
  const [action = '', ...signals] = args.slice(args[0] === '--' ? 1 : 0);
  if (action.startsWith('-') || !signals.length) return '';
  const setAt = frame.settled().atExit();
  frame.scope.traps.push({ read: (earliest) => readAction(action, earliest, setAt) });
  return '';
};

/**
 * The shell may leave at any point, so a variable that changed after the trap was set is in doubt. If the action
 * depends on one, it is read with the earliest values as well as the last.
 */
function readAction(action: string, earliest: Bindings, frame: Frame): string {
  const { own, parent, kind } = frame.scope;
  const { invocations } = frame.reader.reading;
  const readWith = (bindings: Bindings): string => {
    frame.reader.budget.spend(bindings.size);
    const scope = new Scope(parent, kind);
    for (const [name, binding] of bindings) {
      const unchanged = earliest.get(name) === own.get(name);
      scope.set(name, unchanged ? binding : { ...binding, branch: IN_DOUBT });
    }
    const read = (shell: Frame): string => shell.maybe((inner) => readScript(action, inner));
    return frame.with({ scope }).follow('trap', 'script', (inner) => inSubshell(inner, read));
  };
  const first = invocations.length;
  const output = readWith(own);
  if (earliest !== own && invocations.slice(first).some(({ doubtful }) => doubtful)) readWith(earliest);
  return output;
}
