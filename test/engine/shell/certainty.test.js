import t from 'tap';
import { isInTemporary, isKnown, showUnknown } from '../../../dist/daemon/common/unknown.js';
import { readShell } from '../../support/reading.js';
import { commands } from './support.js';

const all = (command, name) => readShell(command).invocations.filter(({ program }) => program === name);
const python = (code) => `python3 - <<'E'\n${code}\nE`;
const node = (code) => `node - <<'E'\n${code}\nE`;

function each(title, list, holds) {
  t.test(title, async (t) => {
    for (const command of list) t.ok(holds(command), command);
  });
}

/** Whether an exception for `cache` would free the whole command. */
function removesOnlyCache(command) {
  const removals = all(command, 'rm');
  const isCache = ({ args, doubtful }) => !doubtful && args.every(isKnown) && args.at(-1).endsWith('cache');
  return removals.length > 0 && removals.every(isCache);
}

const USES = commands`
  rm -rf $d
  echo $d | xargs rm -rf
  echo $d | cat | xargs -I{} sh -c 'rm -rf {}'
  echo $d | while read p; do rm -rf $p; done
  echo $d | parallel rm -rf
  rm -rf $(echo $d)
  e=$(echo $d); rm -rf $e
  xargs rm -rf <<< $d
  xargs rm -rf < <(echo $d)
  echo $d > >(xargs rm -rf) 2>&1 | true; rm -rf $d
  xargs rm -rf <<E⏎$d⏎E
  read e <<< $d; rm -rf $e
  mapfile -t e <<< $d; rm -rf $e
  printf -v e %s $d; rm -rf $e
  set -- $d; rm -rf $1
  echo $d > list; xargs rm -rf < list
  echo $d | tee list; rm -rf $(cat list)
  echo $d > a; cp a b; xargs -a b rm -rf
  echo "rm -rf $d" | sh
  echo "rm -rf $d" > a.sh; sh a.sh
  echo "rm -rf $d" | base64 | base64 -d | sh
  eval "rm -rf $d"
  sh -c 'rm -rf $1' sh $d
  export d; sh -c 'rm -rf $d'
  e=$d sh -c 'rm -rf $e'
  env e=$d sh -c 'rm -rf $e'
  f() { rm -rf $1; }; f $d
  f() { echo $d; }; rm -rf $(f)
  for e in $d; do rm -rf $e; done
  trap 'rm -rf $d' EXIT
  find $d -delete
  cd $d; rm -rf ./cache
  rm -rf $(cd $d; pwd)
  export d; python3 -c 'import os, shutil; shutil.rmtree(os.environ["d"])'
  python3 -c 'import sys, shutil; shutil.rmtree(sys.argv[1])' $d
  echo "import shutil; shutil.rmtree('$d')" | python3
  export d; node -e 'fs.rmSync(process.env.d)'
`;
each(
  'a certain value stays certain',
  USES.filter((use) => !use.includes('>(')).map((use) => `d=cache; ${use}`),
  removesOnlyCache,
);
each(
  'a doubtful value stays doubtful',
  USES.map((use) => `d=src; [ -f x ] && d=cache; ${use}`),
  (command) => !removesOnlyCache(command),
);

each(
  'doubt arises wherever the text leaves a choice',
  [
    ...commands`
      rm -rf src$([ -f x ] && echo /cache)
      d=cache; source ./settings.sh; rm -rf $d
      d=cache; (. ./settings.sh; rm -rf $d)
      d=cache; eval "$(tool env)"; rm -rf $d
      rm -rf $(test -f x && echo cache || echo src)
      rm -rf src$(if a; then echo /cache; fi)
      d=src; a && d=cache || rm -rf $d
      d=cache; while a; do rm -rf $d; d=src; done
      d=cache; for f in *; do rm -rf $d; d=src; done
      d=src; for f in *.x; do d=cache; done; rm -rf $d
      printf 'cache\nsrc\n' | { read a; read b; rm -rf $b; }
      echo cache >> list; xargs rm -rf < list
      a && echo cache > list; xargs rm -rf < list
      echo cache > list; sed -i s/cache/src/ list; xargs rm -rf < list
      f() { rm -rf src; }; a && f() { rm -rf cache; }; f
      d=cache; trap 'rm -rf $d' EXIT; make; d=src; make; d=cache
      trap 'rm -rf cache' EXIT; make; cd ..
      rm -rf $(ls -a */cache)
      find -L . -name cache -delete
      find . -name x -execdir rm -rf cache \;
      su - app -c 'rm -rf cache'
      export d=cache; python3 -c 'import os; os.environ["d"] = "src"; os.system("rm -rf $d")'
      export d=cache; python3 -c 'subprocess.run("rm -rf $d", shell=True, env={"d": "src"})'
    `,
    python('d = "cache"\nwhile more():\n  shutil.rmtree(d)\n  d = "src"'),
    python('d = "src"\ntry:\n  check()\n  d = "cache"\nexcept OSError: pass\nshutil.rmtree(d)'),
    python('c = {"d": "src"}\nif x: c["d"] = "cache"\nshutil.rmtree(c["d"])'),
    `${python('f = open("list", "w")\nf.write("src")\nif x: f.write("/cache")')}\nxargs rm -rf < list`,
  ],
  (command) => all(command, 'rm').length > 0 && !removesOnlyCache(command),
);

each(
  'one command’s doubt is not the next one’s',
  commands`
    a && e=1; echo $e; rm -rf cache
    a && e=1; sh -c 'echo $0; true' $e; rm -rf cache
    a && cd b; rm -rf /tmp/cache
    a && cd b; cd /project; rm -rf cache
    a && e=1; rm -rf cache > $e
    cd a && d=cache || exit 1; rm -rf $d
    set -e; d=cache; make || exit; rm -rf $d
  `,
  removesOnlyCache,
);

function removesOnlyTemporaries(command) {
  const made = all(command, 'mktemp').flatMap(({ makes }) => makes ?? []);
  const removals = all(command, 'rm');
  const isOwn = ({ args, cwd, doubtful }) => {
    const path = args.at(-1).startsWith('/') ? args.at(-1) : `${cwd}/${args.at(-1)}`;
    return !doubtful && made.some((temporary) => isInTemporary(path, temporary));
  };
  return removals.length > 0 && removals.every(isOwn);
}

each(
  'a temporary name is recognised',
  [
    ...commands`
      t=$(mktemp -d); rm -rf "$t"
      t=$(mktemp -d); rm -rf "$t"/out/*
      t=$(mktemp -d -p . a.XXXX); cd "$t"; rm -rf out
      t=$(mktemp -d build.XXXXXX); rm -rf "$t"
      t=$(mktemp --tmpdir=/var/tmp --suffix .txt); rm "$t"
      t=$(mktemp -d "＄{TMPDIR:-/tmp}/a.XXXXXX") || exit 1; rm -rf "$t"
      t=$(mktemp -d 2>/dev/null || mktemp -d -t a); rm -rf "$t"
      t=$(mktemp -d) && trap 'rm -rf "$t"' EXIT && make
      t=$(mktemp -d); trap "rm -rf $t" EXIT INT; cd "$t"; make
      set -eu; clean() { rm -rf "$t"; }; trap clean EXIT; t=$(mktemp -d); make
      bash -c 't=$(mktemp -d); trap "rm -rf \$t" EXIT; make'; t=src
    `,
    python('d = tempfile.mkdtemp(prefix="a", dir="/var/tmp")\nshutil.rmtree(d)'),
    python('fd, p = tempfile.mkstemp(".py")\nos.remove(p)'),
    python('with tempfile.NamedTemporaryFile(delete=False) as f: p = f.name\nos.unlink(p)'),
    python('with tempfile.TemporaryDirectory() as d: shutil.rmtree(Path(d) / "a")'),
    python('d = tempfile.TemporaryDirectory()\nshutil.rmtree(d.name)'),
    python('d = None\ntry:\n  d = tempfile.mkdtemp()\nfinally:\n  if d: shutil.rmtree(d)'),
    node('const d = fs.mkdtempSync(path.join(os.tmpdir(), "a-")); fs.rmSync(d, { recursive: true })'),
  ],
  removesOnlyTemporaries,
);

each(
  'what only looks like a temporary name is not',
  [
    ...commands`
      t=$(mktemp -u); rm -rf "$t"
      t=$(mktemp -d); rm -rf "$(dirname "$t")"
      t=$(mktemp -d); rm -rf "$t"/..
      t=$(mktemp -d); rm -rf "$t"*
      t=$(mktemp -d); rm -rf "$t/$SUB"
      t=$(mktemp -d); rm -rf "＄{t%/*}"
      t=$(mktemp -d); cd "$t"; cd ..; rm -rf out
      t=$(mktemp -d); rm -rf /tmp/tmp.＄{X}1
      t=$(mktemp -d) && trap 'rm -rf "$t"' EXIT && make && t=src
      t=src; trap 'rm -rf "$t"' EXIT; make; t=$(mktemp -d)
      t=src; a && t=$(mktemp -d); rm -rf "$t"
    `,
    python('shutil.rmtree(os.path.dirname(tempfile.mkdtemp()))'),
    python('shutil.rmtree(tempfile.mktemp())'),
  ],
  (command) => all(command, 'rm').length > 0 && !removesOnlyTemporaries(command),
);

t.test('temporary names differ, and show as random', async (t) => {
  const names = all(`mktemp; mktemp -d a.XXX; ${python('tempfile.mkdtemp()')}`, 'mktemp').map(({ makes }) => makes);
  t.equal(new Set(names).size, 3);
  t.same(names.map(showUnknown), ['/tmp/tmp.<random>', '/project/a.<random>', '/tmp/tmp<random>']);
});

const surelyRanBefore = (earlier, later) => earlier.branches.every((branch, depth) => later.branches[depth] === branch);
const madeFirst = (command) => surelyRanBefore(all(command, 'mkdir')[0], all(command, 'rm')[0]);
each(
  'what has surely run',
  [
    ...commands`
      mkdir a; rm -rf a
      cd b && mkdir a && make && rm -rf a
      if b; then mkdir a; c || rm -rf a; fi
      mkdir a && trap 'rm -rf a' EXIT
      sh -c 'mkdir a'; rm -rf a
    `,
    python('os.makedirs("a")\nif x: shutil.rmtree("a")'),
    python('def make(): Path("a").mkdir()\nmake()\nshutil.rmtree("a")'),
    node('fs.mkdirSync("a"); fs.rmSync("a")'),
  ],
  madeFirst,
);
each(
  'what may not have run',
  [
    ...commands`
      b && mkdir a; rm -rf a
      b || mkdir a && rm -rf a
      b && mkdir a || rm -rf a
      while b; do mkdir a; done; rm -rf a
      mkdir a & rm -rf a
      (b || exit; mkdir a); rm -rf a
    `,
    python('if x: os.mkdir("a")\nshutil.rmtree("a")'),
    python('def make():\n  if x: return\n  os.mkdir("a")\nmake()\nshutil.rmtree("a")'),
  ],
  (command) => !madeFirst(command),
);

each(
  'what runs after the call',
  commands`
    echo 'rm -rf a' | at now + 1 hour
    batch <<< 'rm -rf a'
    systemd-run --on-active=1h rm -rf /a
    echo '@daily rm -rf a' | crontab
    (sleep 600; rm -rf a) &
    tmux new -d 'trap "rm -rf a" EXIT'
  `,
  (command) => all(command, 'rm')[0].when === 'later',
);

t.test('a trap runs at the end of its shell', async (t) => {
  const { invocations } = readShell(`(trap 'rm -rf a' EXIT; make); ls`);
  t.same(
    invocations.map(({ program, when }) => [program, when]),
    [
      ['trap', undefined],
      ['make', undefined],
      ['rm', 'exit'],
      ['ls', undefined],
    ],
  );
});

each(
  'each invocation has its line',
  [
    ...commands`
      a⏎b⏎rm x⏎c
      a⏎b &&⏎rm x
      a⏎echo "$(b⏎rm x)"
      a⏎bash <<E⏎rm $HOME⏎E
      cat <<-'E' | sh⏎a⏎rm x⏎E
      a⏎sh -c 'b⏎rm x'
      a⏎b⏎eval "rm $HOME"
      a⏎f() {⏎rm x⏎}⏎f
      a⏎b⏎trap 'rm x' EXIT⏎c
      a⏎b⏎echo ´echo \$a; rm x´
      python3 -c "⏎import os⏎os.system('a; rm x')"
      a⏎b⏎perl -e 'unlink "x"'
    `,
    python('def f():\n  os.remove("x")\nf()'),
    node('a();\nfs.rmSync("x")'),
  ],
  (command) => all(command, 'rm').every(({ line, file }) => line === 3 && !file) && all(command, 'rm').length === 1,
);

t.test('in a script, the line is the file’s', async (t) => {
  const [{ line, file }] = all(`a\nb\ncat > t.sh <<E\nls\nrm x\nE\nsh t.sh`, 'rm');
  t.same([file, line], ['/project/t.sh', 2]);
});

t.test('a loop over a listing is a glob, and doubtful where it filters', async (t) => {
  const walk = 'for top, dirs, files in os.walk("src"):\n  for name in files:\n    ';
  for (const [command, ...expected] of [
    [python(`${walk}os.remove(os.path.join(top, name))`), 'src/**/*', false],
    [python(`${walk}p = os.path.join(top, name)\n    os.remove(p)`), 'src/**/*', false],
    [python(`${walk}if old(name): os.remove(os.path.join(top, name))`), 'src/**/*', true],
    [python(`${walk}if new(name): continue\n    os.remove(f"{top}/{name}")`), 'src/**/*', true],
    [python('for entry in os.scandir("src"): os.unlink(entry.path)'), 'src/*', false],
    [python('if x:\n  for name in os.listdir("src"): os.remove(os.path.join("src", name))'), 'src/*', false],
    [python('[p.unlink() for p in Path("src").rglob("*.c") if old(p)]'), 'src/**/*.c', true],
    [node('for (const name of fs.readdirSync("src")) fs.rmSync(path.join("src", name))'), 'src/*', false],
    [node('fs.readdirSync("src").forEach((name) => old(name) && fs.rmSync(`src/${name}`))'), 'src/*', true],
  ]) {
    t.same(
      all(command, 'rm').map(({ args, doubtful }) => [args.at(-1), doubtful]),
      [expected],
      command,
    );
  }
});

each(
  'an inline DELETE is curl’s',
  [
    ...commands`
      requests.delete("https://api.test/a", headers={"b": "c"})
      httpx.request("delete", url="https://api.test/a")
      s = requests.Session()⏎s.delete("https://api.test/a")
      with httpx.Client(base_url="https://api.test") as c: c.delete("/a")
      async def f():⏎ async with aiohttp.ClientSession("https://api.test/") as s: await s.delete("a")⏎f()
      from urllib.request import Request, urlopen⏎urlopen(Request("https://api.test/a", method="DELETE"))
      import http.client⏎http.client.HTTPSConnection("api.test").request("DELETE", "/a")
      urllib3.PoolManager().request("DELETE", "https://api.test/a")
      login().delete("https://api.test/a")
    `.map(python),
    ...commands`
      await fetch("https://api.test/a", { method: "DELETE" })
      fetch(new URL("/a", "https://api.test"), { method: "delete" })
      require("axios").delete("https://api.test/a")
      axios({ method: "delete", baseURL: "https://api.test", url: "/a" })
      axios.create({ baseURL: "https://api.test" }).delete("/a")
      require("node:https").request({ hostname: "api.test", path: "/a", method: "DELETE" }).end()
    `.map(node),
  ],
  (command) =>
    all(command, 'curl')
      .map(({ args }) => args.join(' '))
      .join() === '-X DELETE https://api.test/a',
);

each(
  'other requests, and other deletes, are not',
  [
    python('requests.get("https://api.test/delete"); requests.post("https://api.test", json={"method": "DELETE"})'),
    python('session.delete(row); client.delete("/a")'),
    node('fetch("https://api.test/a"); new Map().delete("a"); seen.delete("https://api.test/a")'),
  ],
  (command) => all(command, 'curl').length === 0,
);
