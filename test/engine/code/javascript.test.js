import { check, doubtful, script, tree, words, write } from './support.js';

check('javascript', 'any form of import', [
  ['require("node:child_process").execSync("a")', script('a', { via: 'child_process.execSync' })],
  ['e("a"); import { execSync as e } from "child_process"', script('a')],
  ['const { rm } = await import("node:fs/promises"); await rm("x", { recursive: true }); return', tree('x')],
  ['import("fs").then((m) => m.default.promises.rm("x", { recursive: true }))', tree('x')],
  ['import extra from "fs-extra"; extra.removeSync("x"); require("rimraf").sync("y")', tree('x'), tree('y')],
  ['const run = util.promisify(child_process.exec); run("a", { cwd: "d" })', script('a', { cwd: 'd' })],
  ['eval("fs.unlinkSync(\'a\')"); child_process["exec"].call(null, "b")', words('rm -- a'), script('b')],
]);

check('javascript', 'effects', [
  [
    'child_process.spawn("rm", ["-r", "x"]); child_process.spawn("rm", ["x"], { shell: true })',
    words('rm -r x'),
    script('rm x'),
  ],
  ['child_process.spawn("sh").stdin.end("a")', words('sh', { stdin: 'a' })],
  [
    'fs.rmSync("a"); fs.rmSync("b", { recursive: false }); fs.rmdirSync("c")',
    words('rm -- a'),
    words('rm -- b'),
    words('rmdir -- c'),
  ],
  ['fs.writeFileSync("f", "t"); fs.appendFile("g", x, () => {})', write('f', 't'), write('g', '¿', true)],
  ['fs.createWriteStream("f").write("t"); fs.openSync("g", "w")', write('f', 't'), write('g')],
  ['process.kill(1, "SIGKILL"); process.kill(pid)', words('kill -9 1'), words('kill -15 ¿')],
]);

check('javascript', 'values and functions', [
  ['fs.unlinkSync(path.join(os.homedir(), "/a", `${process.env.X}.md`))', words('rm -- /home/me/a/¿.md')],
  ['fs.unlinkSync(process.argv[1])', words('rm -- first')],
  ['for (const f of process.argv.slice(2)) fs.unlinkSync(f)', words('rm -- first'), words('rm -- second')],
  ['["a", "b"].forEach((f) => fs.unlinkSync(f))', words('rm -- a'), words('rm -- b')],
  [
    'const l = ["a", "b"]; for (let i = 0; i < 2; i++) fs.unlinkSync(l[i])',
    words('rm -- a', doubtful),
    words('rm -- b', doubtful),
  ],
  ['fs.unlinkSync(process.env.X ?? "a")', words('rm -- a', doubtful)],
  ['process.kill(¿, 9); fs.unlinkSync("¿/a")', words('kill -9 ¿'), words('rm -- ¿/a')],
  ['go("a"); function go(c) { child_process.exec(c) }', script('a')],
  ['setTimeout(() => child_process.exec("a"))', script('a')],
]);

check('javascript', 'harmless', [
  ['/* fs.rmSync("x") */ console.log("fs.rmSync(1)"); /a/.exec("rm -rf x"); db.exec("a"); fs.readFileSync("f")'],
  ['function unused() { fs.rmSync("x") }'],
  ['const fs = { rmSync() {} }; fs.rmSync("x")'],
  ['fs.rmSync("x"); )'],
]);

check('javascript', 'code that is only defined or shown', [
  ['class C { clean() { fs.rmSync("a") } show() {} } new C().show(); console.log(C)'],
  ['class C { clean() { fs.rmSync("a") } } load().clean()', words('rm -- a')],
  ['class C { constructor() { fs.rmSync("a") } }', words('rm -- a')],
  ['class C extends Writable { _write() { fs.rmSync("a") } }', words('rm -- a')],
]);

check('javascript', 'commands that arrive indirectly', [
  ['child_process.exec(Buffer.from("cm0gLXJmIGE=", "base64").toString())', script('rm -rf a')],
  ['child_process.exec(atob("cm0gLXJmIGE="))', script('rm -rf a')],
  ['child_process.exec(atob(Buffer.from("ls").toString("base64")))', script('ls')],
  ['require("shelljs").rm("-rf", "a"); require("shelljs").exec("b")', words('rm -rf a'), script('b')],
]);
