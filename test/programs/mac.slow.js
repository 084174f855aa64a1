// What differs on a Mac. The daemon asks for the system as it is loaded, so this test has a process of its own.
import t from 'tap';
import '../support/mac.js';

const { CoreRig } = await import('../support/core-rig.js');
const { faultsIn, playScene, scenesIn } = await import('../support/scenes.js');

const rig = await CoreRig.start(t);
rig.disks.canWatch = false;
const [composed, apart] = ['NFC', 'NFD'].map((form) => 'café'.normalize(form));
const faultsOf = async (...lines) => faultsIn(await playScene(rig, { lines }));

/** On a Mac a worker is always running. A job with no policy starts one here. */
const startWorker = () =>
  rig.workers.run({ task: 'missingPaths', input: [], characters: 0, deadline: Date.now() + 25_000 });

for (const file of ['test/programs/mac.txt', 'test/scenes/scratch.txt']) {
  t.test(file, async (t) => {
    for (const scene of scenesIn(file)) {
      await startWorker();
      t.same(faultsIn(await playScene(rig, scene)), [], scene.name);
    }
  });
}

t.test('cp -R dir/ copies what the folder holds', async (t) => {
  const faults = await faultsOf(
    'person: mkdir tpl app && echo KEY= > tpl/.env && echo KEY=mine > app/.env',
    'type: protect app/.env',
    'block: cp -R tpl/ app',
    'allow: cp -R tpl app',
  );
  t.same(faults, []);
});

for (const [stored, typed] of [
  [composed, apart],
  [apart, composed],
]) {
  t.test('both Unicode forms of a name are one file', async (t) => {
    const faults = await faultsOf(
      `person: git init -q && mkdir ${stored} && echo a > ${stored}/a && git add . && git commit -qm a`,
      `type: protect ${typed}/a`,
      `block: rm ${stored}/a`,
      `block: rm -r ${typed.toUpperCase()}`,
      `block: rm -r ${typed}*`,
      'allow: rm -r cafe',
      // The index now has the other form, and another case.
      `person: mv ${stored} ${typed.toUpperCase()}`,
      'allow: git clean -fd',
      `person: echo mine >> ${typed.toUpperCase()}/a`,
      'block: git reset --hard',
    );
    t.same(faults, []);
  });
}
