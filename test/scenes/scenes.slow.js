// Plays the scene files that take longest, and the journal's scenes with no watcher.
import t from 'tap';
import { CoreRig } from '../support/core-rig.js';
import { faultsIn, playScene, scenesIn, SLOW_SCENES } from '../support/scenes.js';

const rig = await CoreRig.start(t);

async function playFile(t, name) {
  for (const scene of scenesIn(`test/scenes/${name}`)) t.same(faultsIn(await playScene(rig, scene)), [], scene.name);
}

for (const name of SLOW_SCENES) t.test(name, (t) => playFile(t, name));

t.test('the journal with no watcher', async (t) => {
  rig.disks.canWatch = false;
  await playFile(t, 'journal.txt');
});
