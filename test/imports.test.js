import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { HOOKED_HOSTS, HOSTS } from '../dist/daemon/hosts/hosts.js';
import { readText } from './support/rig.js';

/** Each folder of daemon/ may import those before it, and proto/. */
const ORDER = [
  'common',
  'disk',
  'programs',
  'engine',
  'journal',
  'state',
  'scratch',
  'guards',
  'actions',
  'hosts',
  'server',
];
const mayImport = (folder) => (folder === 'cli' ? ['common', 'hosts'] : ORDER.slice(0, ORDER.indexOf(folder)));

const files = readdirSync('daemon', { recursive: true }).filter((name) => name.endsWith('.ts'));
const textOf = (name) => readText(join('daemon', name));
const sourcesOf = (name) => [...textOf(name).matchAll(/(?:from |import\()'([^']+)'/g)].map(([, source]) => source);

const imports = new Map(
  files.map((name) => {
    const own = sourcesOf(name).filter((source) => source.startsWith('.'));
    return [name, own.map((source) => join(dirname(name), source).replace(/\.js$/, '.ts'))];
  }),
);

t.test('imports run one way', async (t) => {
  const wrong = files.flatMap((name) => {
    const [folder] = name.split('/');
    const allowed = [folder, '..', ...mayImport(folder), ...(name === 'cli/serve.ts' ? ['server'] : [])];
    const strays = imports.get(name).filter((target) => !allowed.includes(target.split('/')[0]));
    return strays.map((target) => `${name} imports ${target}`);
  });
  t.same(wrong, []);
});

t.test('no import runs in a circle', async (t) => {
  const circles = [];
  const finished = new Set();
  function visit(name, path) {
    if (path.includes(name)) circles.push([...path.slice(path.indexOf(name)), name].join(' > '));
    if (path.includes(name) || finished.has(name)) return;
    for (const target of imports.get(name) ?? []) visit(target, [...path, name]);
    finished.add(name);
  }
  for (const name of files) visit(name, []);
  t.same(circles, []);
});

t.test('the engine and the guards reach the disk through one file, and start no process', async (t) => {
  const pure = files.filter((name) => /^(disk|programs|engine|scratch|guards)\//.test(name) && name !== 'disk/look.ts');
  t.same(
    pure.filter((name) => sourcesOf(name).some((source) => /^node:(fs|child_process|net|http)/.test(source))),
    [],
  );
});

t.test("only hosts/hermes/ knows Hermes's tool names, chat types and files", async (t) => {
  const words = [
    /'(execute_code|write_file|process_manage|browser_exec|skill_manage|cronjob\w*|delegate_task)'/,
    /'(dm|webhook|api_server|msgraph_webhook)'|plugin_rule:scar/,
    /plugin-data|config\.yaml'|plugin\.yaml|USER\.md|MEMORY\.md|\.hermes\b|\.HERMES_\w+|'HERMES_\w+'/,
  ];
  const core = files.filter((name) =>
    /^(common|disk|programs|scratch|engine|journal|state|guards|actions|server)\//.test(name),
  );
  t.same(
    core.flatMap((name) =>
      words.flatMap((word) => word.exec(textOf(name))?.map((found) => `${name}: ${found}`)[0] ?? []),
    ),
    [],
  );
});

t.test("the hook's scripts name no host, and no event or variable of one", async (t) => {
  const scripts = ['forward.sh', 'forward.pl', 'outage.sh', 'outage.awk'].map((name) => readText(`shim/hosts/${name}`));
  const factWords = ({ hookFacts }) =>
    [...hookFacts.matchAll(/(?:_events|_tools)='(.+)'|=\$(\w+)/g)].flatMap(([, list, name]) =>
      (list ?? name).split('|'),
    );
  const words = [...HOSTS.flatMap(({ id, name }) => [id, name]), ...HOOKED_HOSTS.flatMap(factWords)];
  t.ok(words.includes('PreToolUse') && words.includes('CODEX_HOME'));
  const text = scripts.join('\n').toLowerCase();
  t.same(
    words.filter((word) => text.includes(word.toLowerCase())),
    [],
  );
});
