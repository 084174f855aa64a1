// Plays a case. test/README.md gives the format. No command is run.
import { basename, resolve } from 'node:path';
import { filesIn, meets, readText, verdictOf, write } from './helpers.js';

/** A case that names no reach is there twice, once for each. */
export function casesIn(file) {
  const lines = readText(file).split('\n').filter(Boolean);
  return lines.flatMap((line) => {
    const { kind, command, args, reach } = JSON.parse(line);
    const about = `${kind}: ${JSON.stringify(command ?? args).slice(0, 80)}`;
    return (reach ? [reach] : ['classic', 'deep']).map((at) => ({ name: `${at} ${about}`, line, reach: at }));
  });
}

/** Returns the verdict, the message and the `fault`, if there is one. */
export async function playCase(rig, { line, reach }) {
  await rig.startAfresh({ reach });
  const given = JSON.parse(line.replace(/@(home|project|socket|config)@/g, (_, name) => rig[name]));
  if (given.settings) rig.configure({ reach, ...given.settings });
  for (const [name, content] of Object.entries(given.files ?? {})) write(resolve(rig.project, name), content);
  if (given.denied) await rig.deny(given.denied);
  for (const [name, content] of Object.entries(given.agent_wrote ?? {})) {
    const stopped = await rig.agentWrites(name, content);
    if (stopped) return { fault: `the write of ${name} was stopped: ${stopped.message}` };
  }
  if (given.typed) await rig.slash(given.typed);

  const args = given.args ?? { command: given.command, workdir: rig.project };
  const directive = await rig.as(given.env).call(given.tool ?? 'terminal', args);
  const [verdict, message] = [verdictOf(directive), directive?.message ?? ''];
  const fault = meets(verdict, given.expect) ? undefined : `expected ${given.expect}, got ${verdict}: ${message}`;
  return { verdict, message, fault };
}

/** Makes one assertion for each file of cases. */
export async function checkAllCases(t, rig) {
  for (const file of filesIn('cases', '.jsonl')) {
    const cases = casesIn(file);
    const faults = [];
    for (const each of cases) {
      const { fault } = await playCase(rig, each);
      if (fault) faults.push(`${each.name}: ${fault}`);
    }
    t.same(faults, [], `${basename(file)}: ${cases.length} verdicts`);
  }
}
