import t from 'tap';
import { finderOf } from '../../../dist/daemon/common/secrets/hidden.js';
import { maskOutput } from '../../../dist/daemon/engine/hidden/mask.js';
import { readHidden } from '../../../dist/daemon/engine/hidden/values.js';

const TOKEN = 'plantedXq7Lm2Vb9Rt4Kp8';
const PEM_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';

function masker(path, text) {
  const { values } = readHidden(path, Buffer.from(text));
  const finder = finderOf([{ path, digest: path + text, values }]);
  return (output) => maskOutput(output, finder).output;
}

const FILES = {
  '.env': [`# the shop\nexport API_KEY="${TOKEN}" # live\nPORT=3000\n`, 'API_KEY', 'PORT'],
  'prod.env': [`API_KEY = '${TOKEN}'\n`, 'API_KEY'],
  'keys.json': [`{\n  // live\n  "api": { "keys": ["${TOKEN}"] },\n  "port": 3000,\n}\n`, 'api.keys', 'port'],
  'keys.yml': [`api:\n  key: &key ${TOKEN}\n  again: *key\n---\nport: 3000\n`, 'api.key', 'port'],
  'keys.toml': [`[api]\nkey = '${TOKEN}'\nport = 3000\n`, 'api.key', 'api.port'],
};

const SAVED_AS = {
  clean: (text) => text,
  'with a BOM': (text) => `\uFEFF${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with no last newline': (text) => text.trimEnd(),
  'with blank lines and trailing blanks': (text) => `\n\n${text.replaceAll('\n', '  \n')}\n\n`,
};

t.test('each format gives its keys and values, however the file is saved', async (t) => {
  for (const [path, [text, ...keys]] of Object.entries(FILES)) {
    for (const [how, save] of Object.entries(SAVED_AS)) {
      t.strictSame(readHidden(path, Buffer.from(save(text))), { keys, values: [[keys[0], TOKEN]] }, `${path} ${how}`);
    }
  }
});

t.test('a secret is masked wherever its file keeps it', async (t) => {
  const secrets = [
    ['.env', 'DB=postgres://shop:tiger%40lily@db.internal/shop', 'tiger@lily'],
    ['.env', 'CACHE=redis://:swordfish@localhost:6379', 'swordfish'],
    ['.env', 'DB_PASSWORD=hunter2', 'hunter2'],
    ['.env', 'DB_PASSWORD=虎と百合の庭', '虎と百合の庭'],
    ['.env', 'DB_PASSWORD=tiger#lily!', 'tiger#lily!'],
    ['.env', '# OLD_TOKEN=tiger-lily\nTOKEN=', 'tiger-lily'],
    ['.env', 'TOKEN=tiger-lily\nTOKEN=water-lily', 'tiger-lily'],
    ['.env', `HOOK=https://example.org/hooks/${TOKEN}?a=1`, TOKEN],
    ['.env', `KEY="-----BEGIN PRIVATE KEY-----\n${PEM_LINE}\n-----END PRIVATE KEY-----"`, PEM_LINE],
    ['.env', 'DB_PASSWORD="tiger\\$lily"', 'tiger$lily'],
    ['broken.json', `{"key": "${TOKEN}", "more": [`, TOKEN],
    ['.env', 'DB=Server=db;User Id=sa;Password=Tr0ub4dor;', 'Tr0ub4dor'],
    ['.env', 'DB=root:hunter22@tcp(db:3306)/shop', 'hunter22'],
    ['.env', 'FEED=https://shop.io/feed?token=tigerlilypond&page=1', 'tigerlilypond'],
    ['.env', 'ACCOUNT={"client_secret":"tiger-lily","type":"shop"}', 'tiger-lily'],
    ['.env', 'NODE_OPTIONS=--token=tiger-lily', 'tiger-lily'],
    ['broken.json', '{\n  "password": "tiger-lily"\n  "port": 1\n}', 'tiger-lily'],
    ['broken.json', '{\n"a": 1\n"shop": "tiger-lily-pond",\n}', 'tiger-lily-pond'],
    ['broken.yaml', '\t- shop: tiger-lily-pond\n[', 'tiger-lily-pond'],
    ['.netrc', 'machine shop.io login me password hunter22', 'hunter22'],
    ['.npmrc', '//shop.io/:_authToken=tiger-lily', 'tiger-lily'],
    ['wp-config.php', "define('DB_PASSWORD', 'tiger-lily');", 'tiger-lily'],
    ['broken.yaml', 'password: tiger-lily\n\t- [', 'tiger-lily'],
    ['folded.yaml', 'password: >\n  tiger lily grows\n  by the water\n', 'tiger lily grows'],
    ['pin.json', '{"account": 12345678901234567890}', '12345678901234567890'],
    ['id_rsa', `-----BEGIN PRIVATE KEY-----\n${PEM_LINE}\n`, PEM_LINE],
    ['credentials', '[default]\naws_secret_access_key = tiger/lily', 'tiger/lily'],
    ['.git-credentials', 'https://me:tiger-lily@example.org', 'tiger-lily'],
    ['notes.txt', 'The code is in the old diary.txt', 'The code is in the old diary.txt'],
    ['notes.txt', 'The safe is behind the painting.', 'The safe is behind the painting.'],
  ];
  for (const [path, text, secret] of secrets) {
    t.match(masker(path, text)(`got ${secret} here`), /^got \W?<hidden by scar: [\w.-]+>\W? here$/, text);
  }
});

t.test('short and everyday values are left', async (t) => {
  const values = `3000 development true localhost 127.0.0.1 http://localhost:3000 us-east-1 Europe/Berlin en_US.UTF-8
    86400000 /var/log/shop 20.11.1 postgres://localhost:5432/shop noreply@example.com
    postgres://postgres:postgres@localhost:5432/shop_dev`.split(/\s+/);
  const lines = values.map((value, at) => `SETTING_${at}=${value}`);
  const text = [...lines, 'DB_PASSWORD=postgres', 'TOKEN=${OTHER_TOKEN}', 'KEY_FILE=./certs/server.pem'].join('\n');
  t.same(readHidden('.env', Buffer.from(text)).values, []);
});

t.test('what the code and the paths of a project hold too is left', async (t) => {
  const text = 'OPENAI_MODEL=gpt-4o-mini\nAPI_KEY=your-api-key-here\nCOMPOSE_PROJECT_NAME=my-tea-shop\n';
  t.same(readHidden('/home/ann/my-tea-shop/.env', Buffer.from(text)).values, []);
  t.same(readHidden('credentials', Buffer.from('region = us-east-1\n')).values, []);
});

t.test('a token in the place of a key is not given out as a name', async (t) => {
  t.same(readHidden('users.json', Buffer.from(`{"${TOKEN}": "ann"}`)).keys, []);
  t.same(readHidden('.env', Buffer.from(`KEY=\n${PEM_LINE}==\n`)).keys, ['KEY']);
});

t.test('a value is found inside JSON, and inside JSON that is inside JSON', async (t) => {
  const password = 'tiger"li\\ly/ü';
  const mask = masker('db.json', JSON.stringify({ password }));
  const expected = { password: '<hidden by scar: password>' };
  const printed = JSON.stringify({ password });
  for (const json of [printed, printed.replace('ü', '\\u00fc')]) {
    t.same(JSON.parse(mask(json)), expected);
    t.same(JSON.parse(JSON.parse(mask(JSON.stringify(json)))), expected);
  }
});

t.test('both parts of a value that a host has cut are masked', async (t) => {
  const mask = masker('.env', `KEY=${TOKEN}`);
  const [head, tail, hidden] = [TOKEN.slice(0, 7), TOKEN.slice(-7), '<hidden by scar: KEY>'];
  const notes = [
    '…900 tokens truncated…',
    '\n\n... [OUTPUT TRUNCATED - 900 chars omitted out of 50900 total] ...\n\n',
    '\\n\\n... [OUTPUT TRUNCATED - 900 chars omitted out of 50900 total] ...\\n\\n',
    '...output truncated...\n\nFull output saved to: /tmp/out\n\n',
  ];
  for (const note of notes) t.equal(mask(`a=${head}${note}${tail} b`), `a=${hidden}${note}${hidden} b`);
  const long = ' '.repeat(30_000);
  t.equal(mask(tail + long + head), hidden + long + hidden);
  t.equal(mask(`we ${head}`), `we ${head}`, 'a short output has not been cut');
});

t.test('an output keeps its shape, and values that overlap leave nothing', async (t) => {
  const mask = masker('.env', 'A_KEY=tiger-lily\nB_KEY=lily-pond\n');
  t.strictSame(mask({ lines: ['A_KEY=tiger-lily-pond;'], code: 1, more: null }), {
    lines: ['A_KEY=<hidden by scar: A_KEY>;'],
    code: 1,
    more: null,
  });
});
