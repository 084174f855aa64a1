// Plays every case through a worker, which is the path on a Mac.
import t from 'tap';
import { CoreRig } from '../support/core-rig.js';
import { checkAllCases } from '../support/cases.js';

t.test('through a worker', async (t) => checkAllCases(t, await CoreRig.start(t, {}, { throughWorker: true })));
