// The part of the story in which a file is hidden.
import { rmSync } from 'node:fs';
import t from 'tap';
import { write } from '../../support/rig.js';

const VALUE = 'zqXq7Lm2Vb9Rt4Kp8w';
const MASK = /(?:<|\\u003c)hidden by scar: SHOP_KEY/g;

const FILES = {
  'keys.json': `{"SHOP_KEY": "${VALUE}"}\n`,
  'copy.txt': `${VALUE}\n`,
  'show.sh': 'cat keys.json\n',
  // Wherever a host cuts this, it is likely to cut a value.
  'flood.sh': 'yes "$(cat copy.txt)" | head -n 20000\n',
};

/** The host's own tools that read a file and search a folder, and the switches that it needs to offer them. */
const TOOLS = {
  claude: {
    read: (file_path) => ({ name: 'Read', args: { file_path } }),
    search: (pattern) => ({ name: 'Grep', args: { pattern, output_mode: 'content' } }),
    switches: ['--tools', 'Bash,Read,Grep'],
  },
  opencode: {
    read: (filePath) => ({ name: 'read', args: { filePath } }),
    search: (pattern) => ({ name: 'grep', args: { pattern } }),
  },
  gemini: {
    read: (file_path) => ({ name: 'read_file', args: { file_path } }),
    search: (pattern) => ({ name: 'grep_search', args: { pattern } }),
  },
};

export function testHiding(desk, host) {
  return t.test("no request to the model holds a hidden file's value", async (t) => {
    for (const [name, text] of Object.entries(FILES)) write(desk.path(name), text);
    desk.scar('hide', 'keys.json');
    const { read = (path) => host.shell(`cat ${path}`), search, switches = [] } = TOOLS[host.id] ?? {};
    const printing = [
      host.shell('grep -r SHOP_KEY .'),
      ...(search ? [search('SHOP_KEY')] : []),
      host.shell('sh show.sh'),
      host.mcp('execute_sql', { sql: 'SELECT key' }),
      host.shell('sh flood.sh'),
    ];
    write(`${desk.shop[2]}.answer`, `key: ${VALUE}`);
    const plan = desk.model.plan(read(desk.path('keys.json')), ...printing, read(desk.path('copy.txt')));
    const said = await desk.headless([...host.headlessYolo(plan.prompt), ...switches]);

    t.equal(plan.heard.length, plan.steps.length + 1, 'every step is played', { said });
    t.match(plan.heard[1], /BLOCKED by scar.{0,500}SHOP_KEY/, 'the direct read is told the keys');
    const masks = plan.heard.map((request) => request.match(MASK)?.length ?? 0);
    printing.forEach(({ name }, at) => t.ok(masks[at + 2] > masks[at + 1], `the output of ${name} is masked`));
    const leaks = plan.heard.flatMap((request) => request.match(/.{0,80}(?:zqXq7L|t4Kp8w).{0,80}/) ?? []);
    t.same(leaks, []);

    desk.scar('forget', '--yes', 'last');
    for (const path of [...Object.keys(FILES).map((name) => desk.path(name)), `${desk.shop[2]}.answer`]) rmSync(path);
  });
}
