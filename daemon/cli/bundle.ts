// The build's last step, after tsc.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { locations, readText } from '../common/locations.js';

/** The libraries that end up in the bundle, which must carry their licences. */
const LIBRARIES = ['env-paths', 'is-safe-filename'];

const licenceOf = (library: string): string => readText(join(locations.root, 'node_modules', library, 'license'));

buildSync({
  entryPoints: [join(import.meta.dirname, 'list.js')],
  outfile: join(import.meta.dirname, 'list.cjs'),
  bundle: true,
  platform: 'node',
  format: 'cjs',
  define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
  footer: { js: LIBRARIES.map((library) => `/* ${library}\n${licenceOf(library)}*/`).join('\n') },
});
