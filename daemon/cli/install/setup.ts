import { locations } from '../../common/locations.js';
import { objectIn, printable } from '../../common/text.js';
import { passed, type Check } from '../../hosts/checks.js';
import { jsonIn } from '../../hosts/hooked/settings.js';
import type { Host } from '../../hosts/host.js';
import { fileText, save, type SetupStep } from '../../hosts/steps.js';
import { ask } from '../ask.js';
import { CliError, EXIT } from '../exit.js';
import { isTerminal, saysYes } from '../question.js';
import { checksIn, examineInstallation, report, type Examination } from './checks.js';
import { hostsToSetUp, installedHosts, targetOf, type SetupOptions } from './choice.js';
import { availableManager, background, refuseLongSocket, startDaemon, stopDaemon } from './managers.js';
import { linkProgram } from './path.js';
import { perform } from './perform.js';
import { bringTogether } from './shared-home.js';

const COPY = `a private copy of each project that an agent works in, secrets included.
Whatever a call does to its files can then be undone for a week.`;
const QUESTION = `scar can keep ${COPY}
It can also ask you before what cannot be undone, such as dropping a table.`;

const THINGS_TO_TRY = `Three things to try:
1. Say No when an agent wants to run rm -rf, and see what scar has kept:
   scar list
2. Make a rule, with a reason that agents are told:
   scar deny --why "commit to a branch instead" git stash
3. See the files that can be put back:
   scar undo`;

function installService(): SetupStep[] {
  const manager = availableManager();
  const running = manager.isInstalled() ? manager : background;
  const files = Object.entries(manager.files());
  return [
    { says: 'stop the daemon, if one runs', run: () => stopDaemon(running) },
    ...files.map(([file, text]) => ({ says: `write ${file}`, run: () => save(file, text) })),
    {
      says: `start the daemon as ${manager.name}`,
      run() {
        manager.enable();
        return startDaemon(manager);
      },
    },
  ];
}

function setting(key: string, value: string): SetupStep {
  return {
    says: `set ${key} to ${value}`,
    async run() {
      const { ok, text } = await ask('scar', ['set', key, value], {});
      if (!ok) throw new CliError(text);
    },
  };
}

function isUndoUnchosen(): boolean {
  const settings = jsonIn(fileText(locations.settings));
  const { undo, reach } = objectIn(settings);
  return settings !== undefined && undo === undefined && reach !== 'classic';
}

/** A No is stored too, so that an upgrade does not ask again. */
async function askAboutUndo({ dryRun }: SetupOptions): Promise<SetupStep[]> {
  if (dryRun || !isTerminal() || !isUndoUnchosen()) return [];
  const { ask_first } = objectIn(jsonIn(fileText(locations.settings)));

  console.log(QUESTION);
  const isWanted = await saysYes('Turn both on?', 'yes');
  if (isWanted === undefined) throw new CliError('Nothing was changed.');
  console.log();
  if (!isWanted) return [setting('undo', 'spared')];
  return [setting('undo', 'all'), ...(ask_first ? [] : [setting('ask_first', 'irreversible')])];
}

const faultsIn = (checks: Check[]): string[] =>
  checks.filter(({ state }) => state !== 'ok').map(({ detail, fix }) => `${detail} ${fix}`);

function hostLine({ name, installer }: Host, checks: Check[]): string {
  const [first, ...others] = faultsIn(checks);
  if (!first) return `${name}: guarded. ${installer.restart}`;
  const state = passed(checks) ? `set up. ${installer.restart}` : 'needs attention.';
  return [`${name}: ${state}`, first, ...others].join('\n  ');
}

function summary(found: Examination): string {
  const { own, hosts, notSetUp, status } = found;
  const paragraphs = [
    [...faultsIn(own), availableManager().caveat(), status?.summary?.[1]],
    isUndoUnchosen() ? [`scar keeps ${COPY}`, 'To keep nothing: scar set undo off'] : [],
    [
      ...[...hosts].map(([host, checks]) => hostLine(host, checks)),
      ...notSetUp.map(({ id, name }) => `${name}: found, but not guarded. Type: scar setup --host ${id}`),
    ],
    [passed(checksIn(found)) ? THINGS_TO_TRY : 'Mend what is named above, and then type: scar doctor'],
  ];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export async function setup(options: SetupOptions): Promise<void> {
  refuseLongSocket();
  const chosen = hostsToSetUp(options);
  const target = targetOf(options, chosen);
  const others = installedHosts(target).filter((host) => !chosen.includes(host));
  const { before, after } = bringTogether(target.sharedHome);
  const steps = [
    // The daemon comes first: a shim without one blocks every rm.
    ...installService(),
    ...linkProgram(),
    ...before,
    ...[...chosen, ...others].flatMap(({ installer }) => installer.prepare?.() ?? []),
    ...chosen.flatMap(({ installer }) => installer.install(target)),
    ...others.flatMap(({ installer }) => installer.upgrade(target)),
    ...after,
    ...(await askAboutUndo(options)),
  ];
  await perform(steps, options);
  if (options.dryRun) return;

  // All that doctor would look at, so that the two never disagree.
  const found = await examineInstallation({ home: options.home });
  if (options.verbose) console.log(printable(`\n${report(checksIn(found))}\n`));
  console.log(printable(summary(found)));
  if (!passed(checksIn(found))) process.exitCode = EXIT.found;
}
