import { EXIT, explainError, Failure } from '../base/errors.js';
import { Refusal } from '../base/problem.js';
import { wasInterrupted } from '../base/signals.js';

/** Why a dispute stops under the runner, with the exit code. */
const REASONS = {
  done: EXIT.ok,
  claimed: EXIT.ok,
  broken: EXIT.broken,
  error: EXIT.usage,
  user: EXIT.waiting,
  'by-hand': EXIT.waiting,
  elsewhere: EXIT.waiting,
  'in-the-way': EXIT.waiting,
  attempts: EXIT.agent,
  'time-out': EXIT.agent,
  login: EXIT.agent,
  quota: EXIT.agent,
  outage: EXIT.agent,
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

/** An error whose cause lies in one branch, so that the others can still be played. */
export class BranchStop extends Stop {
  constructor(message: string, fix: string, exitCode?: number) {
    super('error', message, fix, exitCode);
  }
}

export const interruption = (): Stop => new Stop('interrupted', 'interrupted');

/** Whether an error is the rules', the checks' or a hook's word against a draft, which its author can mend. */
export const isRefusal = (error: unknown): boolean =>
  error instanceof Refusal || (error instanceof Failure && error.exitCode === EXIT.broken);

/** `again` is the command that takes up the work. */
export async function asStop(
  { signal, again }: { signal: AbortSignal; again?: string },
  error: unknown,
): Promise<Stop> {
  if (error instanceof Stop && error.reason !== 'interrupted') return error;
  if (error instanceof Stop || (await wasInterrupted(signal)))
    return new Stop(
      'interrupted',
      'interrupted',
      again ? `the work so far is kept; to go on: ${again}` : (error as Stop).fix,
    );
  const { text, exitCode } = explainError(error);
  const [message = '', ...rest] = text.replace(/^disput: /, '').split(/\n(?: {2})?/);
  const reason = error instanceof Refusal ? 'broken' : exitCode === EXIT.agent ? 'time-out' : 'error';
  return new Stop(reason, message, rest.join('\n'), exitCode);
}
