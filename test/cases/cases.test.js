// Plays every case file in this folder. The verdicts are model-labelled.
import t from 'tap';
import { CoreRig } from '../support/core-rig.js';
import { checkAllCases } from '../support/cases.js';

t.test('started on the main thread', async (t) => checkAllCases(t, await CoreRig.start(t)));
