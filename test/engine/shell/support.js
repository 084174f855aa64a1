/** One command a line; `⏎` is a newline inside a command, `´` a backtick and `＄` a dollar sign. */
export const commands = (strings) =>
  strings.raw[0]
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('＄', '$'));
