// Real zsh is the oracle. It runs each form in a scratch folder, with a stub rm that only records its words.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import t from 'tap';
import { isKnown } from '../../../dist/daemon/common/unknown.js';
import { matchesPath } from '../../../dist/daemon/common/wildcard.js';
import { skipWithout } from '../../cli/install/machine.js';
import { readShell } from '../../support/reading.js';
import { formsIn, NOT_WORKED_OUT, WORKED_OUT } from './zsh-forms.js';

const FILES = ['a.ts', 'b.ts', 'c.js', '.env', '1.log', 'log7', 'd/a', 'my dir/a', 'app/auth/login'];
const OUTPUTS = ['out', 'out2'];
const single = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Where a form may stand. What follows it must be read too. */
const SETTINGS = [
  (form) => `${form}; rm after`,
  (form) => `rm before\n${form}\nrm after`,
  (form) => `if true; then\n${form}\nrm inside\nfi; rm after`,
  (form) => `outer() {\n${form}\nrm inside\n}; outer; rm after`,
  (form) => `for turn (1) {\n${form}\n}; rm after`,
  (form) => `: "$(${form}\nrm inside)"; rm after`,
  (form) => `cat <<E >/dev/null\nit's (a|b) }\nE\n${form} # it's (\nrm after`,
  (form) => `zsh -fc ${single(`${form}; rm inside`)}`,
  (form) => `eval ${single(form)}; rm after`,
];

function scratchMachine(t) {
  const root = fs.realpathSync(t.testdir({ bin: {} }));
  const [bin, cwd, record] = ['bin', 'project', 'record'].map((name) => join(root, name));
  for (const name of ['zsh', 'sh', 'cat', 'ls', 'diff']) {
    fs.symlinkSync(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), join(bin, name));
  }
  const stub = '#!/bin/sh\nfor word; do printf "%s/%s\\n" "$PWD" "$word"; done >> "$RECORD"\n';
  fs.writeFileSync(join(bin, 'rm'), stub, { mode: 0o755 });
  for (const file of FILES) {
    fs.mkdirSync(dirname(join(cwd, file)), { recursive: true });
    fs.writeFileSync(join(cwd, file), 'x');
  }
  /** The paths that zsh gives to rm, and those that it writes. */
  const run = (command) => {
    fs.writeFileSync(record, '');
    spawnSync(join(bin, 'zsh'), ['-fc', command], { cwd, env: { PATH: bin, HOME: root, RECORD: record }, input: '' });
    const written = OUTPUTS.map((name) => join(cwd, name)).filter(fs.existsSync);
    for (const path of written) fs.rmSync(path);
    const given = fs.readFileSync(record, 'utf8').split('\n').filter(Boolean);
    return [...given.map((path) => resolve(path)), ...written];
  };
  return { cwd, run };
}

/** Whether a word of an rm or of a redirect names the path. */
function names(path, { program, args, cwd, matchesHidden }, mayBeUnknown) {
  if (program !== 'rm' && program !== '>') return false;
  return args.some((word) => {
    // The plain words round a form must be read as they are.
    if (!isKnown(word)) return mayBeUnknown && !/\/(before|inside|after)$/.test(path);
    const isLeftOut = path.endsWith('/.env') && !word.includes('.env') && !matchesHidden;
    return !isLeftOut && matchesPath(resolve(`${cwd}/${word}`).split('/'), path.split('/'));
  });
}

t.test('the reader finds all that zsh removes or writes', skipWithout('zsh'), async (t) => {
  t.setTimeout(0);
  const { cwd, run } = scratchMachine(t);
  const unknown = formsIn(NOT_WORKED_OUT);
  const faults = [];
  for (const form of [...formsIn(WORKED_OUT), ...unknown]) {
    if (!run(`${form}\n:`).length) faults.push(`zsh does nothing: ${form}`);
    for (const command of SETTINGS.map((setting) => setting(form))) {
      const { invocations, limit } = readShell(command, 'deep', { cwd });
      const missed = run(command).filter(
        (path) => !invocations.some((each) => names(path, each, unknown.includes(form))),
      );
      if (!missed.length && !limit) continue;
      faults.push(`${JSON.stringify(command)}: ${limit ?? missed.join(', ').replaceAll(`${cwd}/`, '')}`);
      break;
    }
  }
  t.same(faults, []);
});
