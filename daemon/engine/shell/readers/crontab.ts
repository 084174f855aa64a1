import { Options } from '../../../programs/options.js';
import { textOf } from '../files.js';
import { UNKNOWN_INPUT, type Handler } from '../frame.js';
import { runInShell } from '../script.js';
import { enterFolder } from '../working-folder.js';

const SCHEDULE = /^[ \t]*(?:@\w+|[\d*][^ \t]*(?:[ \t]+[^ \t]+){4})[ \t]+/;

/** The commands of a new table, which cron runs from the home folder. */
export const runCrontab: Handler = (args, frame) => {
  const options = new Options(args, { valued: '-u' });
  if (options.has('-l -r -e -n -T -V')) return undefined;
  const lines = textOf(options.operands[0] ?? '-', frame).split('\n');
  const cron = frame.settled().later().child('process').with({ input: UNKNOWN_INPUT });
  enterFolder(cron.variable('HOME'), cron);
  for (const line of lines) {
    const schedule = SCHEDULE.exec(line)?.[0];
    if (schedule) cron.follow('cron', 'carrier', (inner) => runInShell(line.slice(schedule.length), inner));
  }
  return '';
};
