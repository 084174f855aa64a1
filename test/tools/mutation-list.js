// Each row names a protection, the edit to dist/daemon/ that removes it, and the test (file, start of its name) that must then fail.

const edit = (file, from, to, test) => ({ file, from, to, test });
const lift = (file, limit, test, to = 'Infinity') => edit(file, new RegExp(`(const ${limit} = ).*;`), `$1${to};`, test);

const KILL = ['e2e/faults.slow', 'a stop or a kill -9'];
const SYNC = ['e2e/faults.slow', 'the bytes are on disk'];
const RPC = ['server/server.slow', 'JSON-RPC 2.0'];
const SLOW = ['e2e/never-late.slow', 'a slow pattern'];
const GIVEN_UP = ['e2e/never-late.slow', 'a call whose sender has given up'];
const READER = ['engine/shell/read.test', 'limits'];

// prettier-ignore
export const MUTATIONS = {
  'the atomic write': edit('common/files.js', '`${path}.tmp`', 'path', KILL),
  'the write before the answer': edit('state/scars/ledger.js', /writeDurably(\(.*\));/, 'setTimeout(() => writeDurably$1, 50);', KILL),
  'the sync of the file': edit('common/files.js', 'fsyncSync(file);', '', SYNC),
  'the sync of the folder': edit('common/files.js', 'fsyncSync(folder);', '', SYNC),
  'the draft of a short write': edit('common/files.js', '`${path}.tmp`', 'path', ['e2e/faults.slow', 'a write that stops short']),
  'the record of an undo before it writes': edit('journal/journal.js', /this\.calls\.save\(\);/, '', ['e2e/undo.slow', 'kill -9 in a forced undo']),
  'the grace at shutdown': lift('server/app.js', 'GRACE_MS', ['e2e/faults.slow', 'idle, slow and half-closed'], '0'),
  'the body limit': lift('server/app.js', 'MAX_BODY_BYTES', RPC, '1e9'),
  'the batch limit': lift('server/rpc.js', 'MAX_BATCH', RPC),
  'the nesting limit': lift('server/faults.js', 'MAX_DEPTH', RPC),
  'the limit on values': lift('server/faults.js', 'MAX_VALUES', RPC),
  'the bound on the log': lift('server/log.js', 'MAX_BYTES', ['server/server.slow', 'a log file is bounded']),
  'the bound on the history': lift('state/scars/history.js', 'MAX_BYTES', ['actions/ways-through.test', 'the history is bounded']),
  'the size limit on a log': lift('common/json-lines.js', 'MAX_BYTES', ['state/file-faults.slow', 'a log that cannot be used']),
  'the length limit': lift('engine/limits.js', 'MAX_CHARACTERS', READER),
  'the limit on shells': lift('engine/limits.js', 'MAX_SHELLS', READER, '12'),
  'the limit on wrappers': lift('engine/limits.js', 'MAX_WRAPPERS', READER),
  'the budget for expansion': lift('engine/limits.js', 'MAX_EXPANDED', READER, '2e7'),
  'the lane for long calls': lift('server/workers.js', 'LONG_TEXT', ['e2e/never-late.slow', 'long calls that never end']),
  "the asker's deadline": edit('server/handlers.js', /deadline: givesUpAt[^,]*/, 'deadline: Date.now() + 5000', SLOW),
  'a second thread': edit('server/workers.js', /maxThreads: \d+/g, 'maxThreads: 1', SLOW),
  'the look at who still waits': edit('server/app.js', '!socket.readableEnded && !socket.destroyed', 'true', GIVEN_UP),
};
