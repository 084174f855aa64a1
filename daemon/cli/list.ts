// A bare `scar list`. bundle.ts joins this file and its imports into list.cjs.
import { askAndShow } from './ask.js';
import { reportFailure } from './exit.js';

askAndShow('scar', ['list'], { json: process.argv.includes('--json') }).catch(reportFailure);
