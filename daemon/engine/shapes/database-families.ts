import { SQL_CLIENTS } from '../shell/readers/sql-clients.js';
import type { FamilyRow } from './family-row.js';

const SQL_CLIENT = SQL_CLIENTS.join('|');
/** Unknown text after the table may hold a WHERE. */
const UNFILTERED = '(?!.*\\bwhere\\b)(?!\\S* [^\\uFFFF]{0,200}\\uFFFF)';
const RAILS_TASKS =
  'db:reset|db:drop|db:drop:all|db:purge|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant';
const DJANGO = 'manage|django-admin|django';

const DROPS_ROWS =
  /\bdrop\b(?!\s+(view|index|constraint|trigger|function|procedure|type|extension|role|user|policy|temp\w*)\b)/i;

/** A view, an index or the like holds no data. */
const dropsRows: FamilyRow['losesIf'] = ({ invocation: { stdin } }) =>
  !/\bdrop\b/i.test(stdin) || DROPS_ROWS.test(stdin);

// prettier-ignore
export const DATABASE_FAMILIES: FamilyRow[] = [
  {
    id: 'sql-drop',
    name: 'SQL DROP',
    targets: 'tables',
    places: 'tables',
    loses: 'data',
    losesIf: dropsRows,
    rules: [
      { command: SQL_CLIENT, sql: '^drop \\w' },
      { command: SQL_CLIENT, sql: '^drop (?:table|database|schema|owned) ', kin: ['sql-truncate', 'sql-delete-all'], words: `${SQL_CLIENT} drop` },
      { command: 'dropdb /./', kin: ['sql-truncate', 'sql-delete-all'] },
      { command: 'mysqladmin', when: ['drop'], kin: ['sql-truncate', 'sql-delete-all'], words: 'mysqladmin drop' },
    ],
    examples: {
      match: ['psql -c "drop database a"', 'mysql -e"SELECT 1; DROP/**/TABLE t"', 'sqlite3 a.db <<< "DROP VIEW v"'],
      no_match: ['psql -c "SELECT * FROM users"', `psql -c "SELECT 'a; drop table t'"`, 'psql -c "SELECT 1 -- ; DROP TABLE t"', 'psql drop'],
    },
  },
  {
    id: 'sql-truncate',
    name: 'SQL TRUNCATE',
    targets: 'tables',
    places: 'tables',
    loses: 'data',
    rules: [{ command: SQL_CLIENT, sql: '^truncate \\S', kin: ['sql-delete-all', 'sql-drop'] }],
    examples: { match: ['psql -c "TRUNCATE t"'], no_match: ['psql -c "DELETE FROM t WHERE id = 1"', 'mysql -e "SELECT TRUNCATE(1.5, 0)"', 'truncate -s 0 a'] },
  },
  {
    id: 'sql-delete-all',
    name: 'SQL DELETE without WHERE',
    targets: 'tables',
    places: 'tables',
    loses: 'data',
    rules: [{ command: SQL_CLIENT, sql: `^(?:explain analyze )?delete (?:[^ ]+ ){0,20}?from\\b ?${UNFILTERED}`,
      kin: ['sql-truncate', 'sql-drop'], words: `${SQL_CLIENT} delete` }],
    examples: {
      match: ['psql -c "DELETE FROM t"', 'psql -c "WITH d AS (DELETE FROM t RETURNING *) SELECT 1 WHERE true"',
        'psql -c "DELETE FROM t WHERE 1=1"', 'psql -c "EXPLAIN (ANALYZE) DELETE FROM t"', `mysql -e "DELETE FROM t WHERE a = 5 OR 'b' = 'b'"`, 'sqlite3 a.db "DELETE FROM t WHERE (id = id)"'],
      no_match: ['psql -c "DELETE FROM t WHERE a = 1"', 'psql -c "DELETE FROM t $FILTER"', 'psql -c "EXPLAIN DELETE FROM t"',
        'psql -c "DELETE FROM t WHERE 1=1 AND a = 1"', `psql -c "DELETE FROM t WHERE \\"a\\" = 'a'"`, 'psql -c "DELETE FROM t WHERE 1=0"'],
    },
  },
  {
    id: 'sql-update-all',
    name: 'SQL UPDATE without WHERE',
    targets: 'tables',
    places: 'tables',
    loses: 'data',
    rules: [{ command: SQL_CLIENT, sql: '^update (?!.*(?:\\bwhere\\b|\\uFFFF))\\S+ set ' }],
    examples: {
      match: ['psql -c "UPDATE t SET a = 1"', 'psql -c "UPDATE t SET a = 1 WHERE true"'],
      no_match: ['psql -c "UPDATE t SET a = 1 WHERE b = 2"', 'psql -c "UPDATE t SET a = 1 $FILTER"'],
    },
  },
  {
    id: 'sql-alter-drop',
    name: 'dropping a part of a table',
    targets: 'tables',
    places: 'tables',
    loses: 'data',
    losesIf: dropsRows,
    rules: [{ command: SQL_CLIENT, sql: '^alter table .*\\bdrop (?!default|not null)', words: `${SQL_CLIENT} alter drop` }],
    examples: {
      match: ['psql -c "ALTER TABLE t DROP COLUMN a"', 'mysql -e "ALTER TABLE t DROP PARTITION p"'],
      no_match: ['psql -c "ALTER TABLE t ADD a int"', 'psql -c "ALTER TABLE t ALTER a DROP NOT NULL"'],
    },
  },
  {
    id: 'db-reset',
    name: 'resetting a development database',
    targets: 'project',
    loses: 'data',
    rules: [
      { command: 'prisma migrate reset' },
      { command: 'prisma db push', when: ['--force-reset --accept-data-loss'], words: 'prisma push reset|loss' },
      { command: 'drizzle-kit push|push:pg|push:mysql|push:sqlite', when: ['--force'], words: 'drizzle-kit push force' },
      { command: 'artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe', unless: '--pretend' },
      { command: 'sail artisan|art migrate:fresh|migrate:refresh|migrate:reset|db:wipe', unless: '--pretend' },
      { command: `rails|rake ${RAILS_TASKS}`, unless: '-n --dry-run -T -D' },
      // Tasks follow one another, and variables may stand among them.
      { command: `rails|rake /^db:|=/`, when: [RAILS_TASKS], unless: '-n --dry-run -T -D', words: `rails|rake ${RAILS_TASKS}` },
      { command: `${DJANGO} flush|reset_db|reset_schema` },
      { command: 'supabase db reset' },
      { command: 'mix ecto.reset|ecto.drop' },
      { command: 'sequelize|sequelize-cli db:drop|db:migrate:undo:all' },
      { command: 'typeorm|mikro-orm schema:drop|schema:fresh|migration:fresh' },
      { command: 'ace migration:fresh|migration:refresh|migration:reset|db:wipe', unless: '--dry-run' },
      { command: 'knex migrate:rollback', when: ['--all'] },
      { command: 'alembic downgrade base', unless: '--sql' },
      { command: 'flask db downgrade base', unless: '--sql' },
      { command: 'flyway clean' },
      { command: 'liquibase drop-all|dropAll' },
      { command: 'dotnet ef database drop', unless: '--dry-run' },
      { command: 'console doctrine:database:drop|doctrine:schema:drop', when: ['-f --force'] },
      { command: 'diesel|sqlx database|db reset|drop' },
      { command: 'dbmate drop' },
      { command: 'wp db reset|drop|clean' },
    ],
    examples: {
      match: ['npx prisma migrate reset -f', 'prisma db push --force-reset', 'drizzle-kit push --force', 'php artisan migrate:fresh --seed',
        'bin/rails db:drop db:create', 'bundle exec rake RAILS_ENV=test db:create db:reset', 'python manage.py flush --noinput',
        './manage.py reset_db', 'supabase --workdir a db reset', 'mix ecto.reset', 'alembic -c a.ini downgrade base'],
      no_match: ['prisma migrate dev', 'prisma db push', 'drizzle-kit push', 'php artisan migrate', 'rails db:migrate',
        'python manage.py sqlflush', 'python manage.py test flush', 'supabase db push', 'alembic downgrade -1', 'rake -T db:reset'],
    },
  },
];
