import { tarOptions } from './archives.js';
import { Options } from './options.js';
import type { NamedRead, Parsed, Program, ReadKind } from './program.js';
import { RSYNC_VALUED } from './transfers.js';

// The rows of the table that say which files a program reads. One that loads its own settings needs none.

type Reads = NonNullable<Program['reads']>;

export function readsOf(kind: ReadKind, paths: string[], more: Partial<NamedRead> = {}): NamedRead[] {
  return paths.map((path) => ({ kind, path, ...more }));
}

/** For a program that reads every operand after the first `skipped`. */
function operands(kind: ReadKind, valued = '', skipped = 0): Reads {
  return ({ args }) => readsOf(kind, new Options(args, { valued }).operands.slice(skipped));
}

/** The first operand is a script or a pattern, unless one of these options has given it. */
function afterScript(options: Options, givesScript: string): string[] {
  return options.operands.slice(options.has(givesScript) ? 0 : 1);
}

const GIVES_PATTERN = '-e --regexp -f --file';
const SEARCH_VALUED = `${GIVES_PATTERN} -A -B -C -m --after-context --before-context --max-count`;
const GREP_VALUED = `${SEARCH_VALUED} -d -D --include --exclude --exclude-dir --exclude-from`;
const RG_VALUED = `${SEARCH_VALUED} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E --ignore-file`;

const search: Reads = ({ program, args }) => {
  const isGrep = program.endsWith('grep');
  const options = new Options(args, { valued: isGrep ? GREP_VALUED : RG_VALUED });
  const tree = !isGrep || options.has('-r -R --recursive --dereference-recursive -d');
  const isQuiet = options.has('-c -l -q --count --files-with-matches --files-without-match --quiet --silent');
  const paths = afterScript(options, GIVES_PATTERN);
  const kind = isQuiet || (isGrep && options.has('-L')) ? 'uses' : 'searches';
  return readsOf(kind, paths.length ? paths : [tree ? '.' : '-'], { tree });
};

const sed: Reads = ({ options }) =>
  readsOf(options.has('-i -I --in-place') ? 'uses' : 'shows', afterScript(options, '-e --expression -f --file'));

const awk: Reads = ({ options }) =>
  readsOf(
    options.value('-i --include') === 'inplace' ? 'uses' : 'shows',
    afterScript(options, '-e --source -f --file'),
  );

/** With -n or -p, perl and ruby go through the lines of their operands. */
const lineByLine: Reads = ({ options }) =>
  readsOf('shows', options.has('-n -p -a') && !options.has('-i') ? afterScript(options, '-e -E') : []);

const jq: Reads = ({ args }) => {
  const options = new Options(args, { valued: '-f --from-file --arg --argjson --indent' });
  // `--arg` takes two words, so its value is still among the operands.
  const skipped = options.values('--arg --argjson').length;
  const files = afterScript(options, '-f --from-file').slice(skipped);
  return readsOf(options.has('-i --inplace') ? 'uses' : 'shows', files);
};

/** yq's filter may be left out, as in `yq secrets.yaml`. */
const yq: Reads = (use) =>
  /^[^\s|]{1,500}\.(?:ya?ml|json|toml)$/.test(use.args.at(-1) ?? '') && use.options.operands.length === 1
    ? readsOf('shows', use.options.operands)
    : jq(use);

const diff: Reads = ({ program, args }) => {
  const options = new Options(args, { valued: '-x --exclude -X -I -L --label' });
  const isQuiet = program === 'cmp' ? !options.has('-l -b') : options.has('-q --brief');
  return readsOf(isQuiet ? 'uses' : 'shows', options.operands);
};

function packed(paths: string[], excludes: string[] = []): NamedRead[] {
  return readsOf('copies', paths, { tree: true, excludes });
}

/** A symbolic link holds nothing, and a read through it counts as one of its target. */
const copier: Reads = ({ program, options }) => {
  if (options.has(program === 'cp' || program === 'ln' ? '-s --symbolic --symbolic-link' : '')) return [];
  const takesAll = options.has('-t --target-directory') || (program === 'ln' && options.operands.length === 1);
  const tree = program === 'mv' || options.has('-r -R -a --recursive --archive');
  return readsOf('copies', takesAll ? options.operands : options.operands.slice(0, -1), { tree });
};

const mirror: Reads = ({ options }) => packed(options.operands.slice(0, -1));

const rsync: Reads = ({ args }) => {
  const options = new Options(args, { valued: RSYNC_VALUED, bare: '--backup --checksum --compress --group --partial' });
  return options.has('-n --dry-run') ? [] : packed(options.operands.slice(0, -1), options.values('--exclude'));
};

const tar: Reads = ({ args }) => {
  const options = tarOptions(args);
  if (!options.has('-c -r -u --create --append --update')) return readsOf('shows', options.values('-f --file'));
  const folder = options.value('-C --directory') ?? '.';
  const members = options.operands.map((path) => (path.startsWith('/') ? path : `${folder}/${path}`));
  return packed(members, options.values('--exclude'));
};

/** All that follows `-x` is left out. */
const zip: Reads = ({ args }) => {
  const end = [...args, '-x'].findIndex((word) => word === '-x' || word === '--exclude');
  return packed(new Options(args.slice(0, end), { valued: '-P' }).operands.slice(1), args.slice(end + 1));
};

const sevenZip: Reads = ({
  options: {
    operands: [verb = '', , ...paths],
  },
}) => packed(/^[au]$/.test(verb) ? paths : []);

/** A client that has a verb for copying, which its sources and then one target follow. */
const withCopyVerb: Reads = ({ options }) => {
  const verbAt = options.operands
    .slice(0, 4)
    .findIndex((word) => /^(cp|copy|copyto|move|moveto|mv|put|r?sync)$/.test(word));
  if (verbAt < 0 || options.has('--dry-run --dryrun')) return [];
  return packed(options.operands.slice(verbAt + 1, -1), options.values('--exclude'));
};

/** The file after `@` or `<`, as in `-d @body.json` and `-F 'file=@a.txt;type=text/plain'`. */
function filesInFields(fields: string[]): string[] {
  return fields.flatMap((field) => /^(?:[\w.[\]-]{0,200}(?::?=)?@|[\w.-]{1,200}=<)"?([^;"]+)/.exec(field)?.[1] ?? []);
}

const curl: Reads = ({ options }) => {
  const fields = options.values('-d --data --data-binary --data-ascii --data-urlencode --json -F --form');
  const addresses = [...options.operands, ...options.values('--url')].filter((url) => url.startsWith('file://'));
  const local = addresses.map((url) => url.slice('file://'.length));
  return readsOf('shows', [...filesInFields(fields), ...options.values('-T --upload-file'), ...local]);
};

const wget: Reads = ({ args }) => {
  const sends = '--post-file --body-file';
  return readsOf('shows', new Options(args, { valued: sends }).values(sends));
};

const httpie: Reads = ({ options }) => readsOf('shows', filesInFields(options.operands));

const gh: Reads = ({ args }) => {
  const options = new Options(args, { valued: '-F --body-file --field --input --notes-file -d --desc -f -t -b -R' });
  const [group, verb, ...paths] = options.operands;
  const attached = group === 'gist' || (group === 'release' && verb !== 'download') ? paths : [];
  const named = options.values('-F --body-file --field --input --notes-file');
  return readsOf('shows', [...attached, ...named.map((word) => filesInFields([word])[0] ?? word)]);
};

const mail: Reads = ({ args }) => readsOf('shows', new Options(args, { valued: '-a -A' }).values('-a -A'));

const dd: Reads = ({ args }) =>
  readsOf(
    'copies',
    args.flatMap((word) => (word.startsWith('if=') ? word.slice('if='.length) : [])),
  );

/** Most of its commands take a key in order to sign or to connect. These print or encode what they are given. */
const openssl: Reads = ({ args }) => {
  const shows = /^(?:base64|enc|aes[\w-]{0,20}|rsa|ec|pkey)$/.test(args[0] ?? '') && !args.includes('-pubout');
  return readsOf(
    shows ? 'shows' : 'uses',
    args.filter((_, at) => args[at - 1] === '-in'),
  );
};

/** gpg does not show a file that it encrypts into another file. */
const gpg: Reads = ({ options }) => {
  const shows = options.value('-o --output') === '-' || options.has('-d --decrypt --enarmor --clearsign --store');
  return readsOf(shows ? 'shows' : 'uses', options.operands);
};

/** Code in a language that is not parsed, where a call such as `readfile('PATH')` names the file. */
const inQuotedCalls: Reads = ({ args }) => {
  const calls = args.flatMap((word) => [
    ...word.matchAll(/\b(?:readfile|file_get_contents)\(["']([^"']{1,500})["']/gi),
  ]);
  return readsOf(
    'shows',
    calls.map(([, path = '']) => path),
  );
};

/** git names a file by its path or as `COMMIT:PATH`. */
function fromGit(shows: (use: Parsed) => boolean): Reads {
  return (use) => {
    const { operands } = new Options(use.args.slice(1), { valued: '-S -G -L -n --grep --author --format' });
    const inCommits = operands.flatMap((word) => /^(?::\d|[^:]{0,200}):([^:]+)$/.exec(word)?.[1] ?? []);
    const lineRanges = new Options(use.args.slice(1), { valued: '-L' })
      .values('-L')
      .flatMap((range) => range.split(':').slice(-1));
    const named = shows(use) ? operands.filter((word) => !word.includes(':')) : [];
    const isMeasured = use.args[0] === 'cat-file' && use.options.has('-e -s -t');
    return [
      ...readsOf('shows', [...named, ...lineRanges], { inGit: 'from here' }),
      ...(isMeasured ? [] : inCommits).map((path): NamedRead => ({
        kind: 'shows',
        path,
        inGit: /^\.\.?\//.test(path) ? 'from here' : 'from the top',
      })),
    ];
  };
}

const hasPatch = ({ options }: Parsed): boolean => options.has('-p -u -U --patch --unified');
const NO_PATCH = '-s --no-patch --stat --numstat --shortstat --name-only --name-status --quiet --summary --raw';

const gitGrep: Reads = (use) =>
  search({ ...use, program: 'grep', args: ['-r', ...use.args.slice(1)] }).map((read) => ({
    ...read,
    inGit: 'from here',
  }));

/** These programs read their input without printing it. */
const KEEPS_INPUT = `: [ [[ b2sum bash break cksum continue dash declare eval export local mapfile md5 md5sum read readarray set sh
  sha1sum sha256sum sha512sum shasum test true wc zsh`;

// prettier-ignore
const READERS: [names: string, Reads][] = [
  [`base32 base64 basenc bat batcat bzcat cat colordiff column comm expand fmt fold hd hexdump iconv join json.tool less more nl
    od paste pr pygmentize rev sdiff shuf strings tac unexpand xzcat zcat`, operands('shows', '-o --output')],
  ['head tail', operands('shows', '-n -c')],
  ['cut', operands('shows', '-d -f -c -b')],
  ['sort', operands('shows', '-o --output -k -t')],
  ['uniq xxd split uuencode', (use) => operands('shows', '-f -s -w -c -l -g -b -n')(use).slice(0, 1)],
  ['. source', ({ args }) => readsOf('uses', args.slice(0, 1))],
  ['ack ag egrep fgrep grep rg zgrep', search],
  ['sed gsed', sed],
  ['awk gawk mawk nawk', awk],
  ['perl ruby', lineByLine],
  ['jq', jq],
  ['yq', yq],
  ['cmp diff', diff],
  ['cp install ln mv scp', copier],
  ['ditto', mirror],
  ['rsync', rsync],
  ['tar', tar],
  ['zip', zip],
  ['7z 7za 7zz', sevenZip],
  ['bzip2 compress gzip lz4 lzip lzma pigz xz zstd', ({ options }) => readsOf('copies', options.operands, { tree: options.has('-r') })],
  ['aws docker gcloud gsutil kubectl mc oc podman rclone s3cmd s5cmd', withCopyVerb],
  ['curl', curl],
  ['wget', wget],
  ['http https xh', httpie],
  ['gh', gh],
  ['mail mailx mutt', mail],
  ['dd', dd],
  ['openssl', openssl],
  ['gpg gpg2', gpg],
  ['php sqlite3', inQuotedCalls],
];

const GIT_READERS: [subcommands: string[], Reads][] = [
  [['diff', 'show'], fromGit((use) => hasPatch(use) || !use.options.has(NO_PATCH))],
  [['log', 'diff-files', 'diff-index', 'diff-tree', 'whatchanged'], fromGit(hasPatch)],
  [['annotate', 'archive', 'blame', 'cat-file', 'format-patch'], fromGit(() => true)],
  [['grep'], gitGrep],
  [['mv'], ({ options }) => packed(options.has('-n --dry-run') ? [] : options.operands.slice(0, -1))],
];

export const READ_ROWS: [names: string, Program][] = [
  ...READERS.map(([names, reads]): [string, Program] => [names, { reads }]),
  [KEEPS_INPUT, { keepsInput: true }],
];

export const GIT_READ_ROWS = GIT_READERS.map(
  ([names, reads]) => [names.map((name) => `git ${name}`), { reads }] as const,
);
