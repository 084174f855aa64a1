import fc from 'fast-check';
import t from 'tap';
import { preview, redact } from '../../dist/daemon/common/redact.js';

const PLANTS = [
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
  const samples = fc.sample(fc.tuple(fc.constantFrom(...PLANTS), secret, before), { seed: 1, numRuns: 5000 });
  const leaks = samples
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
  for (const plant of PLANTS) {
    const shown = preview(plant('Zq9abcdefghijklmnopqrs'));
    t.equal(preview(shown), shown, shown);
  }
  t.equal(preview('rm \x1b[2J\u202ex'), 'rm \uFFFD[2J\uFFFDx', 'no terminal escape or direction mark survives');
});

t.test('ordinary commands stay legible', async (t) => {
  for (const command of [
    'rm -rf build/task-runner-output ./disk-usage-report node_modules',
    'mkdir -p out && cp -p a b && ssh -p 22 host',
    'PATH=/usr/bin AUTHOR=me MONKEY=1 KEYBOARD=us make',
    'git reset --hard 3f2a1bc && git push --force origin fix/token-refresh',
    'mysql -p shop',
    'rm -rf ~/.cache/hf_home https://host.invalid:8080/a@b',
    'kubectl delete secret db-password',
  ]) {
    t.equal(preview(command), command);
  }
  t.equal(preview('TOKEN=abc rm -rf out'), 'TOKEN=<redacted> rm -rf out');
});

t.test('many quoted lines do not stall the redactor', async (t) => {
  const steps = Array.from({ length: 200 }, (_, n) => `echo "step ${n}"`).join('\n');
  t.equal(redact(`${steps}\ngit push -f`), `${steps}\ngit push -f`);
});
