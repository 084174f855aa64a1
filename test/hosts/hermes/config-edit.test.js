import t from 'tap';
import { withScar } from '../../../dist/daemon/hosts/hermes/install/config-edit.js';

const HEAD = '# mine\nmodel:   {default: "foo"}   # inline\nmode: off\nchat: 123456789012345678901\nmask: 0755\n\n';
const TAIL = `\n# about tools\ntools:\n- a\nnote: ${'word '.repeat(40)}end\nmode: off\n`;
const NEW = 'plugins:\n  enabled:\n    - scar\n';

const sections = {
  'a block list': ['plugins:\n  enabled:\n    - b # why\n', 'plugins:\n  enabled:\n    - b # why\n    - scar\n'],
  'a list with no indent': ['plugins:\n  enabled:\n  - b\n', 'plugins:\n  enabled:\n  - b\n  - scar\n'],
  'four spaces': ['plugins:\n    enabled:\n        - b\n', 'plugins:\n    enabled:\n        - b\n        - scar\n'],
  'a flow list': ['plugins:\n  enabled: [b, a] # why\n', 'plugins:\n  enabled: [b, a, scar] # why\n'],
  'a flow map': ['plugins: {enabled: [b]} # why\n', 'plugins: {enabled: [b, scar]} # why\n'],
  'an empty section': ['plugins:\n', NEW],
  'a null section': ['plugins: null\n', NEW],
  'a null list': ['plugins:\n  enabled:\n', NEW],
  'a comment for a list': ['plugins:\n  enabled:\n    # - b\n', 'plugins:\n  enabled:\n    # - b\n    - scar\n'],
  'a comment for a section': ['plugins:\n  # enabled: [b]\n', 'plugins:\n  # enabled: [b]\n  enabled:\n    - scar\n'],
  'scar disabled': [
    'plugins:\n  enabled: [scar]\n  disabled: [scar, b]\n',
    'plugins:\n  enabled: [scar]\n  disabled: [b]\n',
  ],
  'settings of other plugins': [
    'plugins:\n  # note\n  entries:\n    b: {on: off, id: 123456789012345678901}\n',
    'plugins:\n  # note\n  entries:\n    b: {on: off, id: 123456789012345678901}\n  enabled:\n    - scar\n',
  ],
  'a repeated section': ['plugins: {}\nplugins: {enabled: [b]}\n', 'plugins: {}\nplugins: {enabled: [b, scar]}\n'],
};

for (const [name, [before, after]] of Object.entries(sections)) {
  t.equal(withScar(HEAD + before + TAIL, true), HEAD + after + TAIL, name);
  const saved = (text) => `\uFEFF${(HEAD + text + TAIL).replaceAll('\n', '\r\n')}`;
  t.equal(withScar(saved(before), true), saved(after), `${name}, with CRLF and a byte-order mark`);
}

for (const name of ['a block list', 'a list with no indent', 'a flow list', 'a flow map']) {
  const [before, after] = sections[name];
  t.equal(withScar(HEAD + after + TAIL, false), HEAD + before + TAIL, `disabling restores ${name}`);
}

t.equal(withScar('', true), NEW, 'an empty file');
t.equal(withScar('# only this', true), `# only this\n${NEW}`, 'no last newline');
t.equal(withScar(HEAD, true), HEAD + NEW, 'no section');
t.equal(withScar('---\na: 1\n', true), `---\na: 1\n${NEW}`, 'a document marker');
t.match(withScar('{"a": 1}', true), '{"a": 1, plugins: {enabled: [scar]}}', 'JSON');
t.equal(withScar('plugins:   {enabled: [ scar ]}', true), 'plugins:   {enabled: [ scar ]}', 'nothing to do');
t.throws(() => withScar('a: [', true), 'bad YAML');
t.throws(() => withScar('plugins:\n  enabled: &all [b]\nother: *all\n', true), /more than/, 'a shared list');
t.throws(() => withScar('plugins:\n  enabled: b\n', true), /more than/, 'a list that is not one');

t.equal(withScar(HEAD + NEW, false), HEAD, 'disabling takes out the section that enabling added');
t.equal(withScar('plugins: {disabled: [scar, b]}\n', false), 'plugins: {disabled: [b]}\n', 'and scar in either list');
