import { isKnown } from '../../common/unknown.js';
import { Options } from '../../programs/options.js';
import type { CommandLine } from '../../programs/program.js';
import { optionsOf } from '../../programs/table.js';
import { isDestroyingMethod } from './vocabulary.js';

/** Where a request goes. */
export interface Address {
  /** Empty if the command does not spell it out. */
  host: string;
  /** Without its scheme, credentials and query. It may hold UNKNOWN. */
  path: string;
}

interface Request {
  method: string;
  urls: string[];
}

const HTTPIE_VALUED = '-a --auth -A --auth-type --session -o --output -p --print --timeout --verify --cert --pretty';
const FORGE_VALUED = '-X --method -H --header -f --raw-field -F --field -q --jq -t --template --input --hostname -p';

function curl(args: string[]): Request {
  const options = optionsOf({ program: 'curl', args });
  const isOverridden = options.values('-H --header').some((header) => /^x-http-method-override: *delete/i.test(header));
  const sends = options.has('-d --data --data-raw --data-binary --data-urlencode --json -F --form');
  const method = options.value('-X --request') ?? (sends ? 'POST' : 'GET');
  return { method: isOverridden ? 'DELETE' : method, urls: [...options.operands, ...options.values('--url')] };
}

function wget(args: string[]): Request {
  const options = optionsOf({ program: 'wget', args });
  return { method: options.value('--method') ?? 'GET', urls: options.operands };
}

function httpie(args: string[]): Request {
  const options = new Options(args, { valued: HTTPIE_VALUED });
  const [method = '', url = ''] = options.operands;
  // `:3000/a` is short for localhost.
  return { method, urls: options.has('--offline') ? [] : [url.startsWith(':') ? `localhost${url}` : url] };
}

function forge(usualHost: string): (args: string[]) => Request {
  return (args) => {
    const options = new Options(args, { valued: FORGE_VALUED });
    const [subcommand, endpoint = ''] = options.operands;
    const named = options.value('--hostname');
    const host = named === undefined || named === 'github.com' ? usualHost : named;
    const url = endpoint.includes('://') ? endpoint : `${host}/${endpoint}`;
    return { method: options.value('-X --method') ?? 'GET', urls: subcommand === 'api' ? [url] : [] };
  };
}

const CLIENTS = new Map<string, (args: string[]) => Request>([
  ['curl', curl],
  ['wget', wget],
  ...['http', 'https', 'httpie', 'xh', 'xhs'].map((name) => [name, httpie] as const),
  ['gh', forge('api.github.com')],
  ['glab', forge('gitlab.com')],
]);

const LOOPBACK = ['localhost', '127.0.0.1', '0.0.0.0', '[::1]'];
const MAX_HOST = 260;

/** On this machine each port is another service, so there the port is part of the host. */
function hostOf(authority: string): string {
  const address = authority.slice(authority.lastIndexOf('@') + 1).toLowerCase();
  if (address.length > MAX_HOST) return '';
  const [, name = '', port = ''] = /^(\[[\da-f:]+\]|[\w.-]+)(:[^:]*)?$/.exec(address) ?? [];
  if (LOOPBACK.includes(name)) return /^(?::\d*)?$/.test(port) ? `localhost${port.replace(/^:(?:80|443)?$/, '')}` : '';
  return name.replace(/\.$/, '');
}

function addressOf(url: string): Address {
  const [location = ''] = url.replace(/^[a-z]{1,10}:\/\//i, '').split(/[?#]/);
  const [authority = '', ...segments] = location.split('/');
  return { host: hostOf(authority), path: segments.filter(Boolean).join('/') };
}

/** An API without the DELETE method puts the verb last in the path: `job/a/doDelete`, `_delete_by_query`. */
function namesDeletion({ path }: Address): boolean {
  const last = path.slice(path.lastIndexOf('/') + 1);
  return /delete|destroy|purge|remove/i.test(last) && isDestroyingMethod(last);
}

/** What a command asks HTTP servers to fetch or change. */
export function addressesOf({ program, args }: CommandLine): Address[] {
  const urls = CLIENTS.get(program)?.(args).urls ?? [];
  // The value of an option that the tables lack is no address.
  const whole = urls.filter((url) => url.includes('://') || !isKnown(url));
  return (whole.length ? whole : urls.filter((url) => !/^\d+$/.test(url))).map(addressOf);
}

export function deletionsOf(line: CommandLine): Address[] {
  const method = CLIENTS.get(line.program)?.(line.args).method.toUpperCase();
  if ((method !== 'DELETE' && method !== 'POST') || line.args.includes('--help')) return [];
  const addresses = addressesOf(line);
  return method === 'DELETE' ? addresses : addresses.filter(namesDeletion);
}
