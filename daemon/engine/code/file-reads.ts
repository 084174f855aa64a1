// The files that code opens for reading. Few calls need to know, so this is a second reading, with a few more known calls.
import { onceEach } from '../../common/memo.js';
import * as does from './actions.js';
import type { Language, Surroundings } from './effect.js';
import type { Behaviour } from './function-call.js';
import { table, type Library } from './library-common.js';
import { libraryFor } from './library.js';
import { evaluate } from './read.js';

/** The program of the deeds that stand for a read. */
const READ = '<';

const read = does.program(READ);

const readsUnless =
  (writes: Behaviour): Behaviour =>
  (call) =>
    (/^[rbt]{0,2}\+/.test(call.text(1)) ? undefined : writes(call)) ?? read(call);

/** The handle has been taken off already, which leaves `MODE, FILE` or both in one string. */
const perlOpen: Behaviour = (call) =>
  does.perlOpen(call) ?? call.emit({ words: [READ, call.rest(1)[0] ?? call.text(0).replace(/^\s*</, '').trim()] });

const SHARED = {
  'Path.{read_text,read_bytes,read,readlines,binread,slurp,slurp_utf8,lines}': read,
  'Path.open': readsUnless(does.open),
};

const READING_CALLS: Record<Language, Record<string, Behaviour>> = {
  python: {
    'open {io,codecs,os,gzip,aiofiles,tokenize}.open': readsUnless(does.open),
    'fileinput.{input,FileInput}': (call) => (call.option('inplace') ? undefined : read(call)),
    'linecache.getline{,s} pandas.read_{csv,json,table}': read,
  },
  javascript: {
    '{fs.readFile,fs.readJson,Deno.readTextFile,Deno.readFile}{,Sync} fs.createReadStream Bun.file shelljs.cat': read,
    'fs.open{,Sync}': readsUnless(does.open),
    require: (call) =>
      /^[./].{0,4000}\.json$/s.test(call.text(0)) ? read(call) : libraryFor('javascript').calls.get('require')?.(call),
  },
  perl: { open: perlOpen, 'read_file read_text': read },
  ruby: {
    '{File,IO}.{read,readlines,binread,foreach} {YAML,JSON}.load_file': read,
    'File.{open,new} open': readsUnless(does.open),
  },
};

const withReads = onceEach((calls: Record<string, Behaviour>) =>
  onceEach((base: Library): Library => ({ ...base, calls: new Map([...base.calls, ...table(SHARED, calls)]) })),
);

/** The paths as the code spells them, from its starting folder. It throws as `readCode` does. */
export function filesReadIn(language: Language, source: string, surroundings: Surroundings): string[] {
  const library = withReads(READING_CALLS[language])(libraryFor(language));
  return evaluate(language, source, surroundings, library).flatMap((effect) => {
    const paths =
      'words' in effect && effect.words[0] === READ ? effect.words.slice(1).filter((word) => word !== '--') : [];
    return paths.map((path) => (effect.cwd === undefined || path.startsWith('/') ? path : `${effect.cwd}/${path}`));
  });
}
