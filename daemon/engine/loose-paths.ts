import { basename, resolve } from 'node:path/posix';
import { isKnown } from '../common/unknown.js';
import type { Disk } from '../disk/disk.js';
import { Repository } from '../programs/git/repository.js';
import type { FileAction } from './call.js';

// Gemini CLI's file tools correct a path that leads nowhere.

/** Gemini CLI searches fifty folders, shallowest first. */
const MAX_NAMES = 20_000;
const MAX_FOLDERS = 500;

/** `@src/a` is `src/a`, unless a folder is really called `@src`. */
function withoutMention(path: string, cwd: string, disk: Disk): string {
  const [first = ''] = path.split('/', 1);
  if (!path.startsWith('@') || (first !== '@' && disk.exists(resolve(cwd, first)))) return path;
  return path.slice(1).replace(/^\/+/, '') || path;
}

function filesEndingIn(ending: string, cwd: string, disk: Disk): string[] {
  const ignored = Repository.around(cwd, disk)?.ignoreRules();
  const name = basename(ending);
  const found: string[] = [];
  const allowance = { left: MAX_NAMES };
  const folders = [disk.real(cwd)];
  for (const folder of folders) {
    for (const each of disk.list(disk.entry(folder), allowance) ?? []) {
      const path = resolve(folder, each.name);
      if (each.isFile() && each.name === name && path.endsWith(ending)) found.push(path);
      const isSearched = each.isDirectory() && each.name !== '.git' && folders.length < MAX_FOLDERS;
      if (isSearched && !ignored?.cover(path, true)) folders.push(path);
    }
  }
  return found;
}

/** The action on each file that its path may be taken for. An edit also finds a file by the end of its path. */
export function withPathsCorrected(action: FileAction, cwd: string, disk: Disk): FileAction[] {
  if (action.kind === 'patch' || !action.isLoose || !isKnown(cwd)) return [action];
  const path = withoutMention(action.path.replaceAll('\0', ''), cwd, disk);
  const isSearched = action.kind === 'edit' && !path.startsWith('/') && !disk.exists(resolve(cwd, path));
  const found = isSearched ? filesEndingIn(path.replaceAll('\\', '/'), cwd, disk) : [];
  // If several files fit, or its search finds none, Gemini CLI takes the path as it stands.
  return [...found, path].map((each) => ({ ...action, path: each }));
}
