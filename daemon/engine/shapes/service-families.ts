import type { Family } from '../../../proto/family.js';

const STOP =
  'stop|restart|try-restart|reload-or-restart|try-reload-or-restart|condrestart|force-reload|kill|disable|mask';
const DOCKER = 'docker|podman|nerdctl';
const DOCKER_VALUED =
  '-H --host -c --context --config -l --log-level --url --connection --filter ' +
  '-n --namespace --root --tlscacert --tlscert --tlskey';
const COMPOSE = {
  valued: `${DOCKER_VALUED} -f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel`,
  unless: '--dry-run',
};
const DRY_RUN = '/^--dry-run(?:=(?!none|false).*)?$/';

export const SYSTEMCTL_VALUED =
  '-H --host -M --machine -s --signal -t --type -p --property --root --kill-whom --job-mode';

// prettier-ignore
export const SERVICE_FAMILIES: Family[] = [
  {
    id: 'service-stop',
    name: 'stopping, restarting or disabling a service',
    valued: SYSTEMCTL_VALUED,
    rules: [
      { command: `systemctl ${STOP}`, unless: '--dry-run' },
      { command: `service|rc-service|invoke-rc.d /./ ${STOP}` },
      { command: `brew services ${STOP}` },
      { command: `supervisorctl|pm2 ${STOP}`, valued: '-c --configuration -s -u -p' },
      { command: 'launchctl stop|unload|bootout|disable|remove|kill' },
      { command: 'launchctl kickstart', when: ['-k'] },
    ],
    examples: {
      match: ['systemctl --user restart a', 'systemctl disable --now a', '/etc/init.d/nginx stop', 'launchctl bootout gui/1/a'],
      no_match: ['systemctl status stop', 'systemctl reload a', 'service a start', 'systemctl --dry-run stop a'],
    },
  },
  {
    id: 'container-remove',
    name: 'removing containers',
    valued: DOCKER_VALUED,
    rules: [
      { command: `${DOCKER} rm` },
      { command: `${DOCKER} container|pod rm|remove` },
      { command: `${DOCKER} compose rm`, ...COMPOSE },
    ],
    examples: { match: ['docker rm a', 'podman container rm -f a', 'docker-compose rm'], no_match: ['docker run --rm a', 'docker ps'] },
  },
  {
    id: 'container-stop',
    name: 'stopping containers',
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
    valued: DOCKER_VALUED,
    rules: [{ command: `${DOCKER} rmi` }, { command: `${DOCKER} image rm|remove` }],
    examples: { match: ['docker rmi a', 'podman image rm a'], no_match: ['docker image ls'] },
  },
  {
    id: 'container-prune',
    name: 'pruning containers, images or caches',
    valued: DOCKER_VALUED,
    rules: [{ command: `${DOCKER} system|container|image|network|builder|buildx|pod prune` }, { command: 'podman system reset' }],
    examples: { match: ['docker system prune -af', 'podman image prune'], no_match: ['docker system df'] },
  },
  {
    id: 'volume-delete',
    name: 'deleting container volumes',
    valued: DOCKER_VALUED,
    rules: [
      { command: `${DOCKER} volume rm|remove|prune` },
      { command: `${DOCKER} compose down|rm`, when: ['-v --volumes /^-(?:[fs]*v[fs]*|-volumes)$/'], ...COMPOSE },
      { command: `${DOCKER} system prune`, when: ['--volumes'] },
      { command: `${DOCKER} rm`, when: ['-v --volumes'] },
      { command: `${DOCKER} container rm|remove`, when: ['-v --volumes'] },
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
    valued: '-n --namespace --context --cluster --kubeconfig --user -s --server --token --as --request-timeout -v ' +
      '-f --filename -l --selector --certificate-authority',
    rules: [{ command: 'kubectl|oc delete', unless: DRY_RUN }],
    examples: {
      match: ['kubectl --context a delete ns b', 'kubectl delete -f a.yml --dry-run=none'],
      no_match: ['kubectl delete pod a --dry-run=server', 'kubectl auth can-i delete pods', 'kubectl -n delete get pods'],
    },
  },
  {
    id: 'helm-uninstall',
    name: 'helm uninstall',
    valued: '-n --namespace --kube-context --kubeconfig --kube-apiserver --kube-token',
    rules: [{ command: 'helm uninstall|un|delete|del', unless: DRY_RUN }],
    examples: { match: ['helm -n a uninstall b', 'helm delete b'], no_match: ['helm uninstall b --dry-run', 'helm list'] },
  },
  {
    id: 'terraform-destroy',
    name: 'terraform destroy',
    rules: [
      { command: 'terraform|tofu|terragrunt destroy', unless: '/^-help$/' },
      { command: 'terragrunt run-all|run destroy' },
      { command: 'terraform|tofu|terragrunt apply', when: ['/^--?destroy(?:=true)?$/'] },
    ],
    examples: { match: ['terraform -chdir=a destroy', 'tofu apply -destroy'], no_match: ['terraform plan -destroy', 'terraform destroy -help'] },
  },
  {
    id: 'bucket-delete',
    name: 'recursive deletion in a storage bucket',
    valued: '--profile --region --endpoint-url --output --project --account -o --ca-bundle',
    rules: [
      { command: 'aws s3 rm', when: ['--recursive'], unless: '--dryrun' },
      { command: 'aws s3 rb', when: ['--force'] },
      { command: 'gsutil rm', when: ['-r -R /\\*\\*/'] },
      { command: 'gcloud storage rm', when: ['-r -R --recursive /\\*\\*/'] },
      { command: 'az storage blob delete-batch', unless: '--dryrun' },
      { command: 's3cmd|mc del|rm|rb', when: ['-r --recursive'], unless: '-n --dry-run' },
      { command: 'mc rb', when: ['--force'] },
      { command: 'rclone purge', unless: '-n --dry-run' },
    ],
    examples: {
      match: ['aws --profile a s3 rm s3://b --recursive', 'aws s3 rb s3://b --force', 'gsutil -m rm -r gs://b'],
      no_match: ['aws s3 rm s3://b/a', 'aws s3 rm s3://b --recursive --dryrun', 'aws s3 ls --recursive'],
    },
  },
];
