// Each host once through the socket, with the real daemon, and the hook or shim that people get.
import t from 'tap';
import { Rig } from '../support/rig.js';
import { Chat, hookedMachine, HOSTS } from './hooked/play.js';

t.test('Hermes', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('git push -f');
  t.equal(await rig.verdict('git push origin +main'), 'block');
  t.equal(await rig.verdict('git status'), 'allow');
});

t.test('the hooked hosts', async (t) => {
  const m = hookedMachine(t);
  m.setUp(...HOSTS);
  m.scar(['deny', 'git push -f']);
  for (const host of HOSTS) {
    const chat = new Chat(m, host);
    t.match(chat.call('git push origin +main'), { verdict: 'deny', reason: /scar #1/ }, host);
    t.equal(chat.verdict('git status'), 'allow', host);
  }
});
