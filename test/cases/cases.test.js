// Puts every case file in this folder to the real shim and daemon. The verdicts are model-labelled.
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import t from 'tap';
import { readText, Rig, ROOT, write } from '../support/rig.js';

async function verdictOf(rig, line, reach) {
  rig.newHome();
  const each = JSON.parse(line.replace(/@(home|project|socket|config)@/g, (_, name) => rig[name]));
  rig.configure({ reach, ...each.settings });
  for (const [name, content] of Object.entries(each.files ?? {})) write(resolve(rig.project, name), content);
  if (each.denied) await rig.deny(each.denied);
  for (const [name, content] of Object.entries(each.agent_wrote ?? {})) {
    if (await rig.agentWrites(name, content)) return 'block of the write';
  }
  if (each.typed) await rig.slash(each.typed);
  return rig
    .as(each.env)
    .verdict(each.tool ?? 'terminal', each.args ?? { command: each.command, workdir: rig.project });
}

for (const file of readdirSync(resolve(ROOT, 'test/cases')).filter((name) => name.endsWith('.jsonl'))) {
  t.test(file, async (t) => {
    // A daemon guards itself for every home that it has served, so other settings get another daemon.
    const rigs = {};
    const lines = readText(resolve(ROOT, 'test/cases', file))
      .trim()
      .split('\n');
    // One reach after the other, since each change of reach is written to every home.
    for (const at of ['classic', 'deep']) {
      for (const line of lines) {
        const { kind, command, args, expect, reach = at, settings } = JSON.parse(line);
        if (reach !== at) continue;
        const rig = (rigs[JSON.stringify(settings)] ??= await Rig.start(t));
        t.match(
          await verdictOf(rig, line, at),
          expect === 'stop' ? /^(block|ask)$/ : new RegExp(`^${expect}$`),
          `${at} ${kind}: ${JSON.stringify(command ?? args).slice(0, 80)}`,
        );
      }
    }
  });
}
