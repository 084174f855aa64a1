import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { FAMILIES } from '../dist/daemon/engine/shapes/families.js';
import { methods } from '../dist/proto/methods.js';
import { settings, shieldSettings } from '../dist/proto/settings.js';
import { readJson, readText } from './support/rig.js';
import { generated } from './support/schemas.js';

/** Beside these, every folder of daemon/ may import proto/ and common/. */
const MAY_IMPORT = {
  common: [],
  engine: [],
  scars: ['engine'],
  approvals: [],
  memory: ['engine'],
  hermes: ['engine', 'scars', 'approvals', 'memory'],
  server: ['hermes'],
  cli: [],
};

t.test('imports run one way, and reading touches no file or process', async (t) => {
  const wrong = [];
  for (const name of readdirSync('daemon', { recursive: true }).filter((file) => file.endsWith('.ts'))) {
    const [folder] = name.split('/');
    for (const [, source] of readText(join('daemon', name)).matchAll(/(?:from |import\()'([^']+)'/g)) {
      const [target] = join(dirname(name), source).split('/');
      const allowed = [folder, '..', 'common', ...MAY_IMPORT[folder], ...(name === 'cli/serve.ts' ? ['server'] : [])];
      const impure =
        folder === 'engine' && name !== 'engine/paths/disk.ts' && /^node:(fs|child_process|net|http)/.test(source);
      if (impure || (source.startsWith('.') && !allowed.includes(target))) wrong.push(`${name} imports ${source}`);
    }
  }
  t.same(wrong, []);
});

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
