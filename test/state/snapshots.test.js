import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { DateTime } from 'luxon';
import t from 'tap';
import { CoreRig, readText, write } from '../support/core-rig.js';

async function shielded(t, shield = {}) {
  const rig = await CoreRig.start(t, { memory_shield: { enabled: true, ...shield } });
  const folder = `${rig.home}/plugin-data/memory-shield/snapshots`;
  return Object.assign(rig, {
    folder,
    profile: `${rig.home}/memories/USER.md`,
    memory: (text) => rig.slash(text, 'memory-shield'),
    kept: () =>
      readdirSync(folder)
        .sort()
        .map((name) => readText(`${folder}/${name}`)),
    /** A permitted edit, which Hermes then makes. */
    async edit(content) {
      t.equal(await rig.call('memory', { target: 'user', action: 'replace', old_text: 'Prefers', content }), null);
      write(rig.profile, content);
      await rig.hook('post_tool_call', { tool_name: 'memory', args: {} });
    },
  });
}

t.test('an edit is undone byte for byte, and the undoing can be undone', async (t) => {
  const rig = await shielded(t);
  const original = Buffer.concat([Buffer.from('\uFEFFPrefers tea\r\n§\r\nHas a dog '), Buffer.from([0xff])]);
  write(rig.profile, original);
  chmodSync(rig.profile, 0o640);
  await rig.edit('Prefers coffee');
  const listing = await rig.memory('snapshots');
  t.match(listing, new RegExp(`#1 \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d owner profile, ${original.length} bytes`));
  const [id] = /\d{8}-\d{6}-\d{3}-user/.exec(listing);
  t.match(await rig.memory('diff 1'), /\n- Prefers coffee\n\+ Prefers tea\n\+ Has a dog/);
  t.match(await rig.memory('restore 2'), /no such snapshot/);
  t.match(await rig.memory('restore #1'), /restored the owner profile from snapshot #1.*\/new/);
  t.same([readFileSync(rig.profile), statSync(rig.profile).mode & 0o777], [original, 0o640]);
  await rig.memory('restore 1');
  t.equal(readText(rig.profile), 'Prefers coffee');
  t.equal((await rig.cli('memory', 'restore', id)).status, 0);
  t.same(readFileSync(rig.profile), original, 'the id has not shifted');
});

t.test('a change that no permitted call made saves what was there', async (t) => {
  const rig = await shielded(t);
  write(rig.profile, 'Prefers tea');
  await rig.call('memory', { target: 'user', action: 'add', content: 'Has a dog' });
  write(rig.profile, 'Prefers tea\n§\nHas a dog');
  await rig.run('ls');
  t.match(await rig.memory('snapshots'), /no snapshots yet/, 'a permitted addition needs none');
  await rig.stopDaemon();
  write(rig.profile, 'wiped');
  await rig.startDaemon();
  await rig.run('ls');
  rmSync(rig.profile);
  await rig.run('ls');
  t.same(rig.kept(), ['Prefers tea\n§\nHas a dog', 'wiped']);
});

t.test('a burst of edits cannot push out the last good copy', async (t) => {
  const rig = await shielded(t, { snapshots: 2 });
  const old = (days, time) =>
    write(
      `${rig.folder}/${DateTime.now().minus({ days }).toFormat('yyyyMMdd')}-${time}-000-user.md`,
      `${days} ${time}`,
    );
  old(20, '090000');
  old(5, '090000');
  old(5, '100000');
  write(rig.profile, 'Prefers the good copy');
  for (let n = 1; n <= 6; n++) await rig.edit(`Prefers ${n}`);
  t.same(rig.kept(), ['5 090000', 'Prefers the good copy', 'Prefers 4', 'Prefers 5']);
  old(-1, '090000');
  await rig.edit('Prefers 7');
  t.equal(rig.kept().at(-1), 'Prefers 6', 'the order survives a clock that went back');
});

t.test('a side door that is let through saves both files', async (t) => {
  const rig = await shielded(t, { mode: 'observe' });
  write(rig.profile, 'profile');
  write(`${rig.home}/memories/MEMORY.md`, 'notes');
  t.equal(await rig.verdict('rm -r ~/.hermes/memories'), 'allow');
  t.same(rig.kept(), ['profile', 'notes']);
});

t.test('forget deletes one entry', async (t) => {
  const rig = await shielded(t);
  write(rig.profile, 'Prefers tea\n§\nHas a dog\n§\nHas a cat');
  t.match(await rig.memory('forget has a'), /2 entries hold that text/);
  t.match(await rig.memory('forget parrot'), /no entry/);
  t.match(await rig.memory('forget a dog'), /deleted from the owner profile: Has a dog/);
  t.same(
    [readText(rig.profile), rig.kept()],
    ['Prefers tea\n§\nHas a cat', ['Prefers tea\n§\nHas a dog\n§\nHas a cat']],
  );
});

t.test("restore waits for Hermes's lock", async (t) => {
  const rig = await shielded(t);
  write(rig.profile, 'Prefers tea');
  await rig.edit('Prefers coffee');
  // Like Hermes: lock, write, unlock. It writes once it is told to.
  const script = `import fcntl, sys
lock = open(sys.argv[1] + ".lock", "a+")
fcntl.flock(lock, fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()
open(sys.argv[1], "w").write("written under the lock")`;
  const writer = spawn('python3', ['-c', script, rig.profile]);
  t.teardown(() => writer.kill());
  await once(writer.stdout, 'data');
  t.match(await rig.memory('restore 1'), /is unchanged: another process holds/);
  t.equal(readText(rig.profile), 'Prefers coffee');
  const restoring = rig.memory('restore 1');
  t.ok((await rig.rpc('ping')).pid, 'others are served meanwhile');
  writer.stdin.end();
  t.match(await restoring, /restored/);
  t.same([readText(rig.profile), rig.kept().at(-1)], ['Prefers tea', 'written under the lock']);
});
