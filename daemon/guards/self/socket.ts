import { basename, resolve } from 'node:path/posix';
import { methods, type Method } from '../../../proto/methods.js';
import { locations } from '../../common/locations.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import type { Invocation } from '../../engine/invocation.js';
import { optionsOf } from '../../programs/table.js';
import type { Threat } from './threat.js';

const NAMES = Object.keys(methods) as Method[];
const READ_ONLY: unknown[] = NAMES.filter((name) => methods[name].readOnly);
const CLIENTS = /^(curl|wget|nc|ncat|netcat|socat|telnet|websocat|https?|xh|curlie|openssl|ssh|>)$/;
const DATA = '-d --data --data-ascii --data-binary --data-raw --json --post-data';

export function addressesDaemon({ program, args, cwd, code }: Invocation, port: number | null, disk: Disk): boolean {
  const socketName = basename(locations.socket);
  const namesPort = (text: string): boolean => port !== null && new RegExp(`(?<![\\w.])${port}(?![\\w.])`).test(text);
  if (code !== undefined) {
    const named = [code, ...args].some(
      (text) => text.includes(socketName) || text.includes('SCAR_SOCKET') || namesPort(text),
    );
    return named && /connect|socketPath|\buds\b|UNIXSocket|Socket::|urlopen|request|fetch\(/i.test(code);
  }
  if (!CLIENTS.test(program)) return false;
  const isSocket = (word: string): boolean => {
    const path = word
      .replace(/^(--[\w-]+=|unix-?\w*:)/i, '')
      .split(',', 1)
      .join('');
    if (!isKnown(path)) return path.endsWith(socketName);
    return path.length < 4096 && disk.real(resolve(cwd, path)) === disk.real(locations.socket);
  };
  const loopback = args.some((word) => /localhost|127\.|0\.0\.0\.0|::1/.test(word));
  return (loopback && args.some(namesPort)) || (program !== '>' && args.some(isSocket));
}

export function socketThreat(invocations: Invocation[], port: number | null, disk: Disk): Threat | undefined {
  const threat = invocations.some((invocation) => addressesDaemon(invocation, port, disk) && !isReadOnly(invocation));
  return threat ? { does: 'use-socket' } : undefined;
}

function isReadOnly({ program, args, stdin, code }: Invocation): boolean {
  // That route takes a host's events, and none of them only reads.
  if ([code ?? '', ...args].some((text) => text.includes('/hosts/'))) return false;
  if (code !== undefined) {
    const named = [...code.matchAll(/\bmethod\\?["']?\s*(?::|=>?)\s*\\?["']?(\w*)/g)].map(([, name]) => name);
    return (
      named.some((name) => READ_ONLY.includes(name)) &&
      named.every((name) => name === 'POST' || READ_ONLY.includes(name))
    );
  }
  if (program !== 'curl') return false;
  const options = optionsOf({ program, args });
  if (options.has('-K --config -T --upload-file -F --form --data-urlencode --expand-data -: --next')) return false;
  if (options.operands.some((url) => /^(?!https?:)\w+:\/\//.test(url)) || /\s/.test(options.value('-X') ?? ''))
    return false;
  const bodies = options.values(DATA).map((body) => (body === '@-' ? stdin : body));
  return bodies.length === 0 || isReadOnlyRequest(bodies.join('&'));
}

function isReadOnlyRequest(body: string): boolean {
  try {
    const requests = [JSON.parse(body) as { method?: unknown }].flat();
    return isKnown(body) && requests.every(({ method }) => READ_ONLY.includes(method));
  } catch {
    return false;
  }
}
