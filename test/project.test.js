import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
  const missing = (page, names) =>
    names.filter((name) => !readText(`docs/reference/${page}.md`).includes(`\`${name}\``));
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

const pagesIn = (folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.md') ? join(folder, name) : []));

t.test('the guide is under 5,500 words, and leaves the technical ones to the reference', async (t) => {
  const guide = pagesIn('docs').map(readText).join(' ');
  t.ok(guide.split(/\s+/).length < 5500);
  t.same(guide.match(/\b(invocation|effect|finding|decision|shim)s?\b/gi), null);
});

t.test('no link is dead in the installed package', async (t) => {
  const packed = ['README.md', 'LICENSE', ...readJson('package.json').files];
  const anchorsOf = (page) =>
    [...readText(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const isAlive = (page, link) => {
    const [name, anchor] = link.split('#');
    const file = name ? join(dirname(page), name) : page;
    return existsSync(file) && packed.includes(file.split('/')[0]) && (!anchor || anchorsOf(file).includes(anchor));
  };
  for (const page of ['README.md', ...pagesIn('docs'), ...pagesIn('docs/reference')]) {
    const links = [...readText(page).matchAll(/\]\((?!https:)([^)]+)\)/g)].map(([, link]) => link);
    t.same(
      links.filter((link) => !isAlive(page, link)),
      [],
      page,
    );
  }
});
