import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAM = join(ROOT, 'dist/daemon/cli/main.js');

/** For `env`. tap puts its loader into every child, which would then not be the product as people run it. */
export const WITHOUT_TAP = ['-u', 'NODE_OPTIONS'];

/** File times are coarser than the clock. */
export const FILE_TIME_TICK = 12;

export const GROUP = {
  HERMES_SESSION_PLATFORM: 'telegram',
  HERMES_SESSION_CHAT_TYPE: 'group',
  HERMES_SESSION_CHAT_ID: '-100',
  HERMES_SESSION_USER_ID: '77',
};
export const DIRECT = { ...GROUP, HERMES_SESSION_CHAT_TYPE: 'dm', HERMES_SESSION_CHAT_ID: '77' };
export const CRON = { HERMES_CRON_SESSION: '1' };
export const NO_CONTEXT = { HERMES_INTERACTIVE: '' };

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
}

export const readText = (path) => readFileSync(path, 'utf8');
export const readJson = (path) => JSON.parse(readText(path));
export const readLines = (path) => (existsSync(path) ? readText(path).split('\n').filter(Boolean).map(JSON.parse) : []);

export async function until(check) {
  for (let tries = 0; tries < 3000; tries++) {
    if (await check()) return;
    await sleep(10);
  }
  throw new Error(`never true: ${check}`);
}

export function verdictOf(directive) {
  if (!directive) return 'allow';
  return directive.action === 'approve' ? 'ask' : directive.action;
}

/** `stop` is met by a block or a card. */
export const meets = (verdict, expected) => (expected === 'stop' ? ['block', 'ask'] : [expected]).includes(verdict);

/** The files of one kind in a folder of test/. */
export function filesIn(folder, ending) {
  const names = readdirSync(join(ROOT, 'test', folder)).filter((name) => name.endsWith(ending));
  return names.map((name) => join(ROOT, 'test', folder, name));
}
