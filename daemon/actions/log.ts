import { basename } from 'node:path';
import type { Log } from '../state/sidecar.js';
import type { Services } from './services.js';

/** The homes that scar and Hermes use when no profile is chosen. */
const DEFAULT_HOME = /\/(\.hermes|scar\/home)$/;

/** The log for what happens in one home. One daemon serves every profile, so each line names its own. */
export function logOf({ sidecar, home }: Services): Log {
  const profile = DEFAULT_HOME.test(home.path) ? 'default' : basename(home.path);
  return {
    info: (fields, message) => sidecar.log.info({ profile, ...fields }, message),
    warn: (fields, message) => sidecar.log.warn({ profile, ...fields }, message),
  };
}
