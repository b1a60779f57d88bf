// All that the runner tells. `run --json` prints these as they are, so a released field never changes: see docs/events.md.

import type { Usage } from '../agents/adapter.js';
import { EXIT, explainError, Failure, type Problem, Refusal } from '../base/messages.js';
import { wasInterrupted } from '../base/process.js';
import type { TurnFields } from '../schema/types.js';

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

/** Something that takes time. A terminal shows a live line for each one that is going on. */
export type Activity =
  | { doing: 'attempt'; turn: number; participant: string; role: string; attempt: number; attempts: number }
  | { doing: 'commit'; participant: string }
  | { doing: 'wait'; participant: string; cause: 'quota' | 'outage'; seconds: number; detail: string }
  | { doing: 'setup'; command: string; participant?: string }
  | { doing: 'check'; command: string; participant?: string };

/** Any text may hold an agent's words. */
type Happening =
  | { type: 'run-started'; run: string; worktree: string; log: string }
  | { type: 'hooks-installed'; fault: string; notes: string[] }
  | { type: 'worktree-ready'; branch: string; worktree: string }
  | { type: 'item-started'; branch: string; task: string }
  | { type: 'item-stopped'; branch: string; message: string }
  | { type: 'dispute-opened'; dispute: string; task: string }
  | { type: 'resuming'; turn: number }
  | ({ type: 'activity-started' } & Activity)
  /** `tail` is the end of what its program printed. */
  | ({ type: 'activity-ended'; tail?: string } & Activity)
  | { type: 'action'; participant: string; text: string }
  | { type: 'output'; participant?: string; text: string }
  /** A refusal that the agent met, and may mend within its attempt. */
  | { type: 'refusal'; participant: string; rule?: string; text: string }
  | { type: 'push-refused'; participant: string; command: string }
  | { type: 'fallback'; participant: string; from: string; to: string; why: string }
  | { type: 'check-flaky'; command: string; failures: number }
  | { type: 'attempt-failed'; participant: string; feedback: string }
  /** An approver's draft is finished. Its turn number and the ids of its objections are not final. */
  | { type: 'draft-finished'; participant: string; part?: number; turn: TurnFields }
  | { type: 'turn-accepted'; turn: TurnFields; commit: string; seconds: number; usage: Usage }
  | { type: 'decision-played'; turn: number; text: string; commit: string }
  | { type: 'landed'; branch: string; commit: string; subject: string }
  | { type: 'pushed'; remote: string; commit: string }
  /** `rescue` keeps the turns of this clone that another machine's have overtaken. */
  | { type: 'followed'; remote: string; commit: string; rescue?: string }
  | { type: 'waiting-for-remote'; branch: string }
  | { type: 'set-aside'; participant: string; ref: string; restore: string }
  | { type: 'rule-broken'; participant: string; problems: Problem[] }
  | { type: 'warning'; message: string }
  | {
      type: 'dispute-stopped';
      branch: string;
      reason: Reason;
      message: string;
      fix?: string;
      exit_code: number;
      usage: Usage;
    };

/** `round` marks what belongs to one approver of a round. Others may play meanwhile, and a draft's turn number is not final. */
export type RunEvent = Happening & { round?: true };

export type Listener = (event: RunEvent) => void;

/** Tells when `body` starts and ends. */
export async function during<T>(emit: Listener, activity: Activity, body: () => Promise<T>): Promise<T> {
  let result: T | undefined;
  emit({ type: 'activity-started', ...activity });
  try {
    result = await body();
    return result;
  } finally {
    emit({ type: 'activity-ended', ...activity, tail: (result as { tail?: string } | undefined)?.tail });
  }
}
