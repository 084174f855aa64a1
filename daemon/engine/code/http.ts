// Requests that delete something, each said as the curl command that does the same.
import { UNKNOWN } from '../../common/unknown.js';
import type { Behaviour, FunctionCall } from './function-call.js';
import { is, textOf, type Value } from './value.js';

const BASE_OPTIONS = ['base_url', 'baseURL', 'baseUrl', 'prefixUrl'];
const isAbsolute = (url: string): boolean => /^https?:\/\//i.test(url);
const isDelete = (value: Value | undefined): boolean =>
  /^delete$|\.DELETE$/i.test(is(value, 'library') ? value.name : textOf(value));

function optionText(call: FunctionCall, ...names: string[]): string | undefined {
  const value = call.option(...names);
  return value === undefined ? undefined : call.charged(value);
}

/** A session, or a client with a base URL. */
export const client: Behaviour = (call) => {
  const first = call.text(0);
  return { kind: 'client', base: optionText(call, ...BASE_OPTIONS) ?? (isAbsolute(first) ? first : '') };
};

/** `HTTPSConnection(host, port)`. */
export const connection: Behaviour = (call) => {
  const host = optionText(call, 'host') ?? call.text(0);
  const port = call.option('port') ?? call.args[1];
  const scheme = call.name.includes('HTTPS') ? 'https' : 'http';
  return { kind: 'client', base: `${scheme}://${host}${port === undefined ? '' : `:${textOf(port)}`}` };
};

/** `urljoin(base, path)`, and with its arguments swapped `new URL(path, base)`. */
export const joinUrl: Behaviour = (call) => {
  const [base, path] = [call.text(0), call.text(1)];
  return isAbsolute(path) ? path : withBase(base, path);
};

function withBase(base: string, path: string): string {
  if (!base || isAbsolute(path)) return path || UNKNOWN;
  return base.endsWith('/') || path.startsWith('/')
    ? base.replace(/\/$/, '') + path.replace(/^\/?/, '/')
    : `${base}/${path}`;
}

/** Node's `https.request({ hostname, port, path })` has no URL. */
function baseOf(call: FunctionCall): string {
  const receiver = call.args.find((value) => is(value, 'client'));
  const host = optionText(call, 'hostname', 'host');
  const port = optionText(call, 'port');
  const scheme = call.name.startsWith('http.') ? 'http' : 'https';
  const fromHost = host && `${scheme}://${host}${port ? `:${port}` : ''}`;
  return optionText(call, ...BASE_OPTIONS) ?? fromHost ?? receiver?.base ?? '';
}

export const remove: Behaviour = (call) => {
  const given = call.args.find((value) => !is(value, 'client') && !isDelete(value));
  const path = optionText(call, 'url', 'uri', 'path') ?? (given === undefined ? '' : call.charged(given));
  call.emit({ words: ['curl', '-X', 'DELETE', withBase(baseOf(call), path)] });
  return undefined;
};

/** A call that is told its method, by position or by name. */
export const request: Behaviour = (call) =>
  [call.option('method'), ...call.args].some(isDelete) ? remove(call) : undefined;

/** On an object that the text does not explain, only a whole URL shows that the call is a request. */
export function ifGivenUrl(action: Behaviour): Behaviour {
  return (call) => {
    const url = [call.option('url'), ...call.args].map(textOf).find(isAbsolute);
    if (!url) return undefined;
    call.options.set('url', url);
    return action(call);
  };
}
