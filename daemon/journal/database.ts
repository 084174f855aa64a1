// A SQLite database is its main file and up to three others, which make sense only together.

export const DATABASE_HEADER = Buffer.from('SQLite format 3\0');
export const SMALLEST_PAGE = 512;

const SHARED_MEMORY = '-shm';
const ENDINGS = ['-wal', SHARED_MEMORY, '-journal'];

/** The main file of the database that a path would belong to. */
export function mainFileOf(path: string): string {
  const ending = ENDINGS.find((each) => path.endsWith(each));
  return ending ? path.slice(0, -ending.length) : path;
}

export function filesOfDatabase(main: string): string[] {
  return [main, ...ENDINGS.map((ending) => main + ending)];
}

/** Whether a path is a database's `-shm` file. Readers write to that too, and SQLite rebuilds it from the log. */
export function isSharedMemory(path: string, main: string): boolean {
  return path === main + SHARED_MEMORY;
}
