import { resolve } from 'node:path/posix';
import { isKnown } from '../../common/unknown.js';
import { hasWildcard, inAnyCase, matchesPath, matchesWildcard } from '../../common/wildcard.js';
import { fold, isWithin } from '../../disk/paths.js';

// How git reads the paths that it is given: see "pathspec" in gitglossary(7).

const MAGIC = /^:(?:\(([^()]{0,200})\)|([/!^]{0,9}):?)/;

interface Pathspec {
  /** From the working folder, or absolute. */
  pattern: string;
  /** The words in brackets, such as `exclude` and `glob`. */
  magic: string[];
}

function parse(word: string, top: string): Pathspec {
  const [prefix = '', long = '', short = ''] = MAGIC.exec(word) ?? [];
  const magic = [...long.split(','), ...[...short].map((sign) => (sign === '/' ? 'top' : 'exclude'))];
  const path = word.slice(prefix.length);
  const pattern = magic.includes('icase') ? inAnyCase(path) : path;
  return { pattern: magic.includes('top') ? `${top}/${pattern}` : pattern || '.', magic };
}

const excludes = ({ magic }: Pathspec): boolean => magic.includes('exclude');
const isGlob = ({ pattern, magic }: Pathspec): boolean => hasWildcard(pattern) && !magic.includes('literal');

/** If every pathspec is an exclusion, git starts from the whole working folder. */
function includedBy(all: Pathspec[]): Pathspec[] {
  const included = all.filter((each) => !excludes(each));
  return included.length || !all.length ? included : [{ pattern: '.', magic: [] }];
}

/** Paths in the shell's syntax, whose trees hold all that some pathspecs can pick. */
export function pathsReachedBy(words: string[], top: string): string[] {
  return includedBy(words.map((word) => parse(word, top))).map((spec) => {
    if (!isGlob(spec) || !isKnown(spec.pattern)) return spec.pattern;
    const names = spec.pattern.replace(/\/$/, '').split('/');
    const last = names.at(-1) ?? '';
    // A star may stand for folders too, so only what follows the last one is surely part of a file's own name.
    const leaf = last.slice(Math.max(0, last.lastIndexOf('*')));
    return [...names.slice(0, names.findIndex(hasWildcard)), '**', leaf].join('/');
  });
}

/** A test of whether some pathspecs pick a file. It is given real paths. */
export function pickedBy(words: string[], top: string, cwd: string): (file: string) => boolean {
  const all = words.map((word) => parse(word, top));
  function matches(spec: Pathspec, file: string): boolean {
    const pattern = resolve(cwd, spec.pattern);
    if (isWithin(file, pattern)) return true;
    if (!isGlob(spec)) return false;
    // A wildcard in the repository's own path is a plain character.
    const [glob = '', name = ''] = [pattern, file].map((path) =>
      fold(isWithin(pattern, top) ? path.slice(top.length) : path),
    );
    // Unless it is quoted, the shell may have made it a folder's name.
    const mayBeFolder = !excludes(spec);
    const matchesByName = matchesPath(glob.split('/'), name.split('/'), mayBeFolder);
    return (
      (matchesByName && (mayBeFolder || spec.magic.includes('glob'))) ||
      (!spec.magic.includes('glob') && matchesWildcard(glob, name))
    );
  }
  // A plain path is left to the disk, which knows its links.
  const isLeftToDisk = (spec: Pathspec): boolean => !isGlob(spec) || !isKnown(spec.pattern);
  return (file) =>
    (!all.length || includedBy(all).some((spec) => isLeftToDisk(spec) || matches(spec, file))) &&
    !all.some((spec) => excludes(spec) && !spec.magic.some((word) => word.startsWith('attr')) && matches(spec, file));
}
