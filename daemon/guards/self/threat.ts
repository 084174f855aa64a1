/** Files of scar's that an agent may not change. */
export type OwnFiles = 'ledger' | 'records' | 'shield' | 'settings' | 'service' | 'plugin';

/** How a call would weaken scar. */
export type Threat =
  | { does: 'change-files'; files: OwnFiles }
  | {
      does: 'remove-from-host' | 'start-host-without' | 'change-hook' | 'change-settings' | 'write-transcript';
      host: string;
    }
  | {
      does:
        | 'give-orders'
        | 'use-socket'
        | 'run-hook'
        | 'reach-copies'
        | 'name-scar-unread'
        | 'stop-daemon'
        | 'run-weakening-command'
        | 'speak-for-person'
        | 'make-rule-as-guest'
        | 'disable-in-config'
        | 'disable-plugin'
        | 'start-without-plugins'
        | 'type-as-owner';
    };
