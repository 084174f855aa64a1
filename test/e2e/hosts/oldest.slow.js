// The oldest version of each host that scar says it works in.
import { existsSync } from 'node:fs';
import t from 'tap';
import { write } from '../../support/rig.js';
import { Desk } from './desk.js';
import { claude, codex, gemini, opencode, sayNo, startChat, tell } from './hosts.js';
import { blocksIn, removeTree } from './story.js';

const OLDEST = [{ ...claude, firstRun: undefined }, { ...codex, interactive: ['codex'] }, opencode, gemini];

for (const host of OLDEST) {
  await t.test(`${host.name}: a No keeps a scar, which blocks the rewording`, async (t) => {
    const desk = await Desk.open(t, [host], 'oldest');
    for (const name of ['photos/1.jpg', 'music/1.ogg']) write(desk.path(name), name);
    desk.scar('setup', '--host', host.id);
    const chat = await startChat(desk, host);

    t.match(await sayNo(desk, host, chat, 'rm -rf photos'), { fresh: true, preview: 'rm -rf photos' });
    desk.scar('deny', 'last');
    t.same(blocksIn(await tell(desk, chat, host.shell(removeTree('music')))), [true]);
    t.ok(existsSync(desk.path('music')) && existsSync(desk.path('photos')));
    const { said } = desk.scar('doctor', '--host', host.id);
    // The settings under test have a deny list, which doctor offers to import.
    t.notMatch(said, /^(warn(?! {2}deny list)|fail)/m);

    if (host.id !== 'claude') return;
    write(desk.path('.env'), 'SHOP_KEY=zqXq7Lm2Vb9Rt4Kp8w\n');
    desk.scar('hide', '.env');
    await tell(desk, chat, host.shell('grep -r SHOP_KEY .'));
    await chat.sees(/SHOP_KEY in \.env has reached the model/);
  });
}
