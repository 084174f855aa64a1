import { check, doubtful, script, tree, words, write } from './support.js';

check('python', 'any form of import', [
  ['import os; os.system("a")', script('a', { via: 'os.system' })],
  ['import subprocess as s\ns.run(["rm", "-rf", "x"])', words('rm -rf x')],
  ['from os import (path, system as go)\ngo("a")', script('a')],
  ['from shutil import *\nrmtree("x")', tree('x', { via: 'shutil.rmtree' })],
  ['__import__("os").system("a")', script('a')],
  ['import importlib; importlib.import_module("shutil").rmtree(path="x")', tree('x')],
  ['getattr(os, "sys" + "tem")("a")', script('a')],
  ['f = os.system; g = f; g("a")', script('a')],
  ['exec("import os\\nos.system(\'a\')")', script('a')],
  [
    'from hermes_tools import *\nterminal("a", workdir="/w")\nwrite_file("f", "t")\npatch(path="g")',
    script('a', { cwd: '/w' }),
    write('f', 't'),
    write('g'),
  ],
]);

check('python', 'spawning', [
  ['subprocess.run("rm -rf x")', words(['rm -rf x'])],
  ['subprocess.run("rm -rf x", shell=True, cwd="d")', script('rm -rf x', { cwd: 'd' })],
  ['subprocess.run(["ls", "b"], shell=True)', script('ls')],
  ['subprocess.call(shlex.split("rm -rf \'a b\'"))', words(['rm', '-rf', 'a b'])],
  ['subprocess.Popen(args="rm  -rf x".split())', words('rm -rf x')],
  ['os.system(" ".join(["rm", "-rf", shlex.quote("a b")]))', script("rm -rf 'a b'")],
  ['subprocess.run(["sh"], input=b"a")', words('sh', { stdin: 'a' })],
  ['p = subprocess.Popen(["sh"], stdin=-1)\np.communicate("a")', words('sh', { stdin: 'a' })],
  ['os.execvp("rm", ["name", "-r", "x"]); os.spawnlp(os.P_WAIT, "rm", "rm", "y")', words('rm -r x'), words('rm y')],
  ['async def m():\n  await asyncio.create_subprocess_exec("rm", *["-r", "x"])\nasyncio.run(m())', words('rm -r x')],
  ['os.chdir("a"); os.chdir("b"); pty.spawn(["ls"])', words('ls', { cwd: 'a/b' })],
]);

check('python', 'the same effect', [
  ['os.remove("a"); Path("b").unlink(); os.rmdir("c")', words('rm -- a'), words('rm -- b'), words('rmdir -- c')],
  ['shutil.move("a", dst="b"); shutil.copytree("a", "b")', words('mv -- a b'), words('cp -rT -- a b')],
  ['Path("link").symlink_to("real")', words('ln -s -- real link')],
  [
    'os.chmod("a", 0o777); os.chmod("a", stat.S_IRWXU | stat.S_IRWXO)',
    words('chmod 777 -- a'),
    words('chmod 707 -- a'),
  ],
  ['os.kill(pid, signal.SIGKILL); os.kill(7, 15); os.kill(7, 0)', words('kill -9 ¿'), words('kill -15 7')],
  ['with open("f", "w") as f:\n  f.write("a")\n  print("b", file=f)', write('f', 'ab\n')],
  [
    'Path("f").open(mode="a"); Path("g").write_text("t"); Path("h").touch()',
    write('f', '¿', true),
    write('g', 't'),
    write('h', '', true),
  ],
  ['os.open("f", os.O_WRONLY | os.O_CREAT); open("g", "rb+")', write('f'), write('g')],
  ['for line in fileinput.input("f", inplace=True): pass', write('f')],
]);

check('python', 'values', [
  [
    'd = Path.home() / ".hermes" / "memories"\np = d / "USER.md"\np.write_text("")',
    write('/home/me/.hermes/memories/USER.md', ''),
  ],
  ['a = "x"; os.system(f"{a} {{}} {b} {a!r}" "%s %d" % (a, 1) + "{} {k}".format(a, k=2))', script("x {} ¿ 'x'x 1x 2")],
  ['os.system("\\x72m \\d" + r"\\n")', script('rm \\d\\n')],
  ['for d in ("a", "b"): shutil.rmtree(d)', tree('a'), tree('b')],
  ['[p.unlink() for p in Path("d").rglob("*.md")]', words('rm -- d/**/*.md')],
  ['shutil.rmtree("~/a"); shutil.rmtree(os.path.expanduser("~/a"))', tree('~/a'), tree('/home/me/a')],
  ['shutil.rmtree(os.path.join("a", os.environ["HOME"], sys.argv[1]))', tree('/home/me/first')],
  ['shutil.rmtree(Path("a/b").resolve().parent)', tree('/project/a')],
  ['shutil.rmtree("¿/a"); os.kill(¿, 9)', tree('¿/a'), words('kill -9 ¿')],
  ['shutil.rmtree(os.getenv("OUT", "a"))', tree('a', doubtful)],
  [
    'd = "a"\nif x:\n  d = "b"\n  shutil.rmtree(d)\nshutil.rmtree(d)',
    tree('b'),
    tree('b', doubtful),
    tree('a', doubtful),
  ],
  [
    'c = ["rm"]\nif x: c.append("-r")\nc += ["d"]\nsubprocess.run(c)',
    words('rm -r d', doubtful),
    words('rm d', doubtful),
  ],
  ['subprocess.run(["rm", "-r" if x else "-i"])', words('rm -r', doubtful), words('rm -i', doubtful)],
]);

check('python', 'functions', [
  ['def f(): shutil.rmtree("x")'],
  ['def sh(c, **k): return subprocess.run(c, **k)\nsh("a", shell=True)', script('a')],
  ['def f(d="a"):\n  shutil.rmtree(d)\n  f(d)\nf(); f(d="b")', tree('a'), tree('b')],
  ['def f(): os.system("a")\nregister(f)', script('a')],
  ['Thread = threading.Thread; Thread(target=shutil.rmtree, args=("x",))', tree('x')],
  ['list(map(os.remove, ["a"])); pool.submit(os.system, "b")', words('rm -- a'), script('b')],
  ['class C:\n  def __init__(self, d): self.d = d\n  def go(self): shutil.rmtree(self.d)\nC("x").go()', tree('x')],
  ['class C(unittest.TestCase):\n  def tearDown(self): shutil.rmtree("x")', tree('x')],
]);

check('python', 'harmless', [
  ['# os.system("a")\nprint("shutil.rmtree(\'x\')", shutil.rmtree)\n"""os.system("a")"""'],
  ['def rmtree(d): pass\nrmtree("x")'],
  ['from mine import shutil\nshutil.rmtree("x")'],
  ['items.remove(x); [1].remove(1); text.replace("a", "b"); "a".rename("b"); frame.rename(columns={})'],
  ['open("f").read(); open("f", "rb"); Path("f").read_text(); os.open("f", os.O_RDONLY); platform.system()'],
]);

check('python', 'code that is only defined or shown', [
  ['class C:\n  def clean(self): shutil.rmtree("a")\n  def show(self): print(self)\nC().show()'],
  ['class C:\n  def clean(self): shutil.rmtree("a")\nload().clean()', tree('a')],
  ['class C:\n  def clean(self): shutil.rmtree("a")\nregister(C())', tree('a')],
  ['class C:\n  def __del__(self): shutil.rmtree("a")', tree('a')],
  ['class C:\n  @hook\n  def clean(self): shutil.rmtree("a")', tree('a')],
  ['def clean(): shutil.rmtree("a")\ninspect.getsource(clean); print(clean)'],
  ['def clean(): shutil.rmtree("a")\nprint(clean())', tree('a')],
]);

check('python', 'commands that arrive indirectly', [
  ['kw = dict(shell=True); subprocess.run("rm -rf a", **kw)', script('rm -rf a')],
  ['for n, c in zip(["a", "b"], ["ls", "rm -rf a"]): subprocess.run(c, shell=True)', script('ls'), script('rm -rf a')],
  ['for n, c in zip(names, ["ls"]): os.system(c + n)', script('ls¿')],
  ['pexpect.run("rm -rf a"); pexpect.spawn("rm", ["-rf", "b"])', words('rm -rf a'), words('rm -rf b')],
  ['pexpect.spawn("sh").sendline("a")', words('sh', { stdin: 'a\n' })],
  [
    'os.system(base64.b64decode("cm0gLXJmIGE=").decode()); os.system(base64.b64decode(x))',
    script('rm -rf a'),
    script('¿'),
  ],
  [
    'with tempfile.NamedTemporaryFile("w") as f: f.write("rm -rf a"); subprocess.run(["bash", f.name])',
    { temporary: '/tmp/tmp¿1', folder: false },
    write('/tmp/tmp¿1', 'rm -rf a'),
    words('bash /tmp/tmp¿1'),
  ],
]);
