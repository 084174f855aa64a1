import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { count, oneLine, quoteIfNeeded } from '../../common/text.js';
import { check, ok, warn, type Check } from '../../hosts/checks.js';
import { CLAUDE } from '../../hosts/claude/program.js';
import { inHome } from '../../hosts/hermes/layout.js';
import { hostFolder } from '../../hosts/hooked/plugin.js';
import { ask, callerFor } from '../ask.js';
import { call } from '../client.js';

// Doctor's checks of the rules files, and of the hosts' deny lists that have not been taken over.

/** The nearest folder with Claude Code's settings, from this one up to the repository's top. */
function projectSettings(folder = process.cwd()): string[] {
  const file = join(folder, CLAUDE.folder.usual, 'settings.json');
  if (existsSync(file)) return [file];
  return existsSync(join(folder, '.git')) || dirname(folder) === folder ? [] : projectSettings(dirname(folder));
}

export async function rulesChecks(home: string): Promise<Check[]> {
  return [...(await mistakeChecks(home)), ...(await denyListChecks(home))];
}

async function mistakeChecks(home: string): Promise<Check[]> {
  const listing = await ask('scar', ['list'], { home });
  const files = (listing.rules_files ?? []) as { file: string; rules: unknown[]; mistake?: string }[];
  const misplaced = (listing.misplaced_rules ?? []) as string[];
  const ofFiles = files.flatMap(({ file, rules, mistake }) =>
    check('rules', () => (mistake ? warn(oneLine(mistake), `Correct ${file}.`) : ok(`${rules.length} in ${file}`))),
  );
  return [
    ...ofFiles,
    ...misplaced.flatMap((notice) => check('rules', () => warn('A rules file is not read.', notice))),
  ];
}

async function denyListChecks(home: string): Promise<Check[]> {
  const files = new Set([...projectSettings(), join(hostFolder(CLAUDE), 'settings.json'), inHome(home).config]);
  const checks: Check[] = [];
  for (const file of [...files].filter((each) => existsSync(each))) {
    const { rules } = (await call('import', { caller: await callerFor({ home }), file, dry_run: true })) as {
      rules?: string[];
    };
    if (!rules?.length) continue;
    const detail = `${file} has ${count(rules.length, 'rule')} that scar could hold in every host and wording.`;
    checks.push(
      ...check('deny list', () => warn(detail, `To take that over, type: scar import ${quoteIfNeeded(file)}`)),
    );
  }
  return checks;
}
