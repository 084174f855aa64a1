import { join } from 'node:path';
import type { MemoryTarget } from '../../engine/call.js';
import type { Layout } from '../layout.js';
import { Audit } from './audit.js';
import { MemoryFile } from './memory-file.js';
import { Snapshots } from './snapshots.js';

/** The memory files of one home, with their snapshots and the shield's log. */
export class MemoryStore {
  readonly audit: Audit;
  readonly snapshots: Snapshots;
  readonly files: Record<MemoryTarget, MemoryFile>;

  constructor({ shield, memoryFiles }: Layout) {
    this.audit = new Audit(shield);
    this.snapshots = new Snapshots(join(shield, 'snapshots'));
    const file = (target: MemoryTarget): MemoryFile =>
      new MemoryFile(target, memoryFiles[target], shield, this.snapshots);
    this.files = { user: file('user'), memory: file('memory') };
  }
}
