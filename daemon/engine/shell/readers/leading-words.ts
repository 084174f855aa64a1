import { programName, type TrailStep } from '../../invocation.js';
import { SHELLS } from './shells.js';
import { isWrapper } from './unwrap.js';

const FREE_WORDS = 2;

/** Programs whose operands are only data: text to print, files to read or change, names to look up. */
export const DATA_PROGRAMS = new Set(
  `: [ alias apropos awk basename bat cat cd chgrp chmod chown cmp code compgen complete cp curl cut date declare df diff
  dirname du echo ed egrep emacs export false fgrep file grep hash head help hexdump history info jq ldd less ln local
  locate logger ls man mkdir more mv nano nl nvim od open pgrep pidof pkill printf ps read readlink realpath rev rg rm
  rmdir rsync say scp sed set sort stat strings tac tail tar tee test tldr touch tr tree true type unalias uniq unset
  unzip vi vim wc wget whatis whereis which yes zip ag ack killall lsof xxd objdump shellcheck md5sum sha1sum sha256sum shasum`.split(
    /\s+/,
  ),
);

/** Programs for which `rm` is a word of their own, or the name of a package, target or service. */
const OWN_WORDS = new Set(
  `apk apt apt-cache apt-get asdf aws az brew buildah bun bundle cargo composer conda crictl ctr deno direnv dnf docker
  doctl dpkg dvc etcdctl flatpak fly flyctl minikube mypy pytest gcloud gem gh git glab go gsutil hadoop hdfs helm hermes heroku incus ipfs just
  kubectl limactl lxc make mamba mc micromamba mise nerdctl netlify nix npm nvm oc ollama pacman pass pip pip3 pipenv
  pipx pixi pm2 pnpm podman poetry pulumi pyenv rclone rpm rustup s3cmd s5cmd scar snap systemctl terraform tofu uv
  vagrant vercel volta wrangler yarn yum
  azcopy b2 bq databricks dbfs etcd gopass juju k3d kind modal multipass nats oci ossutil rails rake redis-cli supabase
  svn hg bzr fossil vault wsl zfs`.split(/\s+/),
);

/**
 * An unknown program may be a wrapper. If rm, or something that could lead to rm, follows within two leading words
 * and their flags, returns the words from there on.
 */
export function afterLeadingWords(program: string, args: string[], trail: readonly TrailStep[]): string[] | undefined {
  if (DATA_PROGRAMS.has(program) || OWN_WORDS.has(program)) return undefined;
  const sinceShell = trail.slice(trail.findLastIndex(({ kind }) => kind !== 'guess' && kind !== 'wrapper') + 1);
  let free = FREE_WORDS - 1 - sinceShell.filter(({ kind }) => kind === 'guess').length;
  for (let at = 0; at < args.length && free >= 0; at++) {
    const word = args[at] ?? '';
    if (word.startsWith('-') || /^\w+=/.test(word)) continue;
    // A relative path is more likely a file that happens to be called rm.
    const name = /^[^/]+\//.test(word) ? word : programName(word);
    if (['rm', 'git', 'find', 'xargs'].includes(name) || SHELLS.has(name) || isWrapper(name)) return args.slice(at);
    // The word after a flag may be that flag's value.
    if (/^-[^=]+$/.test(args[at - 1] ?? '') && args[at - 1] !== '--') continue;
    if (DATA_PROGRAMS.has(name) || OWN_WORDS.has(name)) break;
    free--;
  }
  return undefined;
}
