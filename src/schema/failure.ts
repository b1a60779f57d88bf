import { EXIT, Failure, formatFailure, Refusal } from './problem.js';

const isSystemError = (error: unknown): error is NodeJS.ErrnoException => error instanceof Error && 'syscall' in error;

/** What to print for an error that reached the top, and the exit code. Only a bug shows its stack. */
export function explainError(error: unknown): { text: string; exitCode: number } {
  if (error instanceof Refusal) return { text: error.message, exitCode: EXIT.broken };
  if (error instanceof Failure) return { text: formatFailure(error), exitCode: error.exitCode };
  if (isSystemError(error)) {
    const fix = error.code === 'ENOSPC' ? 'free some disk space, then try again' : 'mend that, then try again';
    return explainError(new Failure(error.message, fix));
  }
  return { text: `disput: this is a bug in disput\n${(error as Error)?.stack ?? error}`, exitCode: EXIT.usage };
}
