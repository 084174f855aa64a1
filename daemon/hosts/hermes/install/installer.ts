import { existsSync } from 'node:fs';
import { passed } from '../../checks.js';
import type { Installer, SetupScope } from '../../host.js';
import { isOnPath } from '../../steps.js';
import { hermesHome, inHome, rootOf } from '../layout.js';
import { checksElsewhere, profileChecks, runSetup, shimChecks } from './checks.js';
import { allHomes, hasShim, installShim, originalCopies, otherHomes, removeShim } from './shim.js';

const RESTART =
  'Restart any running Hermes chat or gateway (`hermes gateway restart`): it loads plugins only at start.';

const profilesIn = ({ home, everywhere }: SetupScope): string[] => (everywhere ? [home, ...otherHomes(home)] : [home]);

function setupNotes({ home }: SetupScope): string[] {
  const outdated = otherHomes(home).filter((other) => !passed(shimChecks(other)));
  return [
    RESTART,
    ...outdated.map((other) => `The shim in another profile needs attention. ${runSetup(other)}`),
    'The memory shield is off by default. `scar set memory_shield.enabled true` turns it on, and ' +
      '`scar import` brings over an old memory-shield configuration.',
  ];
}

function originalPluginNotes(home: string): string[] {
  const { shim } = inHome(home);
  return originalCopies(home).map(
    (copy) =>
      `The original plugin is in ${copy}. To use it, move it to ${shim} and run \`hermes plugins enable scar\`.`,
  );
}

function uninstallNotes({ home, everywhere }: SetupScope): string[] {
  const profiles = (everywhere ? [home, ...allHomes(home)] : [home]).filter((each) => existsSync(each));
  return profiles.length ? [...profiles.flatMap(originalPluginNotes), RESTART] : [];
}

export const HERMES_INSTALLER: Installer = {
  isFound: () => existsSync(rootOf(hermesHome())) || isOnPath('hermes'),
  homes: ({ home }) => [...(hasShim(home) ? [home] : []), ...otherHomes(home)],
  install: ({ home }) => installShim(home),
  // Each profile's shim is upgraded when that profile is named.
  upgrade: () => [],
  remove: (target) => ({ steps: profilesIn(target).flatMap(removeShim), homes: profilesIn(target) }),
  diagnose: async ({ home }, statusOf, isThorough) => [
    ...(await profileChecks(home, statusOf)),
    ...(isThorough ? await checksElsewhere(home, statusOf) : []),
  ],
  notesAfter: (command, target) => (command === 'setup' ? setupNotes(target) : uninstallNotes(target)),
};
