import { InvalidArgumentError, Option } from 'commander';
import { PROGRAMS } from '../hosts/programs.js';

const NAMES = [...PROGRAMS.map(({ id }) => id), 'hermes', 'all'];

function collect(name: string, earlier: string[] = []): string[] {
  if (!NAMES.includes(name)) throw new InvalidArgumentError(`Choose one of ${NAMES.join(', ')}.`);
  return [...earlier, name];
}

export function hostOption(): Option {
  return new Option('--host <name>', `${NAMES.join(', ')}; may be repeated`).argParser(collect);
}
