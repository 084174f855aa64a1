import t from 'tap';
import { notCovered } from '../../../dist/daemon/engine/rules-file/compare.js';
import { ruleFromGlob } from '../../../dist/daemon/engine/rules-file/deny-list.js';
import { readRules } from '../../../dist/daemon/engine/rules-file/read.js';
import { withRules } from '../../../dist/daemon/engine/rules-file/write.js';
import { claudeDenyList } from '../../../dist/daemon/hosts/claude/deny-list.js';

const plain = (value) => JSON.parse(JSON.stringify(value));
const rulesOf = (...entries) => readRules(`rules:\n${entries.map((entry) => `  - ${entry}\n`).join('')}`);

const SAMPLE = `# Ask first.
rules:
  - deny: pip install
    why: use uv add
  - deny: git commit
    branch: [main, 1.10]
  - protect:
      - migrations
      - ".env*"
      - "!.env.example"
`;

t.test('a rules file is read with its lines, however it was saved', async (t) => {
  const expected = [
    { kind: 'deny', text: 'pip install', line: 3, why: 'use uv add' },
    { kind: 'deny', text: 'git commit', line: 5, branch: 'main' },
    { kind: 'deny', text: 'git commit', line: 5, branch: '1.10' },
    { kind: 'protect', text: 'migrations', line: 8, except: ['!.env.example'] },
    { kind: 'protect', text: '.env*', line: 9, except: ['!.env.example'] },
  ];
  const saved = [
    SAMPLE,
    `\uFEFF${SAMPLE}`,
    SAMPLE.trimEnd(),
    SAMPLE.replaceAll(' ', '\u00A0'),
    ...['\r\n', '\r'].map((end) => SAMPLE.replaceAll('\n', end)),
  ];
  for (const text of saved) t.same(plain(readRules(text)), { rules: expected, mistakes: [] });
  for (const text of ['', '# none\n', 'rules:\n', 'rules: []']) t.same(readRules(text), { rules: [], mistakes: [] });
});

t.test('a mistake is named with its line, and the rules beside it are still read', async (t) => {
  const mistakes = {
    'protect: *.lock': /quotes/,
    'protect: !secret': /quotes/,
    'protect: "!secret"': /must follow another/,
    'allow: git push': /one of these keys/,
    'git push': /one of these keys/,
    '{ deny: a, ask: b }': /one of these keys/,
    '{ deny: cargo test, unles: -p }': /unles: unknown key/,
    '{ protect: a, unless: b }': /unless: unknown key/,
    'protect: “*.lock”': /plain quotes/,
    'deny: git push —force': /plain quotes and dashes/,
    'protect: a, b': /as a list/,
    'deny:': /deny: write some text/,
    'deny: git commit -m a: b': /quotes/,
  };
  for (const [entry, cause] of Object.entries(mistakes)) {
    const read = rulesOf('deny: git stash', entry, 'ask: git push');
    t.match(read.mistakes[0], { line: 3, cause }, entry);
    t.equal(read.rules[0].text, 'git stash', entry);
    t.notOk(
      read.rules.some(({ line }) => line === 3),
      entry,
    );
  }
  t.match(readRules('- deny: a').mistakes, [{ line: 1, cause: /rules:/ }]);
  t.match(readRules('rule:\n  - deny: a').mistakes, [{ line: 1, cause: 'rule: unknown key' }]);
  const many = rulesOf(...Array.from({ length: 600 }, (_, at) => `deny: make t${at}`));
  t.match(many.mistakes, [{ line: 502, cause: /500 rules at most/ }]);
  t.equal(many.rules.length, 500);
});

t.test('adding a rule changes no other line', async (t) => {
  const added = [{ kind: 'protect', text: '*.lock', why: 'run: uv lock' }];
  const lines = (indent) => `${indent}- protect: "*.lock"\n${indent}  why: "run: uv lock"\n`;
  const cases = [
    ['', `rules:\n${lines('  ')}`],
    ['# Ours.', `# Ours.\nrules:\n${lines('  ')}`],
    ['# Ours.\nrules: []\n', `# Ours.\nrules:\n${lines('  ')}`],
    ['rules:\n  # None yet.\n', `rules:\n  # None yet.\n${lines('  ')}`],
    [SAMPLE, SAMPLE + lines('  ')],
    ["rules:\n- deny:   'a b'  # why\n\n# End.\n", `rules:\n- deny:   'a b'  # why\n${lines('')}\n# End.\n`],
    ['\uFEFFrules:\r\n    - ask: b', `\uFEFFrules:\n    - ask: b\n${lines('    ')}`.replaceAll('\n', '\r\n')],
  ];
  for (const [before, after] of cases) t.equal(withRules(before, added), after);
});

t.test('a rule is loosened by a condition, a softer action or an exception', async (t) => {
  const loosens = (before, after) => notCovered(rulesOf(before).rules, rulesOf(after).rules).length > 0;
  const looser = [
    ['deny: a', 'deny: b'],
    ['deny: a', 'ask: a'],
    ['deny: a', 'protect: a'],
    ['deny: a', '{ deny: a, branch: main }'],
    ['deny: a', '{ deny: a, unless: -p }'],
    ['deny: a', '{ deny: a, narrow: true }'],
    ['protect: a', '{ protect: a, soft: true }'],
    ['protect: [a, b]', 'protect: a'],
    ['protect: "a*"', 'protect: ["a*", "!ab"]'],
  ];
  for (const [before, after] of looser) t.ok(loosens(before, after), `${before} to ${after}`);
  for (const [before, after] of looser.slice(3)) t.notOk(loosens(after, before), `${after} to ${before}`);
  t.notOk(loosens('{ ask: a, why: old }', '{ deny: [b, a], why: new }'));
});

t.test("a deny list's globs become words", async (t) => {
  const globs = {
    'git push --force*': 'git push --force',
    'git push * --force *': 'git push --force',
    '*git push*': 'git push',
    'git -C * push *': "git -C '*' push",
    'mkfs.*': 'mkfs',
    'dd if=*': 'dd if=*',
    'cat .env*': 'cat .env*',
    '*curl*|*sh*': 'curl | sh',
    '* --version': undefined,
    '*secret*': undefined,
    'git checkout -- *': undefined,
    'git * main': undefined,
  };
  for (const [glob, text] of Object.entries(globs)) t.equal(ruleFromGlob('deny', glob).text, text, glob);
});

t.test("Claude Code's paths keep their anchors", async (t) => {
  const textOf = (entry, folder) => claudeDenyList({ permissions: { deny: [entry] } }, folder)[0][1].text;
  const entries = {
    'Edit(./generated/**)': 'generated/**',
    'Edit(.env)': '**/.env',
    'Write(./.env)': '.env',
    'Edit(*.lock)': '*.lock',
    'Edit(/*.lock)': '/*.lock',
    'Edit(/docs/a.md)': 'docs/a.md',
    'Edit(//etc/hosts)': '/etc/hosts',
    'Edit(~/.zshrc)': '~/.zshrc',
    'Bash(npm publish:*)': 'npm publish',
    mcp__github__delete_repo: 'mcp__github__delete_repo',
    'mcp__github__*': undefined,
    Bash: undefined,
    'WebFetch(domain:example.org)': undefined,
  };
  for (const [entry, text] of Object.entries(entries)) t.equal(textOf(entry), text, entry);
  t.equal(textOf('Edit(/hooks/**)', '~/.claude'), '~/.claude/hooks/**');
});
