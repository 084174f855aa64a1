import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { preview, redact } from '../../dist/daemon/common/redact.js';

function samples(name) {
  const lines = readFileSync(new URL(name, import.meta.url), 'utf8').split('\n');
  return lines.slice(1, -1).map((line) => line.replaceAll('⏎', '\n'));
}

const PLANTS = [
  ...samples('secrets.txt').map((text) => (s) => text.replace('§', s)),
  ...['hf_', 'glpat-', 'AIza', 'ghp_', 'github_pat_', 'xoxb-', 'sk-', 'sk-ant-api03-', 'ya29.'].map(
    (prefix) => (s) => `use ${prefix}${s}`,
  ),
  ...[
    'AWS_SECRET_ACCESS_KEY',
    'PGPASSWORD',
    'DB_PASS',
    'api_key',
    'GITHUB_TOKEN',
    'apiKey',
    'MYSQL_PWD',
    'OPENAIKEY',
    'myAuth',
  ].flatMap((name) => [
    (s) => `${name}=${s}`,
    (s) => `export ${name}="two ${s} words"`,
    (s) => `${name}='it is; ${s}'`,
    (s) => `docker run -e "${name}=two ${s}"`,
    (s) => `bash -c "${name}=\\"two ${s}\\" run"`,
  ]),
  (s) => `sshpass -p ${s} ssh host`,
  (s) => `mysql -u root \\\n  -p${s}`,
  (s) => `mysql -e "select 1; select 2" -p${s}`,
  (s) => `curl 'host.invalid/?a=1&b=2' -u me:${s}`,
  (s) => `cat <<E\npassword: ${s}\naws_secret_access_key = ${s}\nE`,
  (s) => `aws configure set aws_secret_access_key ${s}`,
  (s) => `git clone https://${s}@host.invalid/a`,
  (s) => `echo ${s} | sudo -S ls`,
  (s) => `sshpass -p'a ${s}' ssh host`,
  (s) => `mysql -u root -p${s} shop`,
  (s) => `mysqldump -p"a ${s}" shop`,
  (s) => `tool --password ${s}`,
  (s) => `tool --api-key=${s}`,
  (s) => `git clone https://me:${s}@host.invalid/a`,
  (s) => `psql postgres://me:a@${s}@host.invalid/a`,
  (s) => `psql postgres://me:a/${s}@host.invalid/a`,
  (s) => `redis-cli -u redis://:${s}@host.invalid`,
  (s) => `curl -u me:${s} host.invalid`,
  (s) => `curl "host.invalid/?access_token=${s}&a=1"`,
  (s) => `curl -H "Authorization: Bearer ${s}"`,
  (s) => `curl -H 'authorization: Basic ${s}'`,
  (s) => `curl -H "X-Api-Key: ${s}"`,
  (s) => `curl -d '{"password": "a ${s}"}'`,
  (s) => `python -c 'token = "${s}"'`,
  (s) => `echo eyJhbGciOiJIUzI1NiJ9.${s}.${s}`,
  (s) => `echo "-----BEGIN RSA PRIVATE KEY-----\n${s}\n${s}\n-----END RSA PRIVATE KEY-----"`,
  (s) => `echo "-----BEGIN PRIVATE KEY-----\n${s}`,
];

t.test('a planted secret never reaches a preview, wherever the cut falls', async (t) => {
  const secret = fc.stringMatching(/^Z[A-Za-z0-9]{19,39}$/).map((text) => `Zq9${text}`);
  const before = fc.oneof(
    fc.constantFrom('', 'rm -rf x && ', 'cd a\n'),
    fc.nat(520).map((n) => `echo ${'x'.repeat(n)}; `),
  );
  const planted = fc.sample(fc.tuple(fc.constantFrom(...PLANTS), secret, before), { seed: 1, numRuns: 2000 });
  const leaks = planted
    .map(([plant, text, start]) => preview(`${start}${plant(text)} && ls`))
    .filter((shown) => shown.includes('Zq9'));
  t.same([...new Set(leaks.map((shown) => shown.slice(-60)))].slice(0, 5), []);
  t.equal(redact(`id AKIA${'A1'.repeat(8)} sum ${'0f'.repeat(20)}`), 'id <redacted> sum <redacted>');
});

t.test('any text gives one line of at most 500 characters, which a second masking leaves alone', async (t) => {
  const wrong = fc
    .sample(fc.string({ unit: 'binary', maxLength: 900, size: 'max' }), { seed: 1, numRuns: 500 })
    .filter((text) => {
      const shown = preview(text);
      return [...shown].length > 500 || /\p{Cc}/u.test(shown) || preview(shown) !== shown;
    });
  t.same(wrong, []);
  const cutAnywhere = PLANTS.flatMap((plant) =>
    [20, 33, 500].map((length) => [plant('Zq9abcdefghijklmnopqrs'), length]),
  );
  t.same(
    cutAnywhere.filter(([text, length]) => preview(preview(text, length), length) !== preview(text, length)),
    [],
  );
  t.equal(preview('rm \x1b[2J\u202ex'), 'rm \uFFFD[2J\uFFFDx', 'no terminal escape or direction mark survives');
});

t.test('every way to write a secret is masked, and stays as it is when masked again', async (t) => {
  const wrong = PLANTS.map((plant) => plant('Zq9abcdefghijklmnopqrs')).filter((text) => {
    const masked = redact(text);
    return /Zq9|pqrs/.test(masked) || redact(masked) !== masked;
  });
  t.same(wrong.map(redact), []);
  const short = samples('secrets.txt').map((text) => preview(text.replace('§', 'hunter2')));
  t.same(
    short.filter((shown) => shown.includes('hunter2')),
    [],
  );
});

t.test('ordinary commands stay legible', async (t) => {
  t.same(
    samples('legible.txt')
      .filter((text) => redact(text) !== text)
      .map(redact),
    [],
  );
});

t.test('only the secret is masked', async (t) => {
  for (const text of [
    'TOKEN=§ rm -rf out',
    'TOKEN="§" rm -rf out',
    'sshpass -p § ssh -p 22 host',
    'curl -su § host.invalid && git push -f',
    `ssh host "mysql -p'§' -e 'drop database shop'"`,
    `printf '%s' § | docker login -u me --password-stdin`,
    '{"user": "me", "password" : "§", "port": 1}',
    'connect(password=§, port=1)',
    'psql postgres://me:§@host.invalid/a',
    'echo ${TOKEN:=§} done',
  ]) {
    t.equal(preview(text.replace('§', 'abc')), text.replace('§', '<redacted>'));
  }
});

t.test('text that is made to be slow is masked all the same', async (t) => {
  const units = [
    '$(',
    '"$(',
    '${a:-',
    '(',
    '{ ',
    '"a" ',
    "'",
    '\\',
    'token=',
    'key=(',
    'a://b:',
    'curl -u ',
    '<<a ',
    'a|',
  ];
  for (const unit of units)
    t.match(preview(`TOKEN=abc x; ${unit.repeat(200_000 / unit.length)}`), /^TOKEN=<redacted> x; /);
});

t.test('many quoted lines do not stall the redactor', async (t) => {
  const steps = Array.from({ length: 200 }, (_, n) => `echo "step ${n}"`).join('\n');
  t.equal(redact(`${steps}\ngit push -f`), `${steps}\ngit push -f`);
});
