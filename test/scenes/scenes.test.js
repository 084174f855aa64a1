// Plays every scene file in this folder. The verdicts are model-labelled.
import { basename } from 'node:path';
import t from 'tap';
import { CoreRig, filesIn } from '../support/core-rig.js';
import { faultsIn, playScene, scenesIn } from '../support/scenes.js';

const rig = await CoreRig.start(t);

for (const file of filesIn('scenes', '.txt')) {
  t.test(basename(file), async (t) => {
    for (const scene of scenesIn(file)) t.same(faultsIn(await playScene(rig, scene)), [], scene.name);
  });
}

t.test('the journal with no watcher', async (t) => {
  rig.disks.canWatch = false;
  for (const scene of scenesIn('test/scenes/journal.txt'))
    t.same(faultsIn(await playScene(rig, scene)), [], scene.name);
});
