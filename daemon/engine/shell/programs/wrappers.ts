import type { OptionSpec } from '../../options.js';

/** A program that runs the command given to it. */
export interface Wrapper extends OptionSpec {
  /** The program and its subcommands, each as `a|b`. */
  command: string;
  /** Operands between those and the command that it runs, such as a host. */
  skips?: number;
  /** With one of these options it runs nothing. */
  inert?: string;
  /** Without one of these options it is not followed. */
  needs?: string;
  /** Options whose value is the folder to run in. */
  chdir?: string;
  /** Options whose value is a shell script. */
  script?: string;
  /** It joins the command's words and gives them to a shell. */
  joins?: boolean;
  /** Given no command it starts a shell on its input: always, or with one of these options. */
  shell?: true | string;
  /** It takes NAME=value words before the command. */
  assigns?: boolean;
  /** It is part of the shell, so `command cd` moves the shell itself. */
  builtin?: boolean;
  remote?: boolean;
  /** Its last subcommand is the program's name, as in `pnpm rimraf`. The example is then complete. */
  named?: boolean;
  /** The tests put a command in place of CMD, and expect it to be read. */
  example: string;
}

const NODE = '-p --package -w --workspace -C --dir --prefix --cwd --filter -F -c --call';
const UV =
  '-p --python -w --with --with-requirements --with-editable --project --directory --package --extra --group ' +
  '--env-file --from --index --index-url';

/** Read at every reach. */
// prettier-ignore
export const WRAPPERS: Wrapper[] = [
  { command: 'nice', valued: '-n --adjustment', example: 'nice -n 5 CMD' },
  { command: 'nohup|setsid|chronic|unbuffer|busybox|toybox|fakeroot|xvfb-run|ssh-agent|proxychains|proxychains4|torsocks|xcrun', example: 'nohup CMD' },
  { command: 'time|gtime', valued: '-f --format -o --output', example: '/usr/bin/time -f %e CMD' },
  { command: 'timeout|gtimeout', valued: '-s --signal -k --kill-after', skips: 1, example: 'timeout -s KILL 5 CMD' },
  { command: 'command|builtin', inert: '-v -V', builtin: true, example: 'command -p CMD' },
  { command: 'exec', valued: '-a', example: 'exec -a name CMD' },
  { command: 'stdbuf', valued: '-i -o -e --input --output --error', example: 'stdbuf -o L CMD' },
  { command: 'ionice', valued: '-c -n --class --classdata', inert: '-p -P -u', example: 'ionice -c 3 CMD' },
  { command: 'caffeinate', valued: '-t -w', example: 'caffeinate -t 60 CMD' },
  { command: 'env', valued: '-u --unset -C --chdir -P -a --argv0 -S --split-string', chdir: '-C --chdir', assigns: true,
    example: 'env -i -u PATH A=1 CMD' },
  { command: 'doas', valued: '-u -a', inert: '-C -L', shell: '-s', example: 'doas -u root CMD' },
  { command: 'sudo', inert: '-l --list -v --validate -e --edit -V --version', shell: '-s --shell -i --login',
    valued: '-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R --chroot -r --role -t --type ' +
      '-T --command-timeout -U --other-user',
    chdir: '-D --chdir', assigns: true, example: 'sudo -u deploy -E A=1 CMD' },
  { command: 'pkexec|run0', valued: '-u --user', example: 'pkexec --user root CMD' },
  { command: 'gosu|su-exec|taskset|chrt', skips: 1, example: 'gosu app CMD' },
  { command: 'strace|ltrace', valued: '-e -o -p -s -u -E -P', example: 'strace -f -o log CMD' },
  { command: 'sshpass', valued: '-p -f -d -P', example: 'sshpass -f file CMD' },
  { command: 'systemd-run', valued: '-u --unit -p --property -E --setenv --uid', example: 'systemd-run --user CMD' },
  { command: 'cross-env', assigns: true, example: 'cross-env A=1 CMD' },
  { command: 'pnpm|yarn|bun rimraf|del-cli', named: true, endsAtOperands: true, example: 'pnpm rimraf a' },
  { command: 'microk8s|k3s|minikube kubectl|helm', named: true, endsAtOperands: true, example: 'k3s kubectl delete pod a' },
  { command: 'mise exec|x', example: 'mise exec -- CMD' },
  { command: 'nix develop|shell', final: '-c --command', example: 'nix develop -c CMD' },
  { command: 'rtk proxy', example: 'rtk proxy CMD' },
  { command: 'rtk', example: 'rtk CMD' },
  { command: 'npx|pnpx|bunx', valued: NODE, script: '-c --call', example: 'npx -y CMD' },
  { command: 'npm|pnpm|yarn|bun exec|x|dlx', valued: NODE, script: '-c --call', example: 'pnpm -C web exec CMD' },
  { command: 'uv tool run', valued: UV, example: 'uv tool run CMD' },
  { command: 'uv run', valued: UV, chdir: '--directory', example: 'uv run --with rich CMD' },
  { command: 'uvx', valued: UV, example: 'uvx --from pkg CMD' },
  { command: 'poetry|pipenv|pdm|hatch|pixi|rye|pipx|conda|mamba|micromamba|dotenv|doppler|op run',
    valued: '-n --name -p --prefix -e -C --spec', example: 'conda run -n base CMD' },
  { command: 'dotenv', valued: '-e', example: 'dotenv -e a.env -- CMD' },
  { command: 'bundle|asdf|rbenv|pyenv exec', example: 'bundle exec CMD' },
  { command: 'direnv|aws-vault exec', skips: 1, example: 'direnv exec . CMD' },
];

const DOCKER_SWITCHES =
  '-d --detach -i --interactive -t --tty -T --no-tty -P --publish-all -q --quiet -D --debug --rm --init --tls ' +
  '--tlsverify --privileged --read-only --no-deps --build --service-ports --remove-orphans --no-healthcheck ' +
  '--oom-kill-disable --sig-proxy --replace --latest --remote --dry-run --use-aliases --quiet-pull';
const DOCKER = { switches: DOCKER_SWITCHES, endsAtOperands: true };
const FILTERS = '--tree-filter --index-filter';
const MOUNTS = '-v --volume --mount --volumes-from';
const SU = '-c --command --session-command -s --shell -g --group -G --supp-group -w --whitelist-environment';

/** Read at deep reach only. */
// prettier-ignore
export const CARRIERS: Wrapper[] = [
  { command: 'runuser', valued: `-u --user ${SU}`, needs: '-u --user', example: 'runuser -u app -- CMD' },
  { command: 'su|runuser|sg', valued: SU, skips: 1, script: '-c --command --session-command', shell: true,
    example: "su - deploy -c 'CMD'" },
  { command: 'flock', valued: '-w --timeout --wait -E --conflict-exit-code -c --command', skips: 1,
    script: '-c --command', example: 'flock -w 5 /tmp/lock CMD' },
  { command: 'script', valued: '-c --command', skips: 1, script: '-c --command', example: "script -qc 'CMD' log" },
  { command: 'watch', valued: '-n --interval -q --equexit', needs: '-x --exec', example: 'watch -x CMD' },
  { command: 'watch', valued: '-n --interval -q --equexit', joins: true, example: "watch -n 5 'CMD'" },
  { command: 'at|batch', valued: '-q -t', skips: 9, inert: '-l -r -d -c -f', shell: true, example: "echo 'CMD' | at now" },
  { command: 'tmux new|new-session|new-window|neww|split-window', valued: '-s -n -t -c -x -y -e -L -S -f', joins: true,
    example: "tmux new -d -s job 'CMD'" },
  { command: 'tmux send-keys|send', valued: '-t -L -S', joins: true, example: "tmux send-keys -t job 'CMD' Enter" },
  { command: 'screen', valued: '-S -t -c', inert: '-X -r -x -l', example: 'screen -dmS job CMD' },
  { command: 'nix-shell', valued: '--run --command', skips: 99, script: '--run --command', example: "nix-shell --run 'CMD'" },
  { command: 'git submodule foreach', joins: true, example: "git submodule foreach --recursive 'CMD'" },
  { command: 'git filter-branch', valued: FILTERS, skips: 9, script: FILTERS, example: "git filter-branch --tree-filter 'CMD' HEAD" },
  { command: 'git bisect run', example: 'git bisect run CMD' },
  { command: 'git rebase', valued: '-x --exec --onto', skips: 2, script: '-x --exec', example: "git rebase -x 'CMD' main" },
  { command: 'chroot', valued: '--userspec --groups', skips: 1, shell: true, remote: true, example: 'chroot /mnt CMD' },
  { command: 'nsenter|unshare', valued: '-t --target', shell: true, example: 'nsenter -t 1 -m CMD' },
  { command: 'ssh', valued: '-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w', inert: '-N -G -V -O -Q',
    skips: 1, joins: true, shell: true, remote: true, example: "ssh -p 22 deploy@host 'CMD'" },
  { command: 'docker|podman|nerdctl exec', ...DOCKER, skips: 1, remote: true, example: 'docker exec -it -u root web CMD' },
  { command: 'docker|podman|nerdctl container|compose exec', ...DOCKER, skips: 1, remote: true,
    example: 'docker compose -f a.yml exec -T web CMD' },
  // Without a mount, all that a new container can destroy is itself.
  { command: 'docker|podman|nerdctl run', ...DOCKER, needs: MOUNTS, skips: 1, remote: true,
    example: 'docker run --rm -v .:/w alpine CMD' },
  { command: 'docker|podman|nerdctl container|compose run', ...DOCKER, needs: MOUNTS, skips: 1, remote: true,
    example: 'docker container run --mount type=bind,src=.,dst=/w alpine CMD' },
  { command: 'kubectl|oc exec', switches: '-i --stdin -t --tty -q --quiet --insecure-skip-tls-verify', skips: 1,
    remote: true, example: 'kubectl -n prod exec -it web -c app -- CMD' },
  { command: 'lxc|incus|multipass exec', valued: '--env --cwd --user', skips: 1, remote: true, example: 'lxc exec web -- CMD' },
];
