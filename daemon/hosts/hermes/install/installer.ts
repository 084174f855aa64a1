import { existsSync } from 'node:fs';
import { check, warn } from '../../checks.js';
import type { Installer, SetupScope } from '../../host.js';
import { isOnPath } from '../../steps.js';
import { hermesHome, inHome, rootOf } from '../layout.js';
import { checksElsewhere, profileChecks } from './checks.js';
import { allHomes, hasShim, installShim, originalCopies, otherHomes, removeShim, upgradeShim } from './shim.js';

const profilesIn = ({ home, everywhere }: SetupScope): string[] => (everywhere ? [home, ...otherHomes(home)] : [home]);

function originalPluginNotes(home: string): string[] {
  const { shim } = inHome(home);
  return originalCopies(home).map(
    (copy) =>
      `The original plugin is in ${copy}. To use it, move it to ${shim} and run \`hermes plugins enable scar\`.`,
  );
}

export const HERMES_INSTALLER: Installer = {
  isFound: () => existsSync(rootOf(hermesHome())) || isOnPath('hermes'),
  homes: ({ home }) => [...(hasShim(home) ? [home] : []), ...otherHomes(home)],
  install: ({ home }) => [...installShim(home), ...otherHomes(home).flatMap(upgradeShim)],
  upgrade: ({ home }) => [home, ...otherHomes(home)].flatMap(upgradeShim),
  remove: (target) => ({ steps: profilesIn(target).flatMap(removeShim), homes: profilesIn(target) }),
  diagnose: async ({ home }, statusOf) => [
    ...(await profileChecks(home, statusOf)),
    ...(await checksElsewhere(home, statusOf)),
    ...check('hermes program', () =>
      isOnPath('hermes')
        ? undefined
        : warn('`hermes` is not on PATH, so it may not be installed.', 'If it is, you need do nothing.'),
    ),
  ],
  restart: 'Restart any chat that is open, and a gateway with `hermes gateway restart`.',
  notesAfterRemoval: ({ home, everywhere }) =>
    (everywhere ? [home, ...allHomes(home)] : [home]).flatMap(originalPluginNotes),
};
