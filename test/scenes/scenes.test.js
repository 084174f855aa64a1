// Plays the scene files in this folder, but for those of scenes.slow.js. The verdicts are model-labelled.
import { basename } from 'node:path';
import t from 'tap';
import { CoreRig, filesIn } from '../support/core-rig.js';
import { faultsIn, playScene, scenesIn, SLOW_SCENES } from '../support/scenes.js';

const rig = await CoreRig.start(t);

for (const file of filesIn('scenes', '.txt').filter((each) => !SLOW_SCENES.includes(basename(each)))) {
  t.test(basename(file), async (t) => {
    for (const scene of scenesIn(file)) t.same(faultsIn(await playScene(rig, scene)), [], scene.name);
  });
}
