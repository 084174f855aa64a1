import t from 'tap';
import { forChat } from '../../dist/daemon/common/chat-text.js';
import { printableJson } from '../../dist/daemon/common/text.js';
import { DIRECT, Rig } from '../support/rig.js';

const ACTIVE = /[\u0080-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/;

t.test('a line with markup is sent as code, and what acts even there is defused', async (t) => {
  for (const [text, sent] of [
    ['rm -rf *.a *.b'],
    ['rm -rf __pycache__'],
    ['a || b || c'],
    ['rm ~/a ~/b'],
    ['echo <b>a</b> &amp;'],
    ['rm /home/me/report.pdf'],
    ['> quoted'],
    ['echo `a` ```', 'echo ｀a｀ ｀｀｀'],
    ['echo ![a](https://host.invalid/a.png)', 'echo ![a]（https://host.invalid/a.png)'],
    ['echo <img src=https://host.invalid/a>', 'echo ＜img src=https://host.invalid/a>'],
    ['echo <@1> <!channel> @everyone', 'echo ＜@1> ＜!channel> ＠everyone'],
    ['echo media:/a [[as_document]]', 'echo media：/a ［[as_document]]'],
  ]) {
    t.equal(forChat(text), `\`${sent ?? text}\``);
  }
  for (const text of ['scar #1: rm -rf node_modules', 'Run `scar doctor`.', 'a\n```\nb * c\n```'])
    t.equal(forChat(text), text);
});

t.test('JSON keeps its value, with no active character left raw', async (t) => {
  const value = { a: 'x\u202e\u2028\u009b\x7f\n😀' };
  const json = printableJson(JSON.stringify(value, null, 2));
  t.notMatch(json, ACTIVE);
  t.same(JSON.parse(json), value);
});

t.test('a preview stays text in every output', async (t) => {
  const rig = await Rig.start(t);
  const marks = 'a\u202eb\u2028c\u009bd';
  await rig.deny(`rm -rf '${marks}' '@everyone MEDIA:/a.png \`\`\`'`, { pattern_key: marks });
  const chat = rig.as(DIRECT);
  const card = await chat.call('scar_forget', { id: 1 });
  for (const sent of [await chat.slash('list'), await chat.slash('history'), card.message]) {
    t.match(sent, /`.*＠everyone MEDIA：\/a.png ｀｀｀.*`/);
    t.notMatch(sent, ACTIVE);
  }
  t.match(await rig.slash('list'), '@everyone MEDIA:/a.png ```', 'a terminal gets the exact text');
  for (const words of [
    ['list'],
    ['approvals', 'recent', '--json'],
    ['approvals', '--csv'],
    ['status', '--verbose', '--home', marks],
  ]) {
    const { stdout } = rig.cli(...words);
    t.match(stdout, /a(\uFFFD|\\u202e)b/, JSON.stringify(words.slice(0, 2)));
    t.notMatch(stdout, ACTIVE);
  }
});
