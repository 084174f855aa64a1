import t from 'tap';
import { claude, openCard, tell } from './hosts.js';
import { tellStory, testPolicyRule } from './story.js';

await tellStory(claude, async (desk, chat) => {
  await testPolicyRule(desk, claude, chat);

  await t.test('a No with a comment keeps a scar, whose card repeats the comment', async (t) => {
    await openCard(desk, claude, chat, claude.shell('git reset --hard'));
    await chat.press('Up', 'Tab');
    await chat.type('leave that');
    await chat.sees(/agents will ask before git reset --hard/);

    await openCard(desk, claude, chat, claude.shell('git reset --hard HEAD'));
    await chat.sees(/You said No to git reset --hard .{0,30}"leave that"/);
    await chat.press(...claude.no);
    await tell(desk, chat);
    t.equal(desk.scars().length, 1);
    desk.scar('forget', '--yes', 'last');
  });

  await t.test('a rule that asks raises a card with its reason', async (t) => {
    desk.scar('ask', '--why', 'I tag releases', 'git tag');
    await openCard(desk, claude, chat, claude.shell('git tag v1'));
    await chat.sees(/You want to be asked before git tag .{0,30}"I tag releases"/);
    await chat.press(...claude.no);
    await tell(desk, chat);
    t.equal(desk.scars().length, 1);
    desk.scar('forget', '--yes', 'last');
  });
});
