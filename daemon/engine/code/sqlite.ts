// Statements that code gives to a SQLite file, each said as the sqlite3 command that does the same.
import type { Behaviour } from './function-call.js';
import { is } from './value.js';

/** A database in memory, or one that is opened only to read, has nothing to lose. */
export const connect: Behaviour = (call) => {
  const file = call.charged(call.option('database') ?? call.at(0));
  const isSafe = file === '' || file.includes(':memory:') || call.option('readonly', 'readOnly') === true;
  return isSafe ? undefined : { kind: 'database', file };
};

/** It gives the database back, which stands for its cursors too. */
export const execute: Behaviour = (call) => {
  const [database] = call.args;
  if (is(database, 'database')) call.emit({ words: ['sqlite3', database.file], stdin: call.text(1) });
  return database;
};
