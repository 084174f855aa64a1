import type { OptionSpec } from './options.js';

/** A program that runs the command given to it. */
export interface Wrapper extends OptionSpec {
  /** The program and its subcommands, each as `a|b`. */
  command: string;
  /** Operands between those and the command that it runs, such as a host. */
  skips?: number;
  /** The wrapper's own operands, however many, end at `--`. */
  afterDashes?: boolean;
  /** Options whose value is a file to take as its input. */
  input?: string;
  /** With one of these options it runs nothing. */
  inert?: string;
  /** Without one of these options it is not followed. */
  needs?: string;
  /** Options whose value is the folder to run in. */
  chdir?: string;
  /** Options whose value is a shell script. */
  script?: string;
  /** The wrapper joins the command's words and gives them to a shell: always, or with one of these options. */
  joins?: true | string;
  /** Given no command it starts a shell on its input: always, or with one of these options. */
  shell?: true | string;
  /** The command may run after the call has ended: always, or with one of these options. */
  later?: true | string;
  /** The command may start in some other folder: always, or with one of these options. */
  elsewhere?: true | string;
  /** The wrapper takes NAME=value words before the command. */
  assigns?: boolean;
  /** The wrapper is part of the shell, so `command cd` moves the shell itself. */
  builtin?: boolean;
  remote?: boolean;
  /** The wrapper's last subcommand is the program's name, as in `pnpm rimraf`. The example is then complete. */
  named?: boolean;
  /** The tests put a command in place of CMD, and expect it to be read. */
  example: string;
}

const NODE = {
  valued: '-p --package --workspace -C --dir --prefix --cwd --filter -F -c --call --registry --cache',
  bare: '-y --yes --no --no-install -q --quiet -s --silent -r --recursive --parallel --bun --offline --workspaces',
  script: '-c --call',
};
/** To npm, `-w` names a workspace, and here it means the root. pnpm's `-c` is a switch that makes the words a script. */
const PNPM = {
  valued: NODE.valued.replace(' -c --call', ''),
  bare: `${NODE.bare} -w --workspace-root -c --shell-mode --stream`,
  joins: '-c --shell-mode',
  chdir: '-C --dir --cwd',
  elsewhere: '-r --recursive -F --filter -w --workspace-root',
};
const UV = {
  valued:
    '-p --python -w --with --with-requirements --with-editable --project --directory --package --extra --group ' +
    '--env-file --from --index --index-url --only-group --no-group --cache-dir --config-file --color',
  bare:
    '-q --quiet -v --verbose -n --no-cache -m --module -s --script --frozen --locked --isolated --offline --active ' +
    '--no-sync --no-project --dev --no-dev --all-extras --all-groups --all-packages --refresh',
  chdir: '--directory',
};
const TIMERS = '--on-active --on-boot --on-startup --on-unit-active --on-unit-inactive --on-calendar';

/** The wrappers that are followed at both classic and deep reach. */
// prettier-ignore
export const WRAPPERS: Wrapper[] = [
  { command: 'nice', valued: '-n --adjustment', bare: '-0 -1 -2 -3 -4 -5 -6 -7 -8 -9', example: 'nice -n 5 CMD' },
  { command: 'nohup|chronic|unbuffer|busybox|toybox|coreutils|fakeroot|ssh-agent|torsocks|eatmydata', example: 'nohup CMD' },
  { command: 'setsid', bare: '-c --ctty -f --fork -w --wait', later: '-f --fork', example: 'setsid -w CMD' },
  { command: 'xvfb-run', valued: '-e -f -n -p -s -w --server-args --server-num', bare: '-a --auto-servernum -l',
    example: "xvfb-run -a -s '-screen 0' CMD" },
  { command: 'proxychains|proxychains4', valued: '-f', bare: '-q', example: 'proxychains4 -f a.conf CMD' },
  { command: 'xcrun', valued: '--sdk --toolchain', inert: '-f --find', example: 'xcrun --sdk macosx CMD' },
  { command: 'time|gtime', valued: '-f --format -o --output', bare: '-a --append -p --portability -q --quiet -v --verbose -l -h',
    example: '/usr/bin/time -f %e CMD' },
  { command: 'timeout|gtimeout', valued: '-s --signal -k --kill-after', skips: 1,
    bare: '-f --foreground -p --preserve-status -v --verbose', example: 'timeout -s KILL 5 CMD' },
  { command: 'command|builtin', bare: '-p -v -V', inert: '-v -V', builtin: true, example: 'command -p CMD' },
  { command: 'exec', valued: '-a', bare: '-c -l', example: 'exec -a name CMD' },
  { command: 'stdbuf', valued: '-i -o -e --input --output --error', example: 'stdbuf -o L CMD' },
  { command: 'ionice', valued: '-c -n --class --classdata', bare: '-t --ignore', inert: '-p -P -u --pid --pgid --uid',
    example: 'ionice -c 3 CMD' },
  { command: 'caffeinate', valued: '-t -w', bare: '-d -i -m -s -u', example: 'caffeinate -t 60 CMD' },
  { command: 'env', valued: '-u --unset -C --chdir -P -a --argv0 -S --split-string', chdir: '-C --chdir', assigns: true,
    bare: '-i --ignore-environment -0 --null -v --debug --block-signal --default-signal --ignore-signal',
    example: 'env -i -u PATH A=1 CMD' },
  { command: 'doas', valued: '-u -a', bare: '-n -s', inert: '-C -L', shell: '-s', example: 'doas -u root CMD' },
  { command: 'sudo', inert: '-l --list -v --validate -e --edit -V --version', shell: '-s --shell -i --login',
    valued: '-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R --chroot -r --role -t --type ' +
      '-T --command-timeout -U --other-user',
    bare: '-A --askpass -B --bell -b --background -E --preserve-env -H --set-home -i --login -k --reset-timestamp ' +
      '-N --no-update -n --non-interactive -P --preserve-groups -S --stdin -s --shell',
    chdir: '-D --chdir', elsewhere: '-i --login -R --chroot', later: '-b --background', assigns: true,
    example: 'sudo -u deploy -E A=1 CMD' },
  { command: 'pkexec|run0', valued: '-u --user', bare: '--keep-cwd', elsewhere: true, example: 'pkexec --user root CMD' },
  { command: 'gosu|su-exec', skips: 1, example: 'gosu app CMD' },
  { command: 'taskset', bare: '-a --all-tasks -c --cpu-list', inert: '-p --pid', skips: 1, example: 'taskset -c 0 CMD' },
  { command: 'chrt', valued: '-T --sched-runtime -P --sched-period -D --sched-deadline', inert: '-p --pid', skips: 1,
    bare: '-b --batch -d --deadline -f --fifo -i --idle -o --other -r --rr -R -v', example: 'chrt -f 10 CMD' },
  { command: 'prlimit', valued: '-o --output', attached: '-c -d -e -f -i -l -m -n -q -r -s -t -u -v -x -y', inert: '-p --pid',
    example: 'prlimit --nofile=64 CMD' },
  { command: 'setpriv', valued: '--ruid --euid --rgid --egid --reuid --regid --groups --inh-caps --ambient-caps --bounding-set',
    bare: '--nnp --no-new-privs --clear-groups --keep-groups --init-groups --reset-env', example: 'setpriv --reuid 9 CMD' },
  { command: 'strace|ltrace', valued: '-a -b -e -o -p -s -u -E -I -O -P -S -U -X --output --trace',
    bare: '-c -C -d -D -f -i -k -n -q -r -t -T -v -w -x -y -z -Z', example: 'strace -f -o log CMD' },
  { command: 'sshpass', valued: '-p -f -d -P', bare: '-e -v', example: 'sshpass -f file CMD' },
  { command: 'systemd-run', chdir: '--working-directory', elsewhere: true, later: true,
    valued: `-u --unit -p --property -E --setenv -H --host -M --machine --uid --gid --nice --description --slice ${TIMERS} ` +
      '--service-type --working-directory --timer-property',
    bare: '--user --system --scope --wait --no-block -r -d --same-dir -t --pty -P --pipe -q --quiet -G --collect',
    example: 'systemd-run --user --on-active 5m CMD' },
  { command: 'cross-env', assigns: true, example: 'cross-env A=1 CMD' },
  { command: 'pnpm|yarn|bun rimraf|del-cli', named: true, endsAtOperands: true, example: 'pnpm rimraf a' },
  { command: 'microk8s|k3s|minikube kubectl|helm', named: true, endsAtOperands: true, example: 'k3s kubectl delete pod a' },
  { command: 'mise|rtx exec|x', valued: '-c --command -C --cd -j --jobs -E --env', script: '-c --command', chdir: '-C --cd',
    afterDashes: true, example: 'mise exec node@22 python@3 -- CMD' },
  { command: 'nix develop|shell', skips: 99, final: '-c --command', bare: '--impure', example: 'nix shell nixpkgs#git -c CMD' },
  { command: 'rtk proxy', example: 'rtk proxy CMD' },
  { command: 'rtk', example: 'rtk CMD' },
  { command: 'npx|pnpx|bunx', ...NODE, valued: `${NODE.valued} -w`, example: 'npx -y CMD' },
  { command: 'npm exec|x', ...NODE, valued: `${NODE.valued} -w`, elsewhere: '-w --workspace --workspaces', example: 'npm -w web exec CMD' },
  { command: 'pnpm|yarn|bun exec|x|dlx', ...PNPM, example: 'pnpm -C web exec CMD' },
  { command: 'pnpm recursive|multi|m exec', ...PNPM, elsewhere: true, example: 'pnpm recursive exec CMD' },
  { command: 'yarn workspaces foreach exec', valued: '--include --exclude --from -j --jobs', bare: '-A --all -p -t -R -W -v -i',
    elsewhere: true, example: 'yarn workspaces foreach -A exec CMD' },
  { command: 'yarn workspace', skips: 2, elsewhere: true, example: 'yarn workspace web exec CMD' },
  { command: 'lerna|nx exec', valued: '--scope --ignore --concurrency', afterDashes: true, elsewhere: true, example: 'lerna exec --scope a -- CMD' },
  { command: 'uv tool run', ...UV, example: 'uv tool run CMD' },
  { command: 'uv run', ...UV, example: 'uv run --with rich CMD' },
  { command: 'uvx', ...UV, example: 'uvx --from pkg CMD' },
  { command: 'poetry|pipenv|pdm|hatch|pixi|rye|pipx|conda|mamba|micromamba|dotenv|doppler|op|infisical|railway|devbox run',
    valued: '-n --name -p --prefix -e -C --spec --cwd', bare: '-q -v --no-capture-output --live-stream', chdir: '--cwd',
    example: 'conda run -n base CMD' },
  { command: 'dotenv', valued: '-e -f -v', example: 'dotenv -e a.env -- CMD' },
  { command: 'dotenvx run', valued: '-e --env -f --env-file', example: 'dotenvx run -f a.env -- CMD' },
  { command: 'bundle|bundler|asdf|rbenv|pyenv|nodenv|fnm|composer|cabal|stack|opam exec', example: 'bundle exec CMD' },
  { command: 'volta run', valued: '--node --npm --pnpm --yarn --env', example: 'volta run --node 22 CMD' },
  { command: 'direnv|aws-vault exec', skips: 1, example: 'direnv exec . CMD' },
];

const DOCKER = {
  switches:
    '-d --detach -i --interactive -t --tty -T --no-tty -P --publish-all -q --quiet -D --debug --rm --init --tls ' +
    '--tlsverify --privileged --read-only --no-deps --build --service-ports --remove-orphans --no-healthcheck ' +
    '--oom-kill-disable --sig-proxy --replace --latest --remote --dry-run --use-aliases --quiet-pull',
  valued:
    '-e --env --env-file -u --user -w --workdir -v --volume --mount --volumes-from -p --publish -f --file -l --label ' +
    '-H --host -c --context -m --memory --name --network --entrypoint --platform --project-name --profile',
  endsAtOperands: true,
};
const FILTERS = '--tree-filter --index-filter';
const MOUNTS = '-v --volume --mount --volumes-from';
const SU = {
  valued: '-u --user -c --command --session-command -s --shell -g --group -G --supp-group -w --whitelist-environment',
  bare: '-l --login -m -p --preserve-environment -f --fast -P --pty',
  elsewhere: '-l --login',
};
const WATCH = { valued: '-n --interval -q --equexit', bare: '-b -c -d -e -g -p -t -w -x --exec --color --differences' };

/** The wrappers that are followed at deep reach only. */
// prettier-ignore
export const CARRIERS: Wrapper[] = [
  { command: 'noglob|nocorrect|-', builtin: true, example: 'noglob CMD' },
  { command: 'runuser', ...SU, needs: '-u --user', example: 'runuser -u app -- CMD' },
  { command: 'su|runuser|sg', ...SU, skips: 1, script: '-c --command --session-command', shell: true,
    example: "su - deploy -c 'CMD'" },
  { command: 'flock', valued: '-w --timeout --wait -E --conflict-exit-code -c --command', skips: 1,
    bare: '-s --shared -x -e --exclusive -u --unlock -n --nonblock -o --close -F --no-fork --verbose',
    script: '-c --command', example: 'flock -w 5 /tmp/lock CMD' },
  { command: 'script', valued: '-c --command -I -O -B -T -m -E -o', bare: '-a -e -f -q --quiet', skips: 1,
    script: '-c --command', example: "script -qc 'CMD' log" },
  { command: 'watch', ...WATCH, needs: '-x --exec', example: 'watch -x CMD' },
  { command: 'watch', ...WATCH, joins: true, example: "watch -n 5 'CMD'" },
  { command: 'at|batch', valued: '-q -t -f', bare: '-m -M -v', skips: 9, inert: '-l -r -d -c', input: '-f', shell: true,
    later: true, example: "echo 'CMD' | at now" },
  { command: 'tmux new|new-session|new-window|neww|split-window|splitw|run-shell', valued: '-s -n -t -c -x -y -e -L -S -f',
    bare: '-d -A -b -h -v -P', chdir: '-c', joins: true, later: true, example: "tmux new -d -s job 'CMD'" },
  { command: 'tmux send-keys|send', valued: '-t -L -S', bare: '-l', joins: true, later: true, elsewhere: true,
    example: "tmux send-keys -t job 'CMD' Enter" },
  { command: 'screen', valued: '-S -t -c', bare: '-d -m -L', inert: '-X -r -x -l', later: true, example: 'screen -dmS job CMD' },
  { command: 'nix-shell', valued: '--run --command', bare: '-p --packages --pure', skips: 99, script: '--run --command',
    example: "nix-shell --run 'CMD'" },
  { command: 'git submodule foreach', bare: '--recursive -q --quiet', joins: true, elsewhere: true,
    example: "git submodule foreach --recursive 'CMD'" },
  { command: 'git filter-branch', valued: FILTERS, skips: 9, script: FILTERS, example: "git filter-branch --tree-filter 'CMD' HEAD" },
  { command: 'git bisect run', example: 'git bisect run CMD' },
  { command: 'git rebase', valued: '-x --exec --onto', bare: '-i --interactive', needs: '-x --exec', skips: 2,
    script: '-x --exec', example: "git rebase -x 'CMD' main" },
  { command: 'chroot', valued: '--userspec --groups', bare: '--skip-chdir', skips: 1, shell: true, remote: true,
    example: 'chroot /mnt CMD' },
  { command: 'nsenter', valued: '-t --target -S --setuid -G --setgid -W', attached: '-m -u -i -n -p -C -U -T -r -w',
    bare: '-a --all -F --mount --uts --ipc --net --pid --user', elsewhere: true, shell: true, example: 'nsenter -t 1 -m CMD' },
  { command: 'unshare', valued: '-R --root -w --wd -S --setuid -G --setgid --propagation --setgroups', chdir: '-w --wd',
    bare: '-m -u -i -n -p -U -C -T -f --fork -r --map-root-user -c --mount --net --pid --user --mount-proc',
    elsewhere: '-R --root', shell: true, example: 'unshare -rn CMD' },
  { command: 'ssh', valued: '-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w', inert: '-N -G -V -O -Q',
    bare: '-4 -6 -A -a -C -f -g -K -k -M -n -q -s -T -t -v -X -x -Y -y',
    skips: 1, joins: true, shell: true, remote: true, example: "ssh -p 22 deploy@host 'CMD'" },
  { command: 'gcloud compute ssh', valued: '--command --zone --project', needs: '--command', skips: 1, script: '--command',
    remote: true, example: "gcloud compute ssh web --zone a --command 'CMD'" },
  { command: 'vagrant ssh', valued: '-c --command', needs: '-c --command', skips: 1, script: '-c --command', remote: true,
    example: "vagrant ssh web -c 'CMD'" },
  { command: 'fly|flyctl ssh console', valued: '-C --command -a --app -u --user', needs: '-C --command', skips: 1,
    script: '-C --command', remote: true, example: "fly ssh console -a shop -C 'CMD'" },
  { command: 'ansible', valued: '-a --args -m --module-name -i --inventory -u --user -l --limit', needs: '-a --args', skips: 1,
    script: '-a --args', remote: true, example: "ansible web -m shell -a 'CMD'" },
  { command: 'docker|podman|nerdctl exec', ...DOCKER, skips: 1, remote: true, example: 'docker exec -it -u root web CMD' },
  { command: 'docker|podman|nerdctl container|compose exec', ...DOCKER, skips: 1, remote: true,
    example: 'docker compose -f a.yml exec -T web CMD' },
  // Without a mount, all that a new container can destroy is itself.
  { command: 'docker|podman|nerdctl run', ...DOCKER, needs: MOUNTS, skips: 1, remote: true,
    example: 'docker run --rm -v .:/w alpine CMD' },
  // A project's service has that project's volumes and databases.
  { command: 'docker|podman|nerdctl compose run', ...DOCKER, skips: 1, remote: true, example: 'docker compose run --rm web CMD' },
  { command: 'docker|podman|nerdctl container run', ...DOCKER, needs: MOUNTS, skips: 1, remote: true,
    example: 'docker container run --mount type=bind,src=.,dst=/w alpine CMD' },
  { command: 'kubectl|oc exec', switches: '-i --stdin -t --tty -q --quiet --insecure-skip-tls-verify', skips: 1,
    valued: '-n --namespace -c --container --context --kubeconfig', remote: true,
    example: 'kubectl -n prod exec -it web -c app -- CMD' },
  { command: 'lxc|incus|multipass exec', valued: '--env --cwd --user', bare: '-t -T -n', skips: 1, remote: true,
    example: 'lxc exec web -- CMD' },
];
