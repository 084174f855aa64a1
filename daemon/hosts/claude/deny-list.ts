import { z } from 'zod';
import type { RuleKind } from '../../../proto/rules.js';
import { validate } from '../../common/files.js';
import { hasWildcard } from '../../common/wildcard.js';
import { ruleFromGlob, type Converted, type DenyList } from '../../engine/rules-file/deny-list.js';

// The `deny` and `ask` lists of Claude Code's settings, whose entries are `Tool` or `Tool(specifier)`.

const entries = z.array(z.unknown()).nullish();
const settings = z.object({ permissions: z.object({ deny: entries, ask: entries }).nullish() });

type List = 'deny' | 'ask';

/** The folder of the person's own settings. A project's settings have none. */
type UserFolder = string | undefined;

const EDIT_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];

/** The kind of rule that a tool's path becomes. */
const PATH_TOOLS = new Map<string, RuleKind>([
  ...EDIT_TOOLS.map((tool) => [tool, 'protect'] as const),
  ['Read', 'hide'],
]);

export function claudeDenyList(json: unknown, userFolder: UserFolder): DenyList {
  const { permissions } = validate(settings, json);
  return (['deny', 'ask'] as const).flatMap((list) =>
    (permissions?.[list] ?? []).map((entry): DenyList[number] =>
      typeof entry === 'string'
        ? [entry.trim(), convert(list, entry.trim(), userFolder)]
        : [JSON.stringify(entry), { unusable: 'it is not text' }],
    ),
  );
}

function convert(list: List, entry: string, userFolder: UserFolder): Converted {
  const open = entry.indexOf('(');
  if (open >= 0 && !entry.endsWith(')')) return { unusable: 'its bracket is not closed' };
  const tool = open < 0 ? entry : entry.slice(0, open).trim();
  const specifier = open < 0 ? '' : entry.slice(open + 1, -1).trim();
  const pathKind = PATH_TOOLS.get(tool);
  if (tool.startsWith('mcp__')) return mcpRule(list, tool, specifier);
  if (tool !== 'Bash' && !pathKind) return { unusable: 'scar has no rule for that tool' };
  if (!specifier || specifier === '*')
    return { unusable: 'it is about a whole tool, and a rule needs a command or a path' };
  if (!pathKind) return ruleFromGlob(list, specifier.replace(/:\*$/, ' *').replace(/\\([()])/g, '$1'));
  if (specifier.startsWith('!')) return { unusable: 'it makes an exception to another entry' };
  return { kind: pathKind, text: pathOf(specifier, userFolder), soft: list === 'ask' || undefined };
}

function mcpRule(kind: List, tool: string, specifier: string): Converted {
  const isOneTool = tool.split('__').length > 2 && !tool.includes('*') && !specifier;
  return isOneTool ? { kind, text: tool } : { unusable: 'a rule names one MCP tool in full' };
}

/** `//x` is absolute, `/x` starts where the settings are, and a bare name is found at any depth. */
function pathOf(specifier: string, userFolder: UserFolder): string {
  if (specifier.startsWith('//')) return specifier.slice(1);
  if (specifier.startsWith('/') && userFolder) return userFolder + specifier;
  const [anchor] = /^\.?\//.exec(specifier) ?? [];
  const path = specifier.slice(anchor?.length);
  const isOneName = !path.replace(/\/$/, '').includes('/');
  if (!isOneName || path === '~') return path;
  // In a rule, one name with a wildcard is found at any depth, and one without is at the top.
  if (hasWildcard(path)) return anchor === '/' ? `/${path}` : path;
  return anchor ? path : `**/${path}`;
}
