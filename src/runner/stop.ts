import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT } from '../schema/problem.js';

/** Why a dispute stops under the runner, with the exit code. */
export const REASONS = {
  done: EXIT.ok,
  broken: EXIT.broken,
  error: EXIT.usage,
  user: EXIT.waiting,
  'by-hand': EXIT.waiting,
  attempts: EXIT.agent,
  'time-out': EXIT.agent,
  login: EXIT.agent,
  quota: EXIT.agent,
  budget: EXIT.agent,
  interrupted: EXIT.interrupted,
} as const;

export type Reason = keyof typeof REASONS;

/** Thrown to end the play. `message` says what happened, and `fix` what to type next. */
export class Stop extends Error {
  constructor(
    readonly reason: Reason,
    message: string,
    readonly fix?: string,
    readonly exitCode: number = REASONS[reason],
  ) {
    super(message);
  }
}

export const interruption = (): Stop =>
  new Stop('interrupted', 'interrupted', '`disput run` resumes the turn with its partial work');

/** Ctrl-C reaches git too, whose failure may come before the signal's handler has run. */
export const wasInterrupted = (signal: AbortSignal): Promise<boolean> => sleep(20).then(() => signal.aborted);
