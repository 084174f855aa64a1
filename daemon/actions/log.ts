import type { Log } from '../state/sidecar.js';
import type { Services } from './services.js';

/** The log for what happens in one home. One daemon serves every profile, so each line names its own. */
export function logOf({ sidecar, home }: Services): Log {
  const { profile } = home.layout;
  return {
    info: (fields, message) => sidecar.log.info({ profile, ...fields }, message),
    warn: (fields, message) => sidecar.log.warn({ profile, ...fields }, message),
  };
}
