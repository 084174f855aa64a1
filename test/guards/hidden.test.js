import { mkdirSync } from 'node:fs';
import t from 'tap';
import { CoreRig } from '../support/core-rig.js';
import { write } from '../support/helpers.js';

t.test("a hidden file is blocked and masked in Hermes's other profiles", async (t) => {
  const rig = await CoreRig.start(t);
  mkdirSync(`${rig.home}/profiles/work`, { recursive: true });
  write(`${rig.project}/.env`, 'KEY=plantedXq7Lm2Vb9');
  await rig.as({ HERMES_HOME: `${rig.home}/profiles/work` }).slash('hide .env');
  await rig.restart();
  t.equal(await rig.verdict('cat .env'), 'block');
  const [args, stdout] = [{ command: 'sh show.sh' }, 'plantedXq7Lm2Vb9'];
  await rig.call('terminal', args, 'show');
  t.match(await rig.finish('terminal', args, 'show', { stdout }), '<hidden by scar: KEY>');
});
