import { z } from 'zod';

const success = z.looseObject({ ok: z.literal(true), status: z.string(), message: z.string() });

const failure = z.looseObject({
  ok: z.literal(false),
  error_type: z.enum([
    'bad_argument',
    'ledger_unreadable',
    'ledger_unwritable',
    'ledger_full',
    'shape_invalid',
    'not_found',
    'not_owner',
    'not_approved',
    'unattended',
    'internal',
  ]),
  error: z.string(),
  next_step: z.string(),
  field: z.string().optional(),
});

/** What every tool and command answers. Each adds keys of its own, listed in docs/reference/protocol.md. */
export const outcome = z.discriminatedUnion('ok', [success, failure]);

export type Success = z.infer<typeof success>;
export type Failure = z.infer<typeof failure>;
export type Outcome = Success | Failure;

/** A request that is turned down for a reason the asker can act on. */
export class Refusal extends Error {
  readonly outcome: Failure;

  constructor(type: Failure['error_type'], error: string, nextStep: string, details: object = {}) {
    super(error);
    this.outcome = { ok: false, error_type: type, error, next_step: nextStep, ...details };
  }
}

export function done(status: string, message: string, details: object = {}): Success {
  return { ok: true, status, message, ...details };
}

export function inWords(result: Outcome): string {
  return result.ok
    ? result.message
    : `${result.error}${result.next_step.startsWith('\n') ? '' : ' '}${result.next_step}`;
}
