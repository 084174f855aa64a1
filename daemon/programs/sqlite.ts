import { UNKNOWN } from '../common/unknown.js';
import { each, type Program } from './program.js';
import { splitStatements } from './sql-text.js';

// sqlite3 and duckdb, whose database is a file.

const VALUED = /^--?(?:cmd|init|separator|nullvalue|newline|vfs|maxsize|mmap|escape|nonce|c|s|f)$/;
const GIVES_SQL = /^--?[cs]$/;
const CHANGES =
  /^(?:alter|analyze|create(?! temp)|delete|drop|insert|reindex|replace|truncate|update|vacuum(?!.{0,80} into))(?: |$)/;
const CHANGES_AFTER_WITH = /\) ?(?:insert|replace|update) /;
/** The other pragmas last only for one connection. */
const STORED_PRAGMA =
  /^pragma (?:\w{1,64}\.)?(?:(?:application_id|auto_vacuum|journal_mode|schema_version|user_version) ?[=(]|incremental_vacuum|optimize)/;
const LOADS = /^[ \t]{0,40}\.(?:import|restore) /m;
const SAVES_TO = /^[ \t]{0,40}\.(?:backup|clone|once|output|save) (?:main )?["']?([^\s"'|-][^\n"']{0,4096})/gm;
const OPENS = /(?:^[ \t]{0,40}\.open |\battach (?:database )?(?=['"]))["']?([^\s"';-][^\n"';]{0,4096})/gim;

/** sqlite3's operands: the database, and then any SQL. Its options have one dash, however long they are. */
export function sqliteOperands(args: string[]): string[] {
  return args.filter((word, at) => !word.startsWith('-') && !VALUED.test(args[at - 1] ?? ''));
}

function mayChange(statement: string): boolean {
  if (statement.startsWith('with ')) return CHANGES_AFTER_WITH.test(statement);
  return statement.startsWith(UNKNOWN) || CHANGES.test(statement) || STORED_PRAGMA.test(statement);
}

/** `stdin` has all the SQL that it is given. SQL that is not known may change the database. */
export const sqlite: Program = {
  effects({ program, args, stdin = '' }) {
    const [database = '', ...given] = sqliteOperands(args);
    // With SQL among its arguments, it reads no input.
    const hasSql = given.length > 0 || args.some((word) => GIVES_SQL.test(word));
    const sql = hasSql && stdin.startsWith(UNKNOWN) ? `;${stdin.slice(1)}` : stdin;
    const named = (pattern: RegExp): string[] => [...sql.matchAll(pattern)].map(([, path = '']) => path.trim());
    const isReadOnly =
      args.some((word) => /^--?(readonly|version|help)$/.test(word)) || /[?&](mode=ro|immutable=1)/.test(database);
    // The reader lists the database's name among the statements too.
    const statements = splitStatements(sql.replace(`\n;\n${database}`, ''), program, () => ' x ');
    const changes = !isReadOnly && (sql.startsWith(UNKNOWN) || LOADS.test(sql) || statements.some(mayChange));
    const files = [
      database.startsWith('file:') ? (database.slice('file:'.length).split('?', 1)[0] ?? '') : database,
      ...named(OPENS),
    ];
    return [
      ...each('edit', changes ? files.filter((path) => path !== ':memory:') : []),
      ...each('write', named(SAVES_TO)),
    ];
  },
};
