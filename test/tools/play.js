// Plays some cases and scenes, and prints those that fail. With no file, it plays all in test/cases and test/scenes.
import { basename } from 'node:path';
import { Command } from 'commander';
import { casesIn, playCase } from '../support/cases.js';
import { CoreRig, filesIn } from '../support/core-rig.js';
import { Rig } from '../support/rig.js';
import { playScene, scenesIn } from '../support/scenes.js';

const program = new Command('play')
  .argument('[files...]', 'scenes (.txt) or cases (.jsonl)')
  .option('-n, --name <pattern>', 'only those whose name matches')
  .option('-v, --verbose', 'print every step, with its messages')
  .option('--worker', 'do every job on a worker, as on a Mac')
  .option('--real', 'use a real daemon, the real shim and the real program')
  .parse();
const { name = '', verbose, worker, real } = program.opts();
const files = program.args.length ? program.args : [...filesIn('cases', '.jsonl'), ...filesIn('scenes', '.txt')];

const indented = (text) => text.trim().replace(/^/gm, '    ');

function print(title, steps) {
  console.log(title);
  let before = {};
  for (const step of steps) {
    if (verbose || step.fault) console.log(`  ${step.line}`);
    const news = ['message', 'shown'].filter((key) => step[key] && step[key] !== before[key]);
    if (step.fault) console.log(indented(`WRONG: ${verbose ? step.fault : step.fault.split('\n', 2).join('\n')}`));
    else if (verbose) for (const key of news) console.log(indented(`${key}: ${step[key].trim()}`));
    before = step;
  }
}

const rig = real ? new Rig() : new CoreRig({ throughWorker: worker });
const totals = { passed: 0, failed: 0 };
try {
  await rig.startDaemon();
  for (const file of files) {
    const isCases = file.endsWith('.jsonl');
    const chosen = (isCases ? casesIn(file) : scenesIn(file)).filter((each) => new RegExp(name).test(each.name));
    for (const each of chosen) {
      const steps = isCases ? [{ line: each.line, ...(await playCase(rig, each)) }] : await playScene(rig, each);
      const failed = steps.some(({ fault }) => fault);
      totals[failed ? 'failed' : 'passed']++;
      if (failed || verbose) print(`${basename(file)}: ${each.name}`, steps);
    }
  }
} finally {
  await rig.dispose();
}
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed || !totals.passed ? 1 : 0;
