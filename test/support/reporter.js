// For `node --test`: a line for each top-level test, every failed assertion in full, and the totals.
import { relative } from 'node:path';
import { inspect } from 'node:util';

export default async function* report(events) {
  const totals = { passed: 0, failed: 0, skipped: 0 };
  for await (const { type, data } of events) {
    if (type === 'test:stderr') yield data.message;
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const file = relative('.', data.file ?? '.');
    if (type === 'test:fail') {
      totals.failed++;
      const { error } = data.details;
      yield `not ok ${file}: ${data.name}\n${inspect(error?.cause ?? error, { depth: 5 })}\n`;
      continue;
    }
    totals[data.skip ? 'skipped' : 'passed']++;
    if (data.nesting === 0) yield `ok ${file}: ${data.name} (${Math.round(data.details.duration_ms)} ms)\n`;
  }
  yield `\n${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped\n`;
}
