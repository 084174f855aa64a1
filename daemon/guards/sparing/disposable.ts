import type { Hearing } from '../hearing.js';

/** Whether nobody would miss what is at a real path. */
export function isDisposable(path: string, { equipment: { disk } }: Hearing): boolean {
  return disk.text(`${path}/CACHEDIR.TAG`)?.startsWith('Signature: 8a477f597d28d172789f06886806bc55') === true;
}
