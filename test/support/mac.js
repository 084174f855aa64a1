// Makes this process pass for one on a Mac. Import it before the daemon's files.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

Object.defineProperty(process, 'platform', { value: 'darwin' });

/** On a Mac, giving a file an older modification time moves its birth time back too. */
function asOnMac(stat) {
  return (...args) => {
    const stats = stat(...args);
    if (stats?.birthtimeMs > stats?.mtimeMs) stats.birthtimeMs = stats.mtimeMs;
    return stats;
  };
}

Object.assign(fs, { lstatSync: asOnMac(fs.lstatSync), statSync: asOnMac(fs.statSync) });
syncBuiltinESMExports();
