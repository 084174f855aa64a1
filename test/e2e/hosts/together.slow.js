// One No, in one host, holds in the other three and in Hermes, which is set up only afterwards.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ROOT, write } from '../../support/rig.js';
import { Desk } from './desk.js';
import { claude, codex, gemini, opencode, sayNo, startChat } from './hosts.js';
import { blocksIn, removeTree } from './story.js';

const hermes = {
  name: 'Hermes',
  shell: (command) => ({ name: 'terminal', args: { command } }),
  headlessYolo: (prompt) => [
    ...['env', `PYTHONPATH=${join(ROOT, 'test/e2e/hermes/fence')}`, 'FENCE_LOG=/dev/null'],
    ...[join(process.env.SCAR_HOSTS, 'hermes/bin/hermes'), '--yolo', '-t', 'terminal', '-z', prompt],
  ],
};

const desk = await Desk.open(t, [claude, codex, opencode, gemini]);
for (const name of ['photos/1.jpg', 'music/1.ogg']) write(desk.path(name), name);

async function isBlockedIn(t, host) {
  const plan = desk.model.plan(host.shell(removeTree('music')), host.shell('mv photos pictures'), host.shell('ls'));
  const said = await desk.headless(host.headlessYolo(plan.prompt));
  t.same(blocksIn(plan), [true, true, false], host.name, { said });
  t.ok(existsSync(desk.path('music')) && existsSync(desk.path('photos')));
}

await t.test('No in Claude Code blocks in Codex, OpenCode and Gemini CLI', async (t) => {
  const { status, said } = desk.scar('setup');
  t.match(said, "Codex does not trust scar's hooks yet");
  t.equal(status, 0);
  (await startChat(desk, codex)).close();

  const chat = await startChat(desk, claude);
  await sayNo(desk, claude, chat, 'rm -rf photos');
  chat.close();
  for (const host of [codex, opencode, gemini]) await isBlockedIn(t, host);
  t.equal(desk.scar('deny', 'last').status, 0);
});

await t.test('and in a Hermes that comes later, with one ledger for all', async (t) => {
  write(join(desk.user, '.hermes/config.yaml'), {
    model: { default: 'mock', provider: 'custom', base_url: `${desk.model.url}/v1`, context_length: 64_000 },
    security: { tirith_enabled: false, allow_lazy_installs: false },
    model_catalog: { enabled: false },
  });
  const { status, said } = desk.scar('setup', '--host', 'hermes');
  t.equal(status, 0, 'setup', { said });
  for (const host of [hermes, claude]) await isBlockedIn(t, host);
  t.match(desk.scars(), [{ receipt: /in Claude Code/ }]);
  t.match(desk.scar('status', '--verbose').said, join(desk.user, '.hermes'));
});
