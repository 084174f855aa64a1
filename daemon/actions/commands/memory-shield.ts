import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import type { Level } from '../../../proto/settings.js';
import { preview } from '../../common/redact.js';
import { count, firstWord, oneLine } from '../../common/text.js';
import { inZone, toMinute } from '../../common/time.js';
import type { MemoryTarget } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { effectsAt } from '../../guards/memory/policy.js';
import type { AuditRow } from '../../state/memory/audit.js';
import { EXCERPT, LABELS } from '../../state/memory/entries.js';
import { noticeMemoryChanges } from '../memory-records.js';
import { requireOwner, type Services } from '../services.js';
import { diff, forgetEntry, restore } from './memory-edits.js';

const USAGE = 'Use: /memory-shield status | log [n] | snapshots | diff <n> | restore <n> | forget <text> | whoami';

export async function memoryShieldCommand(services: Services, caller: Caller, text: string): Promise<Outcome> {
  const [word, rest] = firstWord(text);
  const [argument] = firstWord(rest);
  // Positions must not shift between a listing and the restore that follows it.
  if (word !== 'restore' && word !== 'diff') noticeMemoryChanges(services, caller);
  if (['', 'status', 'policy'].includes(word)) return status(services, caller);
  if (word === 'snapshots') return snapshots(services);
  if (word === 'whoami') return whoami(caller);
  if (word === 'help') return done('help', USAGE);
  if (word !== 'log' && !(rest && ['diff', 'restore', 'forget'].includes(word))) {
    throw new Refusal('bad_argument', 'memory-shield: that is not a whole subcommand.', USAGE);
  }
  requireOwner(caller, `scar memory ${word}`, 'memory-shield: ');
  if (word === 'log')
    return log(services, caller, /^\d+$/.test(argument) ? Math.min(50, Math.max(1, Number(argument))) : 10);
  if (word === 'diff') return diff(services, argument);
  return word === 'restore' ? restore(services, caller, argument) : forgetEntry(services, caller, rest);
}

function when({ utcOffset }: Caller, { ts }: AuditRow): string {
  return toMinute(inZone(utcOffset, ts * 1000));
}

function status(services: Services, caller: Caller): Outcome {
  const { memory_shield: shield, trusted_users, trusted_chats } = services.settings;
  const level = (name: Level, direct: boolean): string =>
    `${name} (allowed: ${effectsAt(name, direct).join(', ') || 'nothing'})`;
  const events = services.home.memory.audit.rows();
  const kept = services.home.memory.snapshots.list();
  const latest = events.at(-1);
  const { problem } = services.sidecar.settingsFile;
  const lines = [
    ...(problem ? [`the last good settings are in force, because of ${problem}`] : []),
    ...(shield.enabled ? [] : ['the shield is off: `scar set memory_shield.enabled true` turns it on']),
    `owner profile: ${level(shield.user_profile, true)}`,
    `agent notes: ${level(shield.agent_notes, true)}`,
    `shared chats: ${level(shield.group_chats, false)}`,
    `scheduled jobs: ${level(shield.scheduled_jobs, false)}`,
    `trusted people: ${trusted_users.length}`,
    `trusted chats: ${trusted_chats.length}`,
    'changing the files by any other tool counts as add, replace and remove at once',
    `mode: ${shield.mode}`,
    shield.audit_log
      ? `log: ${events.length} event(s)${latest ? `, latest ${when(caller, latest)} ${oneLine(latest.outcome)}` : ''}`
      : 'log: off',
    shield.snapshots
      ? `snapshots: ${kept.length} kept${kept[0] ? `, latest ${toMinute(kept[0].time)}` : ''}, up to ${shield.snapshots} a file and one a day`
      : 'snapshots: off',
  ];
  return done('read', ['memory-shield policy:', ...lines.map((line) => `• ${line}`), USAGE].join('\n'), {
    settings: shield,
  });
}

function log(services: Services, caller: Caller, limit: number): Outcome {
  const rows = services.home.memory.audit.rows().slice(-limit).reverse();
  const events = rows.map((row) => ({ ...row, excerpt: preview(row.excerpt, EXCERPT) }));
  if (!events.length) {
    return done(
      'read',
      `memory-shield: ${services.settings.memory_shield.audit_log ? 'nothing is logged yet' : 'logging is off'}.`,
      { events },
    );
  }
  const lines = events.map((row) => {
    const { outcome, denied, target, chat_type, chat, user, user_id, excerpt } = row;
    const who = (user || user_id || 'unknown') + (user && user_id && user !== user_id ? ` (${user_id})` : '');
    const what = `${denied.join('/') || 'a change'} in ${LABELS[target as MemoryTarget] ?? target}`;
    return oneLine(
      `• ${when(caller, row)} ${outcome}: ${what}, ${chat_type}${chat ? ` '${chat}'` : ''} chat, asked by ${who}. ${excerpt}`,
    );
  });
  return done('read', [`memory-shield log, the last ${count(events.length, 'event')}:`, ...lines].join('\n'), {
    events,
  });
}

function snapshots({ home, settings }: Services): Outcome {
  const kept = home.memory.snapshots
    .list()
    .map(({ id, target, time, bytes }, index) => ({ position: index + 1, id, target, time: toMinute(time), bytes }));
  const lines = kept.map(
    ({ position, id, target, time, bytes }) => `#${position} ${time} ${LABELS[target]}, ${bytes} bytes, id ${id}`,
  );
  const none = `memory-shield: ${settings.memory_shield.snapshots ? 'no snapshots yet' : 'snapshots are off'}.`;
  const footer = 'See one with /memory-shield diff <n or id>, and bring it back with /memory-shield restore <n or id>.';
  return done('read', kept.length ? ['memory-shield snapshots, newest first:', ...lines, footer].join('\n') : none, {
    snapshots: kept,
  });
}

function whoami(caller: Caller): Outcome {
  const { platform, chatType, chatId, userId, userName, trustedChat } = caller.messaging;
  const isIn = (listed: boolean, setting: string): string =>
    listed ? `listed in ${setting}` : `not listed in ${setting}`;
  const lines = [
    userId
      ? `You are ${platform}:${userId}${userName ? ` (${userName})` : ''}, in a ${chatType || 'unknown'} chat, and are ${isIn(caller.listed, 'trusted_users')}.`
      : `This session has no user id, so trusted_users cannot match here.`,
  ];
  if (chatId && (caller.audience === 'shared' || trustedChat)) {
    lines.push(
      `This chat is ${platform}:${chatId}, ${isIn(trustedChat, 'trusted_chats')}. List only chats where nobody but the owner writes.`,
    );
  }
  lines.push(caller.owner ? 'You count as the owner here.' : 'You do not count as the owner here.');
  return done('read', `memory-shield: ${lines.map(oneLine).join('\n')}`, { owner: caller.owner });
}
