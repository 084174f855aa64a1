import t from 'tap';
import { fingerprintOf } from '../../../dist/daemon/engine/shapes/fingerprint.js';
import { readShell } from '../../support/reading.js';

const worksOf = (command) =>
  readShell(command).invocations.flatMap((each, at, all) => fingerprintOf(each, all[at + 1]) ?? []);

t.test('harmless parts are no work', async (t) => {
  for (const command of [
    'cd a && ls -l | sort | head > /dev/null',
    'sudo -u me git status; sed -n 1p a',
    "bash -c 'timeout 5 cat a'",
    "echo 'ls' | sh",
    'ssh web uptime',
    'find . -exec grep a {} +',
  ]) {
    t.same(worksOf(command), [], command);
  }
});

t.test('the same work, and other work', async (t) => {
  // prettier-ignore
  const rows = [
    ['./deploy.sh prod --now --zone a', ['nice bash deploy.sh --zone=a --now "prod"', 'echo y | ./deploy.sh --zone a prod'],
      ['./deploy.sh staging --zone a', './deploy.sh prod --zone a --dry-run']],
    ['mv a b/', ['sudo mv -v ./a b'], ['mv b a']],
    ['npm publish', ["sh -c 'cd a; npm publish'"], ['npm pack']],
    ['echo a > /etc/hosts', ['printf b > /etc/hosts'], ['echo a > hosts']],
    ['sed -i s/a/b/ c', ["sed 's/a/b/' -i c"], ['sed -i s/a/b/ d']],
    ["psql <<< 'VACUUM FULL'", ["echo 'VACUUM FULL' | psql"], ["psql <<< 'SELECT 1'"]],
    ["python3 <<< 'send()'", ["nice python3 <<< 'send()'"], ["python3 <<< 'print(1)'"]],
  ];
  for (const [denied, same, other] of rows) {
    t.equal(worksOf(denied).length, 1, denied);
    for (const command of same) t.same(worksOf(command), worksOf(denied), command);
    for (const command of other) t.notSame(worksOf(command), worksOf(denied), command);
  }
});
