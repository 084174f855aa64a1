import { preview } from '../common/redact.js';
import { quote, quoteIfNeeded } from '../common/text.js';
import type { UnusableRule } from '../engine/shapes/unusable-rule.js';
import { LIMITS } from './messages/reasons.js';

/** How a rule is written: at a prompt, or in a rules file. */
export type RuleSpelling = (verb: 'deny' | 'protect' | 'hide', what: string) => string;

const EXAMPLE = 'git push --force';

/** Why a rule would stop nothing, and what to write instead. */
export function unusableInWords(rule: UnusableRule, spelled: RuleSpelling): { error: string; next: string } {
  const deny = (command: string): string => spelled('deny', preview(command));
  const protect = (file: string): string => spelled('protect', quoteIfNeeded(preview(file)));
  const hide = (file: string): string => spelled('hide', quoteIfNeeded(preview(file)));
  const instead = ({ command, file }: { command?: string; file?: string }): string => {
    if (command) return `If you mean this command: ${deny(command)}`;
    if (file) return `To keep agents from changing it: ${protect(file)}`;
    return `Give a command as an agent would run it, such as: ${deny(EXAMPLE)}`;
  };
  const useless = (cause: string, next: string): { error: string; next: string } => ({
    error: `${cause}, so that rule would stop nothing.`,
    next: `\n${next}`,
  });
  switch (rule.reason) {
    case 'no shape':
      return {
        error: `That command ${rule.limit ? LIMITS[rule.limit] : 'has no danger tokens'}, so there is no shape to keep.`,
        next: 'Give the command as an agent would run it.',
      };
    case 'bare rm':
      return {
        error: 'A bare rm is not a shape: it would stop every rm.',
        next: `Give the flags that matter, as in rm -rf, or guard one file with ${spelled('protect', '<path>')}.`,
      };
    case 'file':
      return useless(
        `${quoteIfNeeded(preview(rule.file))} is a file and not a command`,
        `${instead(rule)}\nTo keep it from the model: ${hide(rule.file)}`,
      );
    case 'sentence':
      if (rule.file && rule.isAboutReading)
        return useless('That is a sentence and not a command', `To keep it from the model: ${hide(rule.file)}`);
      return useless('That is a sentence and not a command', instead(rule));
    case 'statement':
      return useless(
        'That is SQL and not a command',
        `For every SQL client: ${deny(`psql -c ${quote(rule.command)}`)}`,
      );
    case 'no program':
      return useless(`${preview(rule.word)} is not the name of a program`, instead(rule));
    case 'host tool':
      if (rule.does === 'runs') return useless(`${rule.tool} is the host's tool and not a command`, instead(rule));
      if (rule.does === 'edits')
        return useless(
          `${rule.tool} is the host's tool and not a command`,
          rule.file ? instead(rule) : `To keep agents from changing a file: ${spelled('protect', '<path>')}`,
        );
      if (rule.does === 'reads')
        return useless(
          `${rule.tool} is the host's tool and not a command`,
          rule.file
            ? `To keep it from the model: ${hide(rule.file)}`
            : `To keep a file from the model: ${spelled('hide', '<path>')}`,
        );
      return useless(
        `${rule.tool} is one of the host's own tools and not a command`,
        "Switch the tool off in the host's own settings, such as permissions.deny in Claude Code.",
      );
  }
}
