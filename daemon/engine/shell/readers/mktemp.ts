import { dirname } from 'node:path/posix';
import { randomPart } from '../../../common/unknown.js';
import type { Options } from '../../../programs/options.js';
import { optionsOf } from '../../../programs/table.js';
import type { Frame, Handler } from '../frame.js';
import { isFolderByNow } from '../working-folder.js';

/** Gives each temporary name a number, so that what is done to it can be followed. */
export const runMktemp: Handler = (args, frame) => {
  const invocation = frame.reader.reading.invocations.at(-1);
  const options = optionsOf({ program: 'mktemp', args });
  if (options.has('-h --help -V --version')) return undefined;
  const [template = 'tmp.XXXXXXXXXX'] = options.operands;
  const name = withRandomPart(template, frame) + (options.value('--suffix') ?? '');
  const inFolder = !options.operands.length || options.has('-p --tmpdir -t');
  const path = inFolder && !name.startsWith('/') ? `${folderFor(options, frame)}/${name}` : name;
  if (invocation && !options.has('-u --dry-run')) {
    invocation.makes = frame.resolve(path);
    // If mktemp fails it prints nothing, and `$dir/a` is then `/a`.
    if (!canMakeIn(dirname(invocation.makes), frame)) frame.doubt();
    invocation.doubtful ||= frame.doubtful;
  }
  return `${path}\n`;
};

function canMakeIn(folder: string, frame: Frame): boolean {
  const { disk } = frame.reader.start;
  return isFolderByNow(folder, frame, true) && (frame.remote || !disk?.isFolder(folder) || disk.isWritable(folder));
}

function folderFor(options: Options, frame: Frame): string {
  return options.value('-p --tmpdir') || frame.lookUp('TMPDIR')?.[0] || '/tmp';
}

/** The last run of X's is replaced. A Mac's `mktemp -t name` needs none, and adds its letters at the end. */
function withRandomPart(template: string, frame: Frame): string {
  const random = randomPart(++frame.reader.serial);
  const last = template.lastIndexOf('XXX');
  if (last < 0) return `${template}.${random}`;
  let first = last;
  while (template[first - 1] === 'X') first--;
  return template.slice(0, first) + random + template.slice(last + 3);
}
