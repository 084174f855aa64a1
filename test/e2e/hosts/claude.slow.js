import t from 'tap';
import { claude, openCard } from './hosts.js';
import { tellStory, testPolicyRule } from './story.js';

await tellStory(claude, async (desk, chat) => {
  await testPolicyRule(desk, claude, chat);

  await t.test('a No with a comment keeps a scar, and a soft scar raises a card with its receipt', async (t) => {
    await openCard(desk, claude, chat, claude.shell('git reset --hard'));
    await chat.press('Up', 'Tab');
    await chat.type('leave that');
    const [, id] = await chat.sees(/scar #(\d+) kept from your Deny of git reset --hard/);

    desk.scar('soften', id);
    await openCard(desk, claude, chat, claude.shell('git reset --hard HEAD'));
    await chat.sees(/you pressed deny in Claude Code/);
    await chat.press(...claude.no);
    t.equal(desk.scars().length, 1);
    desk.scar('forget', '--yes', id);
  });
});
