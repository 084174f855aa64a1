import { DateTime, FixedOffsetZone } from 'luxon';

/** The daemon's clock in the person's zone, which is given in minutes east of UTC. */
export function inZone(offset: number | undefined, millis = Date.now()): DateTime {
  const zone = offset === undefined ? 'system' : FixedOffsetZone.instance(Math.round(offset));
  return DateTime.fromMillis(millis, { zone, locale: 'en-US' });
}

/** Whole seconds and a numeric offset, as the ledger stores time. */
export function stamp(time: DateTime): string {
  return time.toFormat("yyyy-MM-dd'T'HH:mm:ssZZ");
}

export function toMinute(time: DateTime): string {
  return time.toFormat('yyyy-MM-dd HH:mm');
}

/** `3 minutes ago`, for a Unix time in seconds. */
export function ago(seconds: number): string {
  const isNow = Date.now() / 1000 - seconds < 60;
  return isNow ? 'just now' : (DateTime.fromSeconds(seconds, { locale: 'en-US' }).toRelative() ?? '');
}

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** The length of a duration such as `30m` or `7d`. */
export function secondsIn(duration: string): number {
  return parseInt(duration, 10) * (SECONDS[duration.slice(-1)] ?? NaN);
}

/** The work's result, or undefined if it takes longer than `ms`. The work is not cancelled. */
export async function withinTime<T>(work: Promise<T>, ms: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    if (ms < Infinity) timer = setTimeout(resolve, Math.max(0, ms), undefined);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
