import { rmSync } from 'node:fs';
import t from 'tap';
import { CoreRig, until } from '../support/core-rig.js';

const DROP_QUEUE = {
  id: 'queue-purge',
  name: 'purging a queue',
  valued: '--host',
  rules: [{ command: 'mq purge|drain', unless: '--dry-run' }],
  tokens: { all: '-a --all' },
  examples: { match: ['mq --host a purge jobs'], no_match: ['mq list', 'mq purge --dry-run'] },
};

t.test('an edit takes effect at once; a bad one keeps the last good settings, across a restart too', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('rm -rf a');
  t.equal(await rig.verdict('find a -delete'), 'block', 'deep is the default');
  rig.configure('\uFEFF{\r\n  "reach": "classic"\r\n}\r\n');
  t.equal(await rig.verdict('find a -delete'), 'allow');
  const bad = [
    [{ reach: 'far' }, 'reach: Invalid option'],
    [{ max_scar: 1 }, 'max_scar: unknown key'],
    [{ max_scars: 0 }, 'max_scars: Too small'],
    [{ memory_shield: { mode: 'log' } }, 'memory_shield.mode: Invalid option'],
    [{ memory_shield: { enable: true } }, 'memory_shield.enable: unknown key'],
    [{ families_off: ['gti'] }, 'families_off: there is no family gti'],
    [{ families: [{ ...DROP_QUEUE, id: 'rm' }] }, 'families: the id rm is taken'],
    [{ families: [{ ...DROP_QUEUE, rules: [{ command: '/(/' }] }] }, 'families.0.rules.0.command: holds a /pattern/'],
    [
      { families: [{ ...DROP_QUEUE, rules: [{ command: 'mq drain' }] }] },
      'families.0.examples.match.0: the rules do not match it',
    ],
    ['{"reach": }', 'it is not valid JSON'],
  ];
  for (const [content, cause] of bad) {
    rig.configure(content);
    await until(async () => (await rig.rpc('status')).settings.problem);
    const { settings, reach } = await rig.rpc('status');
    t.match([settings.problem, reach], [`${rig.config}: ${cause}`, 'classic']);
  }
  await rig.restart();
  t.match(await rig.cli('status'), { status: 1, stdout: /classic reach[^]*not valid JSON/ });
  rmSync(rig.config);
  t.match(await rig.cli('status', '--verbose'), { status: 0, stdout: /deep reach/ });
});

t.test('families can be added and switched off', async (t) => {
  const rig = await CoreRig.start(t, { families: [DROP_QUEUE] });
  await rig.deny('mq purge --all && git push -f && rm notes.txt');
  t.equal((await rig.scars()).length, 2, 'several scars, and none for a bare rm beside them');
  t.match(await rig.run('sudo mq drain -a'), { message: /purging a queue/ });
  t.equal(await rig.verdict('mq purge jobs'), 'allow');
  rig.configure({ families_off: ['git-force-push', 'shred'] });
  await rig.deny('shred a');
  t.equal(await rig.verdict('git push -f'), 'allow');
  t.equal((await rig.scars()).length, 2, 'their scars stay, and no new one is kept');
});
