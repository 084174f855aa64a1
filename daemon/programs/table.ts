import { setOf } from '../common/lists.js';
import { onceEach } from '../common/memo.js';
import { compressor, gpg, keepingCompressor, packsAway, tar, unzip } from './archives.js';
import { aws, gcloud, gsutil, rclone, s3cmd, s5cmd } from './buckets.js';
import { cargo, docker, gh, kubectl, make, npm, pip, pytest } from './developer-tools.js';
import { curl, wget } from './downloads.js';
import {
  awk,
  dd,
  formatter,
  gio,
  inPlace,
  mkdir,
  mktemp,
  onOperands,
  openssl,
  redirect,
  rm,
  sed,
  setsAttributes,
  STREAMS,
  tee,
  toOutput,
  truncate,
  uniq,
  yq,
} from './files.js';
import { GIT_ROWS } from './git/subcommands.js';
import { Options } from './options.js';
import { applyPatch, patch } from './patches.js';
import {
  each,
  WRITE,
  type CommandLine,
  type NamedEffect,
  type NamedRead,
  type Parsed,
  type Program,
  type Use,
  type Writes,
} from './program.js';
import { GIT_READ_ROWS, READ_ROWS, readsOf } from './reads.js';
import { sqlite } from './sqlite.js';
import { copier, ditto, mount, rename, rsync, scp } from './transfers.js';

const READS: Program = { writes: 'nothing', words: 'data' };

const lister: Program = { lists: ({ options }) => options.operands };
const searcher: Program = {
  lists: ({ options }) =>
    options.has('-l -L --files --files-with-matches')
      ? options.operands.slice(options.has('--files') ? 0 : 1)
      : undefined,
};
const find: Program = {
  lists: ({ args }) =>
    args.slice(
      0,
      [...args, '-'].findIndex((word) => /^[-(!]/.test(word)),
    ),
};

/** A program that stands in several rows has all that they say. */
// prettier-ignore
const ROWS: [names: string, Program][] = [
  [`: [ [[ ack ag alias apropos basename bat break cat cd clear cmp column comm compgen continue cut date declare df diff
    dirname du echo egrep exit export false fgrep file fold free grep hash head help hexdump hostname id info jq ldd less
    local locate ls lsof man md5sum more nl objdump od paste pgrep pidof popd printenv printf ps pushd pwd read readlink
    realpath return rev rg seq set sha1sum sha256sum shasum shift shopt sleep stat strings tac tail test tldr tr tree true
    type umask unalias uname unset uptime wait wc whatis whereis which whoami xxd yes`, READS],
  ['env find trap xargs', { writes: 'nothing', words: 'code' }],
  [`awk chgrp chmod chown code complete cp curl ed emacs history killall ln logger mkdir mv nano nvim open pkill rm rmdir
    rsync say scp sed shellcheck sort tar tee touch uniq unzip vi vim wget zip`, { words: 'data' }],
  [`${WRITE} . eval fd fzf gawk getopts jest join mktemp node perl php python python3 reset rspec ruby source trash trash-put
    unlink yq`, { words: 'code' }],
  [`apk apt apt-cache apt-get asdf aws az brew buildah bun bundle cargo composer conda crictl ctr deno direnv dnf docker
  doctl dpkg dvc etcdctl flatpak fly flyctl minikube pytest gcloud gem gh git glab go gsutil hadoop hdfs helm hermes heroku incus ipfs just
  kubectl limactl lxc make mamba mc micromamba mise nerdctl netlify nix npm nvm oc ollama pacman pass pip pip3 pipenv
  pipx pixi pm2 pnpm podman poetry pulumi pyenv rclone rpm rustup s3cmd s5cmd scar snap systemctl terraform tofu uv
  vagrant vercel volta wrangler yarn yum
  azcopy b2 bq databricks dbfs etcd gopass juju k3d kind modal multipass nats oci ossutil rails rake redis-cli supabase
  svn hg bzr fossil vault wsl zfs`, { words: 'own' }],
  ['mypy', { words: 'data' }],
  ['ls tree', lister],
  ['grep rg ag', searcher],
  ['find', find],

  [WRITE, redirect],
  ['tee', tee],
  ['sponge', { ...tee, writes: 'anything' }],
  ['rm', rm],
  ['rmdir', { ...onOperands('remove', '', { onlyIfEmpty: true }), writes: 'named' }],
  ['unlink', { writes: 'named' }],
  ['trash trash-put trash-cli', onOperands('remove', '', { tree: true })],
  ['gio', gio],
  ['mkdir', mkdir],
  ['mktemp', mktemp],
  ['venv virtualenv', onOperands('create', '--prompt -p --python', { folder: 'with parents' })],
  ['cmake', { options: { valued: '-B' }, effects: ({ options }) => each('create', options.values('-B'), { folder: 'with parents' }) }],
  ['touch', { ...onOperands('attributes', '-r --reference -d -t'), writes: 'named' }],
  ['chmod chown chgrp chattr', setsAttributes],
  ['setfacl', onOperands('attributes')],
  ['truncate', truncate],
  ['shred', onOperands('empty', '-s --size -n')],
  ['dd', dd],

  ['ed ex vi vim nvim nano emacs dos2unix', onOperands('edit')],
  ['patch', patch],
  ['apply_patch', applyPatch],
  ['prettier gofmt shfmt', formatter('-w --write')],
  ['eslint', formatter('--fix')],
  ['clang-format', formatter('-i')],
  ['sed gsed', sed],
  ['perl ruby', inPlace('-e -E', '-I -r')],
  ['awk gawk mawk nawk', awk],
  ['yq', yq],
  ['sort iconv', toOutput],
  ['age base64 sops', { ...toOutput, writes: 'anything' }],
  ['gpg gpg2', gpg],
  ['sqlite sqlite3 duckdb', sqlite],
  ['openssl', openssl],
  ['uniq', uniq],

  ['cp mv ln', copier],
  ['install', { ...copier, writes: 'anything' }],
  ['rsync', rsync],
  ['scp', scp],
  ['rclone', rclone],
  ['ditto', ditto],
  ['aws', aws],
  ['gcloud', gcloud],
  ['gsutil', gsutil],
  ['s3cmd', s3cmd],
  ['s5cmd', s5cmd],
  ['rename', rename],
  ['mount mount_smbfs mount_nfs mount_webdav mount.cifs mount.nfs sshfs bindfs', mount],
  ['curl', curl],
  ['wget', wget],

  ['gzip gunzip pigz unpigz', compressor('.gz')],
  ['bzip2 bunzip2', compressor('.bz2')],
  ['xz unxz', compressor('.xz')],
  ['lzma unlzma', compressor('.lzma')],
  ['lzip', compressor('.lz')],
  ['compress uncompress', compressor('.Z')],
  ['zstd unzstd', keepingCompressor('.zst')],
  ['lz4', keepingCompressor('.lz4')],
  ['zip', packsAway('-m --move', 1)],
  ['7z 7za 7zz', packsAway('-sdel', 2)],
  ['tar', tar],
  ['unzip', unzip],

  ['pip pip3', pip],
  ['npm pnpm yarn bun', npm],
  ['cargo', cargo],
  ['pytest', pytest],
  ['make', make],
  ['docker podman nerdctl', docker],
  ['kubectl oc', kubectl],
  ['gh', gh],
  ...READ_ROWS,
];

const TABLE = new Map<string, Program>();
for (const [names, row] of [
  ...ROWS.map(([names, row]) => [setOf(names), row] as const),
  ...GIT_ROWS,
  ...GIT_READ_ROWS,
]) {
  for (const name of names) TABLE.set(name, { ...TABLE.get(name), ...row });
}

const TEST_RUNNER = /tests?$/;

/** Each of git's subcommands has a row of its own, and its options start after its name. */
export function rowOf({ program, args }: CommandLine): Program {
  return TABLE.get(program === 'git' ? `git ${args[0]}` : program) ?? {};
}

export function isKnownProgram(program: string): boolean {
  return TABLE.has(program);
}

function lookUp(use: Use): [Program, Parsed] {
  const row = rowOf(use);
  const { program, args, stdin, repository, makes, appends } = use;
  const options = new Options(program === 'git' ? args.slice(1) : args, row.options);
  // The fields are listed one by one, since spreading an invocation costs more than reading its options.
  return [row, { program, args, stdin, repository, makes, appends, options }];
}

export function optionsOf(line: CommandLine): Options {
  return lookUp(line)[1].options;
}

/** A program's effects, with the paths as its words spell them. Its reads are in `namedReadsOf`. */
export const namedEffectsOf = onceEach((use: Use): NamedEffect[] => {
  const [row, parsed] = lookUp(use);
  return row.effects?.(parsed).filter(({ path }) => path !== '') ?? [];
});

export const writesOf = onceEach((use: Use): Writes => {
  const [{ writes = 'anything' }, parsed] = lookUp(use);
  if (writes === 'nothing' && use.mayBeNamesake) return 'anything';
  return typeof writes === 'string' ? writes : writes(parsed);
});

/** Whether a program only looks, prints, or sets up the shell. */
export function onlyReads(use: Use): boolean {
  const writes = writesOf(use);
  return writes === 'nothing' || (writes === 'named' && !namedEffectsOf(use).length);
}

/** Whether a program reads its input without printing or sending it, as `wc` and `grep -c` do. */
export function keepsInput(use: Use): boolean {
  const [row, parsed] = lookUp(use);
  return row.keepsInput ?? row.reads?.(parsed).some(({ path, kind }) => path === '-' && kind === 'uses') ?? false;
}

/** The files that a program reads, as its words spell them, including the file that its input comes from. */
export const namedReadsOf = onceEach((use: Use): NamedRead[] => {
  const [row, parsed] = lookUp(use);
  const named = row.reads?.(parsed) ?? [];
  const input = use.inputFile === undefined ? [] : readsOf(keepsInput(use) ? 'uses' : 'shows', [use.inputFile]);
  return [...named, ...input].filter(({ path }) => path !== '' && path !== '-' && !STREAMS.test(path));
});

/** The words that may name a file whose present content the program reads. */
export function filesOpenedBy(use: Use): string[] {
  return namedReadsOf(use).flatMap(({ path, inGit }) => (inGit ? [] : path));
}

export function foldersListedBy(use: Use): string[] {
  const [row, parsed] = lookUp(use);
  const folders = row.lists?.(parsed);
  return folders?.length === 0 ? ['.'] : (folders ?? []);
}

/** Whether a program's operands are always files, patterns, code or names of tests, and never a subcommand. */
export function hasNoSubcommands(program: string): boolean {
  const { words } = TABLE.get(program) ?? {};
  return words === 'data' || words === 'code' || TEST_RUNNER.test(program);
}

/** Whether a program is known not to run its operands as a command. */
export function carriesNoCommand(program: string): boolean {
  const { words } = TABLE.get(program) ?? {};
  return words === 'data' || words === 'own';
}
