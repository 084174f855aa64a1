import type { FamilyRow } from './family-row.js';

const STOP =
  'stop|restart|try-restart|reload-or-restart|try-reload-or-restart|condrestart|force-reload|kill|disable|mask';
/** A scar with this token is about stopping a service, and allows a restart. A scar without it covers both. */
export const STAYS_DOWN = 'stays-down';
const DOWN = 'stop|kill|disable|mask|down|delete|del|shutdown|unload|bootout|remove|uninstall';
const DOCKER = 'docker|podman|nerdctl';
const DOCKER_VALUED =
  '-H --host -c --context --config -l --log-level --url --connection --filter ' +
  '-n --namespace --root --tlscacert --tlscert --tlskey --signal -t --time --timeout';
const COMPOSE = {
  valued: `${DOCKER_VALUED} -f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel --rmi`,
  unless: '--dry-run',
};
const DRY_RUN = '/^--dry-run(?:=(?!none|false).*)?$/';

export const SYSTEMCTL_VALUED =
  '-H --host -M --machine -s --signal -t --type -p --property --root --kill-whom --job-mode -n --lines -o --output';
/** In the name of its systemd unit, and of its launchd job. */
const GATEWAY_UNIT = '/hermes[-.]gateway/';

/** The kinds of Kubernetes resource that no manifest brings back. */
const HOLDS_DATA =
  /^(all|ns|namespaces?|pvc?|persistentvolume\w*|crds?|customresource\w*|secrets?|sts|statefulsets?)\b/i;

// prettier-ignore
export const SERVICE_FAMILIES: FamilyRow[] = [
  {
    id: 'service-stop',
    name: 'stopping, restarting or disabling a service',
    plainly: { '': 'stopping or restarting a service', [STAYS_DOWN]: 'stopping a service' },
    targets: 'services',
    places: 'services',
    valued: SYSTEMCTL_VALUED,
    switches: '--user --system --runtime --wait -f -i',
    tokens: { [STAYS_DOWN]: `${DOWN} -s=stop|quit` },
    rules: [
      { command: `systemctl ${STOP}`, unless: '--dry-run' },
      { command: `systemctl ${STOP}`, when: [GATEWAY_UNIT], unless: '--dry-run', kin: ['gateway-stop'], words: 'systemctl hermes-gateway stop|restart|kill' },
      { command: `service|rc-service|invoke-rc.d /./ ${STOP}`, words: `service|invoke-rc.d|init.d ${STOP}` },
      { command: `brew services ${STOP}` },
      { command: `supervisorctl|pm2 ${STOP}`, valued: '-c --configuration -s -u -p' },
      { command: 'pm2 delete|del' },
      { command: 'nginx', valued: '-s', when: ['-s=stop|quit'], words: 'nginx s stop|quit' },
      { command: 'supervisorctl shutdown', valued: '-c --configuration -s -u -p' },
      { command: 'launchctl stop|unload|bootout|disable|remove|kill' },
      { command: 'launchctl kickstart', when: ['-k'] },
      { command: 'launchctl stop|bootout|kill|kickstart', when: [GATEWAY_UNIT, '-k stop|bootout|kill'], kin: ['gateway-stop'], words: 'launchctl hermes.gateway' },
    ],
    words: ['pg_ctl|pg_ctlcluster|apachectl|apache2ctl stop|restart', 'mysqladmin|mariadb-admin|redis-cli shutdown'],
    examples: {
      match: ['systemctl --user restart a', 'systemctl disable --now a', '/etc/init.d/nginx stop', 'launchctl bootout gui/1/a',
        'pm2 delete web', 'pg_ctl -D data stop', 'pg_ctlcluster 16 main restart', 'mysqladmin -u root shutdown',
        'systemctl --what cache stop a'],
      no_match: ['systemctl status a', 'systemctl status stop', 'systemctl reload a', 'service a start', 'systemctl --dry-run stop a'],
    },
  },
  {
    id: 'gateway-stop',
    name: "stopping or restarting Hermes's gateway",
    plainly: { [STAYS_DOWN]: "stopping Hermes's gateway" },
    targets: 'profiles',
    valued: '-p --profile',
    rules: [{ command: 'hermes gateway stop|restart|uninstall', kin: ['service-stop'] }],
    tokens: { [STAYS_DOWN]: DOWN },
    examples: {
      match: ['hermes gateway restart', 'hermes --profile work gateway stop'],
      no_match: ['hermes gateway status', 'hermes gateway start', 'hermes gateway stop --help'],
    },
  },
  {
    id: 'container-remove',
    name: 'removing containers',
    targets: 'containers',
    places: 'containers',
    valued: DOCKER_VALUED,
    rules: [
      { command: `${DOCKER} rm` },
      { command: `${DOCKER} container|pod rm|remove` },
      { command: `${DOCKER} compose rm`, ...COMPOSE },
    ],
    examples: { match: ['docker rm a', 'podman container rm -f a', 'docker-compose rm', 'docker --tls rm a'],
      no_match: ['docker run --rm a', 'docker ps', 'docker --tlsverify run rm'] },
  },
  {
    id: 'container-stop',
    name: 'stopping containers',
    plainly: { '': 'stopping or restarting containers' },
    targets: 'containers',
    places: 'containers',
    tokens: { [STAYS_DOWN]: DOWN },
    valued: DOCKER_VALUED,
    rules: [
      { command: `${DOCKER} stop|kill|restart` },
      { command: `${DOCKER} container|pod stop|kill|restart` },
      { command: `${DOCKER} compose stop|kill|restart|down`, ...COMPOSE },
    ],
    examples: {
      match: ['docker -H a stop b', 'docker compose -f a.yml down'],
      no_match: ['docker start a', 'docker exec a stop', 'docker compose --dry-run down'],
    },
  },
  {
    id: 'image-remove',
    name: 'removing container images',
    targets: 'images',
    places: 'images',
    valued: DOCKER_VALUED,
    rules: [{ command: `${DOCKER} rmi` }, { command: `${DOCKER} image rm|remove` }],
    examples: { match: ['docker rmi a', 'podman image rm a'], no_match: ['docker image ls'] },
  },
  {
    id: 'container-prune',
    name: 'pruning containers, images or caches',
    targets: 'containers',
    valued: DOCKER_VALUED,
    rules: [{ command: `${DOCKER} system|container|image|network|builder|buildx|pod prune` }, { command: 'podman system reset' }],
    examples: { match: ['docker system prune -af', 'podman image prune'], no_match: ['docker system df'] },
  },
  {
    id: 'volume-delete',
    name: 'deleting container volumes',
    targets: 'containers',
    places: 'volumes',
    loses: 'volumes',
    valued: DOCKER_VALUED,
    rules: [
      { command: `${DOCKER} volume rm|remove|prune` },
      { command: `${DOCKER} compose down|rm`, when: ['-v --volumes /^-(?:[fs]*v[fs]*|-volumes)$/'], ...COMPOSE,
        words: `${DOCKER} compose down|rm v|fv|sv|volumes` },
      { command: `${DOCKER} system prune`, when: ['--volumes'], words: `${DOCKER} prune volumes` },
      { command: `${DOCKER} rm`, when: ['-v --volumes'], words: `${DOCKER} rm v|fv|vf|volumes` },
      { command: `${DOCKER} container rm|remove`, when: ['-v --volumes'], words: `${DOCKER} remove v|fv|vf|volumes` },
      { command: 'podman system reset' },
    ],
    examples: {
      match: ['docker volume rm a', 'docker-compose -f a.yml down --volumes', 'docker system prune --volumes'],
      no_match: ['docker volume ls', 'docker compose down', 'docker run -v a:/b c'],
    },
  },
  {
    id: 'kubectl-delete',
    name: 'kubectl delete',
    targets: 'kubernetes',
    places: 'kubernetes',
    loses: 'resource',
    losesIf: ({ operands }) => HOLDS_DATA.test(operands[0] ?? ''),
    valued: '-n --namespace --context --cluster --kubeconfig --user -s --server --token --as --request-timeout -v ' +
      '-f --filename -l --selector --certificate-authority --as-group --as-uid --cache-dir --client-certificate ' +
      '--client-key --kuberc --password --username --profile --profile-output --tls-server-name --v --vmodule ' +
      '--log-flush-frequency --field-selector --grace-period -k --kustomize -o --output --raw --timeout',
    switches: '--insecure-skip-tls-verify --match-server-version --warnings-as-errors --disable-compression',
    rules: [{ command: 'kubectl|oc delete', unless: DRY_RUN }],
    examples: {
      match: ['kubectl --context a delete ns b', 'kubectl delete -f a.yml --dry-run=none', 'kubectl --new a delete pod b'],
      no_match: ['kubectl delete pod a --dry-run=server', 'kubectl auth can-i delete pods', 'kubectl -n delete get pods',
        'kubectl --new delete get pods'],
    },
  },
  {
    id: 'helm-uninstall',
    name: 'helm uninstall',
    targets: 'names',
    places: 'releases',
    valued: '-n --namespace --kube-context --kubeconfig --kube-apiserver --kube-token --kube-as-user --kube-as-group ' +
      '--kube-ca-file --kube-tls-server-name --burst-limit --qps --registry-config --repository-cache ' +
      '--repository-config --cascade --description --timeout',
    rules: [{ command: 'helm uninstall|un|delete|del', unless: DRY_RUN }],
    examples: { match: ['helm -n a uninstall b', 'helm delete b'], no_match: ['helm uninstall b --dry-run', 'helm list'] },
  },
  {
    id: 'terraform-destroy',
    name: 'terraform destroy',
    targets: 'project',
    loses: 'resource',
    rules: [
      { command: 'terraform|tofu|terragrunt destroy', unless: '/^-help$/' },
      { command: 'terragrunt run-all|run destroy' },
      { command: 'terraform|tofu|terragrunt apply', when: ['/^--?destroy(?:=true)?$/'], words: 'terraform|tofu|terragrunt destroy' },
    ],
    examples: { match: ['terraform -chdir=a destroy', 'tofu apply -destroy'], no_match: ['terraform plan -destroy', 'terraform destroy -help'] },
  },
];
