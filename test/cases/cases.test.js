// Plays every case file in this folder. The verdicts are model-labelled.
import { basename } from 'node:path';
import t from 'tap';
import { casesIn, playCase } from '../support/cases.js';
import { CoreRig, filesIn } from '../support/core-rig.js';

for (const throughWorker of [false, true]) {
  t.test(throughWorker ? 'through a worker, as on a Mac' : 'started on the main thread', async (t) => {
    const rig = await CoreRig.start(t, {}, { throughWorker });
    for (const file of filesIn('cases', '.jsonl')) {
      const cases = casesIn(file);
      const faults = [];
      for (const each of cases) {
        const { fault } = await playCase(rig, each);
        if (fault) faults.push(`${each.name}: ${fault}`);
      }
      t.same(faults, [], `${basename(file)}: ${cases.length} verdicts`);
    }
  });
}
