import { Shaper } from '../../dist/daemon/engine/shapes/shapes.js';
import { read } from '../../dist/daemon/engine/shell/read.js';

export function readShell(command, reach = 'deep', place = {}) {
  return read(command, 'shell', {
    reach,
    cwd: '/project',
    variables: { HOME: '/home/me', SHELL: '/bin/sh' },
    ...place,
  });
}

const shapers = {
  classic: new Shaper({ reach: 'classic', families: [], families_off: [] }),
  deep: new Shaper({ reach: 'deep', families: [], families_off: [] }),
};

/** Each distinct shape of a command, as its tokens joined with `+`. */
export function shapesOf(command, reach = 'deep') {
  const shapes = shapers[reach].shapesIn(readShell(command, reach).invocations);
  return [...new Set(shapes.map(({ tokens }) => tokens.join('+')))];
}
