import { readingsOf, type Options, type OptionSpec } from '../../../programs/options.js';
import type { Frame } from '../frame.js';

/**
 * An option that no table knows must not hide the command behind it, so that is read both ways: as if the option
 * took no value, and as if it took one. All but the usual reading are doubtful. Returns the first that applied.
 */
export function eachReading(
  args: readonly string[],
  spec: OptionSpec,
  keep: number,
  frame: Frame,
  read: (options: Options, frame: Frame) => string | undefined,
): string | undefined {
  const [usual, ...others] = readingsOf(args, spec, keep);
  const start = frame.settled();
  let output = usual && read(usual, frame);
  for (const options of others) {
    frame.reader.budget.spend(args.length);
    const printed = read(options, start.branched().with({ inDoubt: true }).begin());
    output ??= printed;
  }
  return output;
}
