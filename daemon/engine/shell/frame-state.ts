import type { Invocation, TrailStep } from '../invocation.js';
import type { Input } from './reader.js';
import type { Scope, Source } from './scope.js';

/** What a frame holds. It is replaced, and never changed in place. */
export interface State {
  scope: Scope;
  trail: readonly TrailStep[];
  branches: readonly number[];
  input: Input;
  remote: boolean;
  /** False inside `bash -c` and the like, where the shell is known. */
  mayBeZsh: boolean;
  when: Invocation['when'];
  /** All that is read here is doubtful. */
  inDoubt: boolean;
  /** The reader's count of doubts when this command began; Infinity between commands. */
  doubtsAtStart: number;
  source: Source;
  position: number;
}

export function changed(state: State, changes: Partial<State>): State {
  // Spelled out, since spreading costs several times as much, and every command takes a few frames.
  return {
    scope: changes.scope ?? state.scope,
    trail: changes.trail ?? state.trail,
    branches: changes.branches ?? state.branches,
    input: changes.input ?? state.input,
    remote: changes.remote ?? state.remote,
    mayBeZsh: changes.mayBeZsh ?? state.mayBeZsh,
    when: changes.when ?? state.when,
    inDoubt: changes.inDoubt ?? state.inDoubt,
    doubtsAtStart: changes.doubtsAtStart ?? state.doubtsAtStart,
    source: changes.source ?? state.source,
    position: changes.position ?? state.position,
  };
}
