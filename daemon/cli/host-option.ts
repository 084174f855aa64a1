import { InvalidArgumentError, Option } from 'commander';
import { HOSTS } from '../hosts/hosts.js';

const NAMES = [...HOSTS.map(({ id }) => id), 'all'];

function collect(name: string, earlier: string[] = []): string[] {
  if (!NAMES.includes(name)) throw new InvalidArgumentError(`Choose one of ${NAMES.join(', ')}.`);
  return [...earlier, name];
}

export function hostOption(): Option {
  return new Option('--host <name>', `${NAMES.join(', ')}; may be repeated`).argParser(collect);
}
