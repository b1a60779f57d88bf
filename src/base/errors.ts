import { Refusal } from './problem.js';
import { indent, plain } from './text.js';

export const EXIT = { ok: 0, broken: 1, usage: 2, waiting: 3, agent: 4, interrupted: 130 } as const;

/** An expected failure, printed without a stack trace. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly fix?: string,
    readonly exitCode: number = EXIT.usage,
  ) {
    super(message);
  }
}

export const formatFailure = ({ message, fix }: Failure): string =>
  plain(`disput: ${message}${fix ? `\n${indent(fix)}` : ''}`);

/** Inside Codex's sandbox, starting a program gives EPERM, and writing in `.git` EROFS. */
export const LEAVE_SANDBOX = "if a sandbox forbids this, as Codex's does, have the command allowed to run outside it";

const SYSTEM_FIXES: Record<string, string> = {
  ENOSPC: 'free some disk space, then try again',
  EPERM: LEAVE_SANDBOX,
  EROFS: LEAVE_SANDBOX,
};

const isSystemError = (error: unknown): error is NodeJS.ErrnoException => error instanceof Error && 'syscall' in error;

/** What to print for an error that reached the top, and the exit code. Only a bug shows its stack. */
export function explainError(error: unknown): { text: string; exitCode: number } {
  if (error instanceof Refusal) return { text: error.message, exitCode: EXIT.broken };
  if (error instanceof Failure) return { text: formatFailure(error), exitCode: error.exitCode };
  if (isSystemError(error)) {
    const fix = SYSTEM_FIXES[error.code ?? ''] ?? 'mend that, then try again';
    return explainError(new Failure(error.message, fix));
  }
  return { text: plain(`disput: this is a bug in disput\n${(error as Error)?.stack ?? error}`), exitCode: EXIT.usage };
}

/** What `read` gives, or undefined if it throws. */
export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
