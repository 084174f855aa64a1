import { Options } from '../../../programs/options.js';
import { textOf } from '../files.js';
import type { Handler } from '../frame.js';

export const SQL_CLIENTS = ['psql', 'pgcli', 'mysql', 'mariadb', 'mycli', 'sqlite3', 'sqlite', 'duckdb'];

/** Gathers all the SQL that a client is given into its invocation's `stdin`, where the SQL families look. */
export const runSqlClient: Handler = (args, frame, program) => {
  const invocation = frame.reader.reading.invocations.at(-1);
  const [inline, file] = program.startsWith('m') ? ['-e --execute', ''] : ['-c --command', '-f --file'];
  const options = new Options(args, { valued: `${inline} ${file}`, attached: '-p -u -U -h -d -D' });
  const isLite = /^(sqlite|duck)/.test(program);
  const given = isLite ? args.filter((word) => !word.startsWith('-')) : options.values(inline);
  const included = given.flatMap((text) => /^(?:\.read|source|\\i) +(\S+?);?$/.exec(text)?.[1] ?? []);
  const files = [...(isLite ? [] : options.values(file)), ...included].map((path) => textOf(path, frame));
  // With SQL among its arguments, the input of psql and mysql is data.
  const input = isLite || given.length + files.length === 0 ? [frame.stdin] : [];
  const sql = [...input, ...given, ...files].join('\n;\n');
  frame.reader.budget.spend(sql.length);
  if (!invocation) return undefined;
  invocation.stdin = sql;
  invocation.doubtful ||= frame.doubtful;
  return undefined;
};
