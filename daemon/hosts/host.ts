import type { Result } from '../../proto/methods.js';
import type { HookRequest, Reply } from '../actions/flow/events.js';
import { handle } from '../actions/flow/flow.js';
import type { Services } from '../actions/services.js';
import type { HostRules } from '../guards/input.js';
import type { Check, Diagnosis } from './checks.js';
import type { SetupStep } from './steps.js';

/** One agent program. `Message` is an event as the host sends it, and `Response` is what it takes back. */
export interface Host<Message = never, Response extends object = object> {
  /** The host's command, and its name in `--host`. */
  id: string;
  name: string;
  /** Whether the host lets scar raise a card. */
  asks: boolean;
  decode(message: Message, services: Services): HookRequest;
  encode(reply: Reply, exchange: Exchange<Message>): Response;
  /** What the guards must know of it. A call in one host can reach another's files, so they apply to every call. */
  rules: HostRules;
  installer: Installer;
}

export interface Exchange<Message> {
  message: Message;
  request: HookRequest;
  services: Services;
}

export async function respondAs<Message, Response extends object>(
  host: Host<Message, Response>,
  message: Message,
  services: Services,
): Promise<Response> {
  const request = host.decode(message, services);
  return host.encode(await handle(services, request), { message, request, services });
}

/** What `setup`, `uninstall` or `doctor` is about. */
export interface SetupScope {
  /** The Hermes home. */
  home: string;
  /** The person named it with `--home`. */
  isHomeNamed: boolean;
  /** Every Hermes profile is meant. */
  everywhere: boolean;
  /** The home whose scars the hosts without one of their own use. */
  sharedHome: string;
}

/** Undefined while the daemon is down. */
export type StatusOf = (home: string) => Promise<Result<'status'> | undefined>;

export interface Installer {
  /** Whether this computer has the host, with all that setup needs of it. */
  isFound(): boolean;
  /** The homes whose scars it is set up to use. */
  homes(target: SetupScope): string[];
  /** What must be in place before any host is installed or upgraded, since that replaces the scripts that they share. */
  prepare?(): SetupStep[];
  install(target: SetupScope): SetupStep[];
  /** For a host that is set up, and was not chosen. */
  upgrade(target: SetupScope): SetupStep[];
  /** The steps, and the homes that it then no longer uses. */
  remove(target: SetupScope): { steps: SetupStep[]; homes: string[] };
  /** Checks whether scar guards the host. */
  diagnose(target: SetupScope, statusOf: StatusOf): Promise<Check[]>;
  /** What keeps a host that is set up from running scar's hook, as its settings show. */
  obstacle?(): Diagnosis;
  /** How the person makes it load or drop scar. */
  restart: string;
  notesAfterRemoval?(target: SetupScope): string[];
}
