import type { Family } from '../../../proto/family.js';
import type { Invocation } from '../invocation.js';

/** Targets that are paths. Each kind has its finder in targets.ts. */
export const FILE_TARGETS = ['files', 'devices', 'repository', 'git paths', 'discarded paths', 'project'] as const;

export type TargetKind =
  | (typeof FILE_TARGETS)[number]
  | 'pushed branches'
  | 'branches'
  | 'overwritten branches'
  | 'processes'
  | 'services'
  | 'profiles'
  | 'containers'
  | 'images'
  | 'kubernetes'
  | 'names'
  | 'objects'
  | 'addresses'
  | 'destinations'
  | 'tables';

/** The kinds of named target. Each has its finder in named-targets.ts. */
export type PlaceKind =
  | 'pushed branches'
  | 'branches'
  | 'containers'
  | 'volumes'
  | 'images'
  | 'services'
  | 'kubernetes'
  | 'releases'
  | 'addresses'
  | 'tables';

export type LossKind = 'history' | 'data' | 'volumes' | 'objects' | 'remote files' | 'resource' | 'device';

/** One use of a family's command. */
interface FamilyUse {
  tokens: string[];
  operands: string[];
  invocation: Invocation;
}

/** All that scar knows about a built-in family. A person's own has only the part that the settings can say. */
export interface FamilyRow extends Family {
  /** What an exception has to cover. */
  targets: TargetKind;
  /** The named places that its scars guard. */
  places?: PlaceKind;
  /** What the command destroys for good. Absent if a copy, a reflog, a restart or a rebuild brings everything back. */
  loses?: LossKind;
  /** Whether one use of the command has that loss. By default, every use has. */
  losesIf?(use: FamilyUse): boolean;
  /** What to call it in place of `name`, by its further tokens in alphabetical order. */
  plainly?: Record<string, string>;
}
