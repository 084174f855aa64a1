import { basename, dirname, relative } from 'node:path/posix';
import { setOf } from '../common/lists.js';
import type { Disk } from '../disk/disk.js';
import { child, isWithin } from '../disk/paths.js';
import { Repository } from '../programs/git/repository.js';

// prettier-ignore
const OUTPUTS: [manifests: string, names: string][] = [
  ['package.json', `.angular .astro .docusaurus .next .nuxt .output .parcel-cache .svelte-kit .turbo .vite build coverage dist out
    storybook-static`],
  ['Cargo.toml pom.xml build.sbt', 'target'],
  ['build.gradle build.gradle.kts', 'build .gradle'],
  ['pyproject.toml setup.py setup.cfg', 'build dist htmlcov'],
  ['CMakeLists.txt meson.build', 'build'],
  ['mix.exs dune-project', '_build'],
  ['pubspec.yaml', 'build .dart_tool'],
  ['Package.swift', '.build'],
];

const ROWS = OUTPUTS.map(([manifests, names]) => ({ manifests: setOf(manifests), names: setOf(names) }));

/** The folders that a new manifest or .gitignore could make look like build output. */
export function outputsBeside(file: string): string[] {
  const rows = ROWS.filter(({ manifests }) => manifests.has(basename(file)) || basename(file) === '.gitignore');
  return [...new Set(rows.flatMap(({ names }) => [...names]))].map((name) => child(dirname(file), name));
}

export function hasNameOfOutput(folder: string): boolean {
  return ROWS.some(({ names }) => names.has(basename(folder)));
}

/** A folder, there or not, that git ignores, with no tracked file, and with a usual name for the manifest beside it. */
export function isBuildOutput(folder: string, disk: Disk): boolean {
  const manifests = ROWS.flatMap((row) => (row.names.has(basename(folder)) ? [...row.manifests] : []));
  if (!manifests.some((name) => disk.entry(child(dirname(folder), name)).kind === 'file')) return false;
  const repository = Repository.around(dirname(folder), disk);
  if (!repository?.ignoreRules().cover(folder, true)) return false;
  const name = relative(repository.top, folder);
  return ![...repository.tracked.keys()].some((tracked) => isWithin(tracked, name));
}
