// Every call that the evaluator knows. A key is a list of names, in which `a.{b,c}` stands for `a.b a.c`.
import * as does from './actions.js';
import type { Action } from './call.js';
import * as gives from './computations.js';
import type { Language } from './effect.js';
import { braceFormat, percentFormat, shellQuote, shellSplit } from './strings.js';
import { either, itemsOf, textOf } from './value.js';

export interface Library {
  /** Applied in order to a dotted name, so that the tables need only one spelling of it. */
  spellings: [RegExp, string][];
  calls: Map<string, Action>;
  /** Names that give their value without being called. */
  properties: Map<string, Action>;
}

function expand(name: string): string[] {
  const [, before, choices, after] = /^(.*?)\{(.*?)\}(.*)$/.exec(name) ?? [];
  return choices?.split(',').flatMap((choice) => expand(`${before}${choice}${after}`)) ?? [name];
}

function table(...parts: Record<string, Action>[]): Map<string, Action> {
  const rows = parts.flatMap((part) => Object.entries(part));
  return new Map(
    rows.flatMap(([names, action]) =>
      names
        .split(' ')
        .flatMap(expand)
        .map((name) => [name, action]),
    ),
  );
}

/** Methods go by their receiver: String, List, Record, Path, Handle, or Any when nothing more exact is listed. */
const shared: Record<string, Action> = {
  '<import-all>': gives.importAll,
  eval: does.evaluateCode,
  'ENV.{get,fetch}': gives.getVariable,
  'String Any.{toString,to_s,to_path,as_posix,stringify} String.{encode,decode,freeze,dup}': gives.asText,
  'String.{strip,trim,chomp}': (call) => call.text(0).trim(),
  'String.{lower,toLowerCase,downcase}': (call) => call.text(0).toLowerCase(),
  'String.split': gives.split,
  'String.splitlines': (call) => call.text(0).match(/[^\r\n]+/g) ?? [],
  'String.{replaceAll,gsub}': gives.replace('all'),
  'String.concat': (call) => call.rest(0).join(''),
  '<format> sprintf': gives.format(percentFormat),
  '{String,List}.slice': gives.slice,
  'List.{append,push,<<}': gives.onList((items, added, call) => gives.insert(items, items.length, added, call)),
  'List.extend': gives.onList((items, [more = []], call) => gives.insert(items, items.length, itemsOf(more), call)),
  'List.unshift': gives.onList((items, added, call) => gives.insert(items, 0, added, call)),
  'List.insert': gives.onList((items, [at, ...added], call) => gives.insert(items, Number(at) || 0, added, call)),
  'List.concat': gives.onList((items, more) => [items, ...more].flat()),
  'List.shift': gives.onList((items) => items.shift()),
  'List.first': gives.onList((items) => items[0]),
  'List.{each,forEach,map,flatMap,each_with_index,collect}': gives.mapMethod,
  'List.{filter,select,reject}': gives.onList((items) => items.map((item) => either([item]))),
  'List.{sort,freeze,copy,dup,to_a,uniq} Any.{then,tap}': gives.same,
  'Record.{get,fetch}': gives.onRecord((fields, [key, fallback]) => fields.get(textOf(key)) ?? fallback),
  'Record.{items,each} Object.entries': gives.onRecord((fields) => [...fields]),
  '{Record,Object}.values': gives.onRecord((fields) => [...fields.values()]),
  'Handle.{write,writelines,print,end,communicate,<<}': does.writeToHandle(''),
  'Handle.{puts,say}': does.writeToHandle('\n'),
  'Path.{joinpath,join,child}': gives.asPath(gives.join),
  'Path.{resolve,absolute,realpath}': gives.asPath(gives.resolve),
  'Path.{parent,dirname}': gives.asPath(gives.parent),
  'Path.glob': gives.asPath(gives.entries()),
  'Path.rglob': gives.asPath(gives.entries('**')),
  'Path.{iterdir,children,each_child}': gives.asPath(gives.entries('', '*')),
  'Path.{rmtree,remove_tree}': does.removeTree,
  'Path.{unlink,delete,remove}': does.remove,
  'Path.rmdir': does.removeFolder,
  'Path.{rename,replace,move}': does.move,
  'Path.{write_text,write_bytes,write,spew,spew_utf8}': does.write(false),
  'Path.open': does.open,
  'Path.touch': does.touch,
  'Path.truncate': does.truncate,
  'Path.chmod': does.chmod('path first'),
  'Path.{symlink_to,make_symlink}': does.swapped(does.symlink),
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
    'sys.executable': () => 'python3',
    'os.sep os.path.sep': () => '/',
    'Path.parent': gives.asPath(gives.parent),
    'Path.name': gives.baseName,
    'Handle.stdin': gives.same,
    'stat.S_IRWXU': () => 0o700,
    'stat.S_IRWXG': () => 0o070,
    'stat.S_IRWXO': () => 0o007,
  }),
  calls: table(shared, {
    'os.{system,popen} subprocess.{getoutput,getstatusoutput} hermes_tools.terminal': does.script,
    'asyncio.{,subprocess.}create_subprocess_shell': does.script,
    'subprocess.{run,call,check_call,check_output,Popen}': does.subprocess,
    'asyncio.{,subprocess.}create_subprocess_exec pty.spawn': does.words,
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
    'open {io,os,codecs,gzip,aiofiles}.open': does.open,
    'os.write': does.writeToHandle(''),
    print: does.pythonPrint,
    'hermes_tools.write_file': does.write(false),
    'hermes_tools.patch': does.overwrite,
    'fileinput.{input,FileInput}': does.editInPlace,
    'os.chdir': does.changeFolder,
    exec: does.evaluateCode,
    'importlib.import_module': gives.importModule,
    __import__: (call) => call.machine.library(call.args.length > 1 ? call.text(0) : call.text(0).replace(/\..*/s, '')),
    getattr: (call) => call.machine.member(call.raw[0] ?? null, call.text(1)),
    'atexit.register asyncio.to_thread Any.submit': gives.forward,
    'threading.Thread multiprocessing.Process': gives.startThread,
    'functools.partial': gives.partial(0),
    'map String.map': (call) => {
      // A pool's `map` has a receiver in front of the function.
      if (call.name !== 'map') call.raw.shift();
      return gives.mapFunction(call);
    },
    'list tuple set sorted reversed iter int compile os.fdopen': gives.same,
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
    'hermes_constants.get_hermes_home': gives.asPath((call) => call.variable('HERMES_HOME')),
    'os.path.join': gives.join,
    'os.path.{abspath,realpath}': gives.resolve,
    'os.path.dirname': gives.parent,
    'os.path.basename': gives.baseName,
    'os.path.expanduser': gives.expandUser,
    'os.path.expandvars': gives.expandVariables,
    'os.getenv': gives.getVariable,
    'os.getcwd': gives.workingFolder,
    'os.listdir': () => ['*'],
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
    'process.execPath': () => 'node',
    'path.sep': () => '/',
    'Handle.stdin': gives.same,
  }),
  calls: table(shared, {
    'child_process.exec{,Sync} shelljs.exec': does.script,
    'child_process.{spawn,execFile}{,Sync} execa{,.execa,.execaSync} Bun.spawn{,Sync}': does.nodeSpawn,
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
    'process.chdir': does.changeFolder,
    'vm.runIn{This,New}Context Function': does.evaluateCode,
    'require process.getBuiltinModule process.mainModule.require': gives.importModule,
    'module.createRequire': (call) => call.machine.library('require'),
    'util.promisify Array.from Promise.resolve Object.freeze Number parseInt': gives.same,
    'Any.bind': gives.partial(1),
    'Any.call': (call) => call.machine.invoke(call.raw[0] ?? null, call.raw.slice(2)),
    'Any.apply': (call) => call.machine.invoke(call.raw[0] ?? null, itemsOf(call.raw[2] ?? [])),
    'String.raw Buffer.from path.normalize fs.realpathSync': gives.asText,
    'String.replace': gives.replace('first'),
    'List.join': (call) => gives.joinTexts(call, call.texts(0), textOf(call.at(1) ?? ',')),
    'path.join': gives.concatenate,
    'path.resolve': gives.resolve,
    'path.dirname': gives.parent,
    'path.basename': gives.baseName,
    'os.homedir': gives.home,
    'process.cwd': gives.workingFolder,
    'fs.readdir{,Sync}': () => ['*'],
    '{fs,glob}.globSync glob.sync': gives.glob,
  }),
};

const perl: Library = {
  spellings: [
    [/^(CORE(::GLOBAL)?|POSIX|Cwd|File::(Path|Copy|Basename|Spec::Functions)|Path::Tiny)::/, ''],
    [/^%ENV\b/, 'ENV'],
  ],
  properties: table({ '@ARGV': gives.programArguments(0) }),
  calls: table(shared, {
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
  calls: table(shared, {
    'system exec spawn {Process,PTY}.spawn Process.exec Open3.{capture,popen}{2,2e,3}': does.system,
    qx: does.script,
    'IO.popen': does.rubyPopen,
    'FileUtils.{rm_rf,rm_r,rmtree,remove_dir,remove_entry,remove_entry_secure}': does.removeTree,
    'FileUtils.{rm,rm_f,remove,remove_file,safe_unlink}': does.remove,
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
    'Dir.{children,entries,each_child}': () => ['*'],
  }),
};

export const LIBRARIES: Record<Language, Library> = { python, javascript, perl, ruby };
