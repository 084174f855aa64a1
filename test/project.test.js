import t from 'tap';
import { FAMILIES } from '../dist/daemon/engine/shapes/families.js';
import { methods } from '../dist/proto/methods.js';
import { settings, shieldSettings } from '../dist/proto/settings.js';
import { readJson, readText } from './support/rig.js';
import { generated } from './support/schemas.js';

t.test('generated files match proto/ (npm run schemas writes them)', async (t) => {
  for (const [path, content] of Object.entries(generated)) t.same(readJson(path), content, path);
  t.match(readText('shim/plugin.yaml'), `version: ${readJson('package.json').version}\n`);
});

t.test('the docs name every setting, family and method', async (t) => {
  const missing = (page, names) => names.filter((name) => !readText(`docs/${page}.md`).includes(`\`${name}\``));
  t.same(missing('settings', Object.keys(settings.shape)), []);
  t.same(missing('memory-shield', Object.keys(shieldSettings.shape)), []);
  t.same(
    missing(
      'matching',
      FAMILIES.map(({ id }) => id),
    ),
    [],
  );
  t.same(missing('protocol', Object.keys(methods)), []);
});
