#!/usr/bin/env node
import { run } from './program.js';

// `scar list | head` closes the pipe early.
process.stdout.on('error', () => undefined);

await run(process.argv.slice(2));
