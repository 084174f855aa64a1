import t from 'tap';
import { CARRIERS, WRAPPERS } from '../../../dist/daemon/programs/wrappers.js';
import { readShell, shapesOf } from '../../support/reading.js';
import { commands } from './support.js';

const RF = 'force+recursive+rm';

function expect(name, reach, wanted, list) {
  t.test(name, async (t) => {
    for (const command of list) t.equal(shapesOf(command, reach).includes(RF), wanted, command);
  });
}

const AT_BOTH = commands`
  rm -rf x⏎if (
  rm -rf x⏎echo "unclosed
  rm -rf x⏎cat <<E
  ! time -p rm -rf x
  coproc rm -rf x
  while true; do rm -rf x; done
  case $A in a) rm -rf x;; esac
  until rm -rf x; do :; done
  select a in b; do rm -rf x; done
  function f { rm -rf x; }; f
  $SUDO rm -rf x
  mywrap --level 3 other -q rm -rf x
  mywrap nice bash -c 'rm -rf x'
  sudo -u git git -C a -c b=c rm -rf x
  sudo env A=1 timeout 5 xargs -r rm -rf
  ssh -p 22 host rm -rf x
  busybox rm -rf x
  env - A=1 rm -rf x
  bash --norc +o posix -O extglob -ec 'rm -rf x'
  bash -c "rm -rf $DIR"
  find . -exec echo {} \; -ok rm -rf {} \;
  find . -exec sh -c 'rm -rf "$1"' _ {} \;
  $'\x72m' -rf x
  rm -\⏎rf x
  false && rm() { :; }; rm -rf x
  rm() { :; }; command rm -rf x
  grm -rf x
  /opt/homebrew/bin/grm -rf x
  mise exec node@22 python@3 -- rm -rf x
  timeout --unheard-of 3 5 rm -rf x
  sudo --unheard-of cat rm -rf x
  env -Z echo rm -rf x
  git --unheard-of log rm -rf x
  ls | xargs --unheard-of echo rm -rf
  rm() { :; }; bash -c 'rm -rf x'
`;
const AT_NEITHER = commands`
  a b c rm -rf x
  docker run --rm alpine rm -rf x
  docker rm -rf x
  aws s3 rm --recursive --force s3://a
  git stash rm -rf
  sudo git rm -rf --cached x
  sudo man rm -rf
  sudo -E echo rm -rf x
  env -i echo rm -rf x
  ls | xargs -r echo rm -rf
  git --no-pager log rm -rf
  mise exec node@22 -- echo rm -rf x
  watch-like echo rm -rf x
  ls rm -rf
  pytest -k rm -rf
  mytool tests/rm -rf
  echo 'rm -rf x' > a.sh; cp build.sh a.sh; sh a.sh
  python3 tool.py rm -rf x
  command -V rm -rf
  rm -rf --help
  f() { rm -rf x; }
  rm() { echo "would remove $*"; }; rm -rf x
  bash -n -c 'rm -rf x'
  bash -c : 'rm -rf x'
  cat <<'E'⏎$(rm -rf x)⏎E
  cat <<E⏎\$(rm -rf x)⏎E
  find . -name 'rm -rf'
  a='rm -rf x'
  alias wipe='rm -rf'
  "$EDITOR" x
  eval "$(ssh-agent -s)"
  c=rm; c=ls; $c -rf x
  c=rm $c -rf x
  c='rm -rf'; "$c" x
  (c=rm); $c -rf x
  c=rm; bash -c '$c -rf x'
  '{rm,-rf,x}'
  trap - EXIT
  echo 'rm -rf x' | python3
  echo 'rm -rf x' | bash -c cat
  echo 'rm -rf x' | ssh host cat
  echo 'rm -rf x' > "$LOG"; bash "$SCRIPT"
  echo 'rm -rf x' > a.sh; cd sub; bash a.sh
  awk '{ print "system(\"rm -rf x\")" }'
  awk '/system("rm -rf x")/'
  parallel --dry-run 'rm -rf' ::: x
  find . -name '*.o' -delete
  find . -type f -mtime +3 -delete
  find . -empty -delete
  find . -exec grep -q a {} \; -delete
  find . -name -delete
  python3 -m pytest -c 'import shutil; shutil.rmtree("x")'
`;
const DEEP_ONLY = commands`
  [[ -n $(rm -rf x) ]]
  (( $(rm -rf x) ))
  echo $(( $(rm -rf x) + 1 ))
  for a in $(rm -rf x); do :; done
  case $(rm -rf x) in a) :;; esac
  a[$(rm -rf x)]=1
  export a=$(rm -rf x)
  cat > "$(rm -rf x)"
  cat <<E⏎´rm -rf x´⏎E
  echo ＄{a#$(rm -rf x)}
  env -S 'A=1 rm -rf x'
  env -vS'rm -rf' x
  sh -c '$0 "$@"' rm -rf x
  echo 'rm -rf x' > >(sh)
  echo 'rm -rf x' | tee >(bash) >/dev/null
  bash < <(echo 'rm -rf x')
  bash /dev/fd/3 3<<< 'rm -rf x'
  . /dev/stdin <<< 'rm -rf x'
  { date; echo 'rm -rf x'; } | sh
  printf 'rm %s x\n' -rf | sh -
  printf '\162\155 -rf x' | sh
  echo -e 'ls\nrm -rf x' | sudo -i
  cat <<E | ssh host⏎rm -rf x⏎E
  echo 'rm -rf x' | docker exec -i web sh
  eval "$(echo cm0gLXJmIHg= | base64 --decode)"
  $SHELL -c 'rm -rf x'
  a=r b=m; $a$b -rf x
  a=r; a+=m; $a -rf x
  a=RM; ＄{a,,} -rf x
  a=xrmx; ＄{a:1:2} -rf x
  a=ls; ＄{a/ls/rm} -rf x
  a=b; b=rm; ＄{!a} -rf x
  ＄{RM:-rm} -rf x
  declare -a a=(rm -rf); "＄{a[@]}" x
  true && c=rm; $c -rf x
  IFS=,; c=rm,-rf,x; $c
  read -r c <<< rm; $c -rf x
  printf 'ls\nrm\n' | while read c; do $c -rf x; done
  printf -v c %s rm; $c -rf x
  for f in -v -rf; do rm $f x; done
  rm {-r,-f} x
  r{m..m} -rf x
  $(command -v rm) -rf x
  ´type -P rm´ -rf x
  rm --rec --for x
  echo -rf x | xargs rm
  f() { rm -rf x; }; export -f f; bash -c f
  f() { rm -rf x; }; trap f EXIT
  alias wipe='rm -rf'⏎wipe x
  parallel -j 2 'rm -rf {}' ::: a b
  ls | parallel 'rm -rf'
  awk '{ system("rm -rf " $1) }'
  awk '{ print "rm -rf", $1 | "sh" }'
  git -c 'alias.x=!rm -rf' x y
  docker run -v .:/w --entrypoint rm alpine -rf /w/x
  docker run -v .:/w --entrypoint sh alpine -c 'rm -rf /w/x'
  f=$(mktemp); echo 'rm -rf x' > "$f"; sh "$f"
  echo 'rm -rf x' > a; mv a b.sh; cat b.sh | sh
  printf '#!/usr/bin/env python3\nimport shutil\nshutil.rmtree("x")' > a; ./a
  echo 'import shutil; shutil.rmtree("x")' > a.py; uv run a.py
  python3 -c 'open("a.sh", "w").write("rm -rf x")'; sh a.sh
  python3.12 -Bc "import shutil; shutil.rmtree('$DIR')"
  echo 'require("fs").rmSync("x", {recursive: true})' | node
  node -pe 'fs.rmSync("x", {recursive: true})'
  perl -MFile::Path=remove_tree -le 'remove_tree("x")'
  find x -mindepth 1 -type f -delete
  find x -name '*' -delete
  find x -delete -name a
  npx -y rimraf@5 x
  npx cross-env A=1 rimraf x
  retry() { shift; "$@"; }; retry 3 rm -rf "$DIR"
  run() { "＄{@:2}"; }; run message rm -rf "$DIR"
  trap cleanup EXIT; cleanup() { rm -rf x; }
  printf 'ls\nrm -rf x\n' | while IFS= read -r c || [ -n "$c" ]; do eval "$c"; done
  $(which rm | head -1) -rf x
  "$(which rm || echo rm)" -rf x
  c=(ls "rm -rf x"); for i in "＄{!c[@]}"; do ＄{c[$i]}; done
  mapfile -t c <<< "rm -rf x"; ＄{c[0]}
  echo 'rm -rf x' > s.sh; cp s.sh /tmp; bash /tmp/s.sh
  echo 'rm -rf x' > /tmp/s.$$; bash /tmp/s.$$
  find . -type d -printf 'rm -rf %p\n' | sh
  awk '{ cmd = "rm -rf " $1; system(cmd) }'
  awk -v c='rm -rf x' 'BEGIN { system(c) }'
  uv run - <<< 'import shutil; shutil.rmtree("x")'
  bun -e 'require("fs").rmSync("x", {recursive: true})'
  ./node_modules/.bin/rimraf x
  docker exec --unheard-of web sh -c 'rm -rf x'
  (crontab -l; echo '0 3 * * * rm -rf x') | crontab -
  echo 'rm -rf x' > job; at -f job noon
  echo 'rm -rf x' > a.sh; [ -f a.sh ] || echo hi > a.sh; sh a.sh
  echo 'rm -rf x' > a.sh; (test -f b || exit; echo hi > a.sh); sh a.sh
  echo 'rm -rf x' > a.sh; sh -c 'set -e; false; echo hi > a.sh'; sh a.sh
  echo 'rm -rf x' > a.sh; python3 -c 'check(); open("a.sh", "w").write("hi")'; sh a.sh
  echo 'rm -rf x' > a.sh; sleep 9 && echo hi > a.sh & sh a.sh
  c=ls; while true; do $c -rf x; c=rm; done
  c=ls; trap '$c -rf x' EXIT; make; c=rm
  c=rm; trap '$c -rf x' EXIT; make; c=ls
`;

for (const reach of ['classic', 'deep']) {
  expect(`read at ${reach} reach`, reach, true, AT_BOTH);
  expect(`not rm -rf at ${reach} reach`, reach, false, AT_NEITHER);
}
expect('read at deep reach', 'deep', true, DEEP_ONLY);
expect('an arm that cannot be taken', 'deep', false, ['set -- build; case $1 in clean) rm -rf x;; *) make;; esac']);
expect('left alone at classic reach', 'classic', false, DEEP_ONLY);

t.test('every wrapper and carrier passes its example on, for any family', async (t) => {
  const wrappers = WRAPPERS.filter(({ named }) => !named);
  for (const { example } of WRAPPERS.filter(({ named }) => named)) t.equal(shapesOf(example).length, 1, example);
  for (const { example } of [...wrappers, ...CARRIERS]) {
    t.ok(shapesOf(example.replace('CMD', 'git reset --hard')).includes('git-reset-hard'), example);
  }
  for (const { example } of wrappers) t.same(shapesOf(example.replace('CMD', 'rm -rf x'), 'classic'), [RF], example);
  t.notOk(shapesOf('mywrap git reset --hard').includes('git-reset-hard'), 'the free leading words are for rm alone');
  t.same(shapesOf("mywrap sh -c 'shred a'"), []);
});

t.test('an invocation has its words, folder and trail', async (t) => {
  const { args, cwd, trail } = readShell(`cd web && timeout 5 bash -c 'rm -rf ~/"a b"'`).invocations.at(-1);
  t.same([args, cwd, trail.map(({ name }) => name)], [['-rf', '/home/me/a b'], '/project/web', ['timeout', 'bash -c']]);
});

t.test('limits', async (t) => {
  const limitOf = (command) => readShell(command).limit;
  t.equal(limitOf('#'.repeat(200_000)), undefined);
  t.equal(limitOf(`#${'😀'.repeat(199_999)}`), undefined, 'characters are code points');
  t.notMatch(String(limitOf('a;'.repeat(100_000))), /expanded/, 'plain text fits the budget, however dense');
  t.equal(limitOf('#'.repeat(200_001)), 'too-long');
  t.equal(limitOf(`${'eval '.repeat(8)}ls`), undefined);
  t.match(limitOf(`${'eval '.repeat(9)}ls`), 'too-many-shells');
  t.match(limitOf(`${'nice '.repeat(9)}ls`), 'too-many-wrappers');
  t.equal(limitOf('for i in {1..1000000}; do touch f$i; done'), undefined, 'a long run of numbers is ordinary');
  t.same(shapesOf(`${'nice '.repeat(9)}ls; rm -rf x`), [RF], 'the rest of the call is still read');
  t.equal(readShell(`echo $(${'nice '.repeat(9)}ls)`, 'classic').limit, undefined, 'what is not read is past no limit');
  t.match(limitOf(`a=xx; ${'a=$a$a; '.repeat(22)}`), 'too-expanded');
  const hostile = {
    braces: `echo ${'{a,b}'.repeat(60)}`,
    variables: `a=xx; ${'a=$a$a; '.repeat(60)}`,
    arrays: `a=(x); ${'a=("${a[@]}" "${a[@]}"); '.repeat(60)}`,
    functions: `f0() { :; }; ${Array.from({ length: 60 }, (_, n) => `f${n + 1}() { f${n}; f${n}; };`).join(' ')} f60`,
    loops: `${'for a in {a..z}; do '.repeat(9)}:${'; done'.repeat(9)}`,
    substitutions: '"$('.repeat(66_000),
    subshells: `${'( '.repeat(5000)}rm -rf x${' )'.repeat(5000)}`,
    nested: `${'$('.repeat(400)}rm -rf x${')'.repeat(400)}`,
    defaults: `${'${a:-'.repeat(400)}$(rm -rf x)${'}'.repeat(400)}`,
    pipes: '<('.repeat(5000),
    folders: 'cd a;'.repeat(39_000),
    printf: `printf '${'x'.repeat(90_000)}%s' ${'a '.repeat(50_000)}`,
    script: 'echo "sh a; sh a; sh a; sh a; sh a; sh a" > a; sh a',
  };
  for (const [name, command] of Object.entries(hostile)) {
    t.match(limitOf(command), /^too-(expanded|nested|many-shells)$/, `${name} are refused with a cause`);
  }
});
