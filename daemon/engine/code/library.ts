// The calls that the evaluator knows in each language.
import { onceEach } from '../../common/memo.js';
import { UNKNOWN, EVERY_NAME } from '../../common/unknown.js';
import * as does from './actions.js';
import * as gives from './computations.js';
import type { HostCalls, Language } from './effect.js';
import type { Behaviour } from './function-call.js';
import { testFor } from './glance.js';
import * as http from './http.js';
import { shared, sharedActions, table, type Library } from './library-common.js';
import * as sqlite from './sqlite.js';
import { braceFormat, percentFormat, shellQuote, shellSplit } from './strings.js';
import * as temporary from './temporary.js';
import { itemsOf, pathValue, textOf } from './value.js';

/** The calls that can have an effect, make a client, or look up a call by its name. Code with none is not parsed. */
const pythonActions: Record<string, Behaviour> = {
  'os.{system,popen} subprocess.{getoutput,getstatusoutput}': does.script,
  'asyncio.{,subprocess.}create_subprocess_shell': does.script,
  'subprocess.{run,call,check_call,check_output,Popen}': does.subprocess,
  'asyncio.{,subprocess.}create_subprocess_exec pty.spawn': does.words,
  'pexpect.{run,runu,spawn,spawnu}': does.pexpect,
  'os.exec{l,v}{,p,e,pe} os.posix_spawn{,p}': does.execFrom(0),
  'os.spawn{l,v}{,p,e,pe}': does.execFrom(1),
  'shutil.rmtree distutils.dir_util.remove_tree': does.removeTree,
  'os.{remove,unlink}': does.remove,
  'send2trash send2trash.send2trash': does.program('trash'),
  'os.{rmdir,removedirs}': does.removeFolder,
  'os.{rename,renames,replace} shutil.move': does.move,
  'shutil.{copy,copy2,copyfile}': does.copy,
  'shutil.copytree': does.copyTree,
  'os.symlink': does.symlink,
  'os.link': does.link,
  'os.truncate': does.truncate,
  'os.chmod': does.chmod('path first'),
  'os.{kill,killpg}': does.kill('process first'),
  'open {io,codecs}.open Path.open': does.pythonOpen,
  '{os,gzip,aiofiles}.open': does.open,
  'os.mkdir': does.makeFolder,
  'os.makedirs': does.makeFolders,
  'tempfile.NamedTemporaryFile': temporary.namedFile,
  'tempfile.TemporaryDirectory': temporary.namedFolder,
  'tempfile.mkdtemp': temporary.mkdtemp,
  'tempfile.mkstemp': temporary.mkstemp,
  '{requests,httpx,Client}.delete': http.remove,
  '{requests,httpx}.{request,Request} {aiohttp,urllib3}.request httpx.stream urllib.request.Request': http.request,
  'Any.delete': http.ifGivenUrl(http.remove),
  'Any.request': http.ifGivenUrl(http.request),
  'requests.{Session,session} httpx.{,Async}Client aiohttp.ClientSession urllib3.PoolManager': http.client,
  'http.client.HTTP{,S}Connection urllib3.HTTP{,S}ConnectionPool': http.connection,
  'sqlite3.connect': sqlite.connect,
  'fileinput.{input,FileInput}': does.editInPlace,
  exec: does.evaluateCode,
  'importlib.import_module': gives.importModule,
  __import__: (call) => call.machine.library(call.args.length > 1 ? call.text(0) : call.text(0).replace(/\..*/s, '')),
  getattr: (call) => call.machine.member(call.raw[0] ?? null, call.text(1)),
};

const python: Library = {
  spellings: [
    [/^(builtins|__builtins__)\./, ''],
    [/^(pathlib\.)?(Pure)?(Posix)?Path\b/, 'Path'],
    [/^(shutil\.os|posix)\b/, 'os'],
    [/^posixpath\b/, 'os.path'],
    [/^os\.environ\b/, 'ENV'],
  ],
  properties: table({
    'sys.argv': gives.programArguments(1),
    __file__: gives.ownFile,
    'sys.executable': () => 'python3',
    'os.sep os.path.sep': () => '/',
    'Path.parent': gives.asPath(gives.parent),
    'Path.name': gives.baseName,
    'Path.path': gives.asText,
    'Handle.stdin': gives.same,
    'Handle.name': gives.fileName,
    'stat.S_IRWXU': () => 0o700,
    'stat.S_IRWXG': () => 0o070,
    'stat.S_IRWXO': () => 0o007,
  }),
  calls: table(shared, sharedActions, pythonActions, {
    'os.write': does.writeToHandle(''),
    'tempfile.mktemp': temporary.nameOnly,
    'tempfile.gettempdir': temporary.folder,
    'Client.{request,putrequest,stream,build_request,urlopen}': http.request,
    'Database.{execute,executemany,executescript}': sqlite.execute,
    'Database.cursor contextlib.closing': gives.same,
    'urllib.parse.urljoin': http.joinUrl,
    print: gives.withoutCalling(does.pythonPrint),
    'inspect.{getsource,getsourcelines,getdoc,signature} repr help': gives.withoutCalling(),
    'os.chdir': does.changeFolder,
    'atexit.register asyncio.to_thread': gives.forward,
    'Any.submit': gives.withoutReceiver(gives.forward),
    'threading.Thread multiprocessing.Process': gives.startThread,
    'functools.partial': gives.partial(0),
    map: gives.mapFunction,
    'Any.map': gives.withoutReceiver(gives.mapFunction),
    'list tuple set sorted reversed iter int compile os.fdopen': gives.same,
    dict: gives.dictionary,
    zip: gives.zip,
    'base64.{,standard_,urlsafe_}b64decode': gives.fromBase64,
    enumerate: gives.onList((items) => items.map((item, position) => [position, item])),
    'str os.fspath os.path.normpath textwrap.dedent': gives.asText,
    'String.join': (call) => gives.joinTexts(call, call.texts(1), call.text(0)),
    'String.format': gives.format(braceFormat),
    'String.replace': gives.replace('all'),
    'shlex.split': (call) => shellSplit(call.text(0)),
    'shlex.{quote,join}': (call) => call.texts(0).map(shellQuote).join(' '),
    'shutil.which': gives.asText,
    Path: gives.asPath(gives.join),
    'Path.home': gives.asPath(gives.home),
    'Path.cwd': gives.asPath(gives.workingFolder),
    'Path.expanduser': gives.asPath(gives.expandUser),
    'Path.with_name': gives.asPath((call) => `${textOf(gives.parent(call))}/${call.text(1)}`),
    'os.path.join': gives.join,
    'os.path.{abspath,realpath}': gives.resolve,
    'os.path.dirname': gives.parent,
    'os.path.basename': gives.baseName,
    'os.path.expanduser': gives.expandUser,
    'os.path.expandvars': gives.expandVariables,
    'os.getenv': gives.getVariable,
    'os.getcwd': gives.workingFolder,
    'os.listdir': () => [EVERY_NAME],
    'os.scandir': gives.scanFolder,
    'os.walk': gives.walk((path) => path),
    'Path.walk': gives.walk(pathValue),
    'glob.{glob,iglob}': gives.glob,
  }),
};

const javascript: Library = {
  spellings: [
    [/^(node:|globalThis\.|global\.)/, ''],
    [/^(fs-extra|graceful-fs)\b/, 'fs'],
    [/[./](promises|posix|default)$/, ''],
    [/^process\.env\b/, 'ENV'],
  ],
  properties: table({
    'process.argv': gives.programArguments(1),
    __filename: gives.ownFile,
    __dirname: gives.ownFolder,
    'process.execPath': () => 'node',
    'path.sep': () => '/',
    // An entry of a listing has its name.
    'String.name': (call) => (call.text(0) === EVERY_NAME ? EVERY_NAME : UNKNOWN),
    'String.href': gives.asText,
    'Handle.stdin': gives.same,
  }),
  calls: table(shared, sharedActions, {
    'child_process.exec{,Sync} shelljs.exec': does.script,
    'child_process.{spawn,execFile}{,Sync} execa{,.execa,.execaSync} Bun.spawn{,Sync}': does.nodeSpawn,
    'shelljs.{rm,mv,cp,ln,chmod}': does.shelljs,
    'fs.{remove,emptyDir}{,Sync} rimraf{,.sync,.rimraf,.rimrafSync,.rimraf.sync}': does.removeTree,
    '{fs.rm,Deno.remove}{,Sync}': does.ifRecursive(does.removeTree, does.remove),
    'fs.rmdir{,Sync}': does.ifRecursive(does.removeTree, does.removeFolder),
    'fs.unlink{,Sync}': does.remove,
    'fs.{rename,move}{,Sync}': does.move,
    'fs.copyFile{,Sync}': does.copy,
    'fs.cp{,Sync}': does.ifRecursive(does.copyTree, does.copy),
    'fs.copy{,Sync}': does.copyTree,
    'fs.symlink{,Sync}': does.symlink,
    'fs.link{,Sync}': does.link,
    'fs.truncate{,Sync}': does.truncate,
    'fs.chmod{,Sync}': does.chmod('path first'),
    'process.kill': does.kill('process first'),
    '{fs.writeFile,fs.outputFile,Deno.writeTextFile}{,Sync} Bun.write': does.write(false),
    'fs.appendFile{,Sync}': does.write(true),
    'fs.{writeJson,outputJson}{,Sync}': does.overwrite,
    'fs.createWriteStream': does.writeStream,
    'fs.open{,Sync}': does.open,
    'fs.writeSync Handle.writeFile': does.writeToHandle(''),
    'process.chdir shelljs.cd': does.changeFolder,
    'vm.runIn{This,New}Context Function': does.evaluateCode,
    'require process.getBuiltinModule process.mainModule.require': gives.importModule,
    'module.createRequire': (call) => call.machine.library('require'),
    'util.promisify Array.from Promise.resolve Object.freeze Number parseInt': gives.same,
    'Any.bind': gives.partial(1),
    'Any.call': (call) => call.machine.invoke(call.raw[0] ?? null, call.raw.slice(2)),
    'Any.apply': (call) => call.machine.invoke(call.raw[0] ?? null, itemsOf(call.raw[2] ?? [])),
    atob: gives.fromBase64,
    'Buffer.from': gives.ifBase64(gives.fromBase64),
    'String.toString': gives.ifBase64(gives.recode('utf8', 'base64')),
    'console.log': gives.withoutCalling(),
    'String.raw path.normalize fs.realpathSync': gives.asText,
    'String.replace': gives.replace('first'),
    'List.join': (call) => gives.joinTexts(call, call.texts(0), textOf(call.at(1) ?? ',')),
    'path.join': gives.concatenate,
    'path.resolve': gives.resolve,
    'path.dirname': gives.parent,
    'path.basename': gives.baseName,
    'os.homedir': gives.home,
    'process.cwd': gives.workingFolder,
    'fs.readdir{,Sync}': gives.readFolder,
    'fs.mkdir{,Sync}': does.ifRecursive(does.makeFolders, does.makeFolder),
    'fs.{ensureDir,mkdirp,mkdirs}{,Sync}': does.makeFolders,
    'fs.mkdtemp{,Sync}': temporary.withPrefix,
    'os.tmpdir': temporary.folder,
    '{axios,got,ky,superagent,needle,Client}.{delete,del}': http.remove,
    'fetch node-fetch cross-fetch Request axios got ky needle superagent undici.fetch': http.request,
    '{axios,undici,http,https,Client}.request Client.open': http.request,
    '{axios,ky}.create {got,ky}.extend XMLHttpRequest': http.client,
    'better-sqlite3 sqlite.DatabaseSync': sqlite.connect,
    'Database.{exec,prepare}': sqlite.execute,
    'URL url.URL': (call) => (call.args.length > 1 ? does.swapped(http.joinUrl) : gives.asText)(call),
    '{fs,glob}.globSync glob.sync': gives.glob,
  }),
};

const perl: Library = {
  spellings: [
    [/^(CORE(::GLOBAL)?|POSIX|Cwd|File::(Path|Copy|Basename|Spec::Functions)|Path::Tiny)::/, ''],
    [/^%ENV\b/, 'ENV'],
  ],
  properties: table({ '@ARGV': gives.programArguments(0) }),
  calls: table(shared, sharedActions, {
    'system exec': does.system,
    'qx readpipe': does.script,
    'rmtree remove_tree': (call) => {
      // After a reference to a list, the old form takes flags and no more paths.
      return (Array.isArray(call.at(0)) ? does.removeTree : does.program('rm -rf', 'all'))(call);
    },
    unlink: does.program('rm', 'all'),
    rmdir: does.removeFolder,
    'rename move mv': does.move,
    'copy cp': does.copy,
    symlink: does.symlink,
    link: does.link,
    truncate: does.truncate,
    chmod: does.chmod('mode first'),
    kill: does.kill('signal first'),
    open: does.perlOpen,
    sysopen: does.open,
    chdir: does.changeFolder,
    '<hash>': gives.pairs,
    'map grep': gives.mapFunction,
    join: (call) => gives.joinTexts(call, call.rest(1), call.text(0)),
    split: does.swapped(gives.split),
    glob: gives.perlGlob,
    path: gives.asPath(gives.expandPath),
    '{,File::Spec.}{catfile,catdir}': gives.concatenate,
    'cwd getcwd': gives.workingFolder,
    dirname: gives.parent,
  }),
};

const ruby: Library = {
  spellings: [
    [/^Kernel\./, ''],
    [/^FileUtils\.Verbose\b/, 'FileUtils'],
  ],
  properties: table({ ARGV: gives.programArguments(0) }),
  calls: table(shared, sharedActions, {
    'system exec spawn {Process,PTY}.spawn Process.exec Open3.{capture,popen}{2,2e,3}': does.system,
    qx: does.script,
    'IO.popen': does.rubyPopen,
    'FileUtils.{rm_rf,rm_r,rmtree}': does.unlessNoop(does.removeTree),
    'FileUtils.{remove_dir,remove_entry,remove_entry_secure}': does.removeTree,
    'FileUtils.{rm,rm_f,remove,safe_unlink}': does.unlessNoop(does.remove),
    'FileUtils.remove_file': does.remove,
    'File.{delete,unlink}': does.program('rm', 'all'),
    'Dir.{rmdir,delete,unlink} FileUtils.rmdir': does.removeFolder,
    'File.rename FileUtils.{mv,move}': does.move,
    'FileUtils.{cp,copy,copy_file,install}': does.copy,
    'FileUtils.cp_r': does.program('cp -r', 'two'),
    'FileUtils.copy_entry': does.copyTree,
    'File.symlink FileUtils.{ln_s,ln_sf,symlink}': does.symlink,
    'File.link FileUtils.ln': does.link,
    'File.truncate': does.truncate,
    '{File,FileUtils}.chmod': does.chmod('mode first'),
    'FileUtils.chmod_R': does.chmod('mode first', '-R'),
    'Process.kill': does.kill('signal first'),
    '{File,IO}.{write,binwrite}': does.write(false),
    'File.{open,new}': does.open,
    open: does.rubyOpen,
    'FileUtils.touch': does.touch,
    '{Dir,FileUtils}.chdir FileUtils.cd': does.changeFolder,
    'include extend': gives.importAll,
    'Any.{send,public_send}': gives.send,
    send: (call) => call.machine.invoke(call.machine.library(call.text(0)), call.raw.slice(1)),
    'Any.call': gives.forward,
    'lambda proc Proc.new': (call) => call.callbacks.pop(),
    'String.to_i': gives.same,
    format: gives.format(percentFormat),
    'String.sub': gives.replace('first'),
    'List.join': (call) => gives.joinTexts(call, call.texts(0), textOf(call.at(1) ?? '')),
    'Shellwords.{split,shellsplit} String.shellsplit': (call) => shellSplit(call.text(0)),
    'Shellwords.{escape,join} String.shellescape List.shelljoin': (call) => call.texts(0).map(shellQuote).join(' '),
    'Pathname Pathname.new': gives.asPath(gives.join),
    'Path.expand_path': gives.asPath(gives.expandPath),
    'File.join': gives.concatenate,
    'File.expand_path': gives.expandPath,
    'File.dirname': gives.parent,
    'File.basename': gives.baseName,
    'Dir.home': gives.home,
    'Dir.{pwd,getwd}': gives.workingFolder,
    'Dir.glob': gives.glob,
    'Dir.{children,entries,each_child}': () => [EVERY_NAME],
  }),
};

const LIBRARIES: Record<Language, Library> = { python, javascript, perl, ruby };
const HOST_ACTIONS = {
  'runs a script': does.script,
  'writes a file': does.write(false),
  'edits a file': does.overwrite,
};

export function libraryFor(language: Language, hostCalls?: HostCalls): Library {
  return language === 'python' && hostCalls ? pythonWith(hostCalls) : LIBRARIES[language];
}

const pythonWith = onceEach((hostCalls: HostCalls): Library => {
  const calls = new Map(python.calls);
  for (const [name, kind] of Object.entries(hostCalls)) {
    calls.set(
      name,
      typeof kind === 'string' ? HOST_ACTIONS[kind] : gives.asPath((call) => call.variable(kind.folderIn)),
    );
  }
  return { ...python, calls };
});

const mayActInPython = testFor(table(sharedActions, pythonActions).keys());

/** False only for code that surely has no effect. */
export function mayAct(language: Language, source: string, hostCalls: HostCalls = {}): boolean {
  if (language !== 'python') return true;
  const namesHost = Object.keys(hostCalls).some((name) => source.includes(name.slice(0, name.indexOf('.'))));
  return namesHost || mayActInPython(source);
}
