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

const isSystemError = (error: unknown): error is NodeJS.ErrnoException => error instanceof Error && 'syscall' in error;

/** What to print for an error that reached the top, and the exit code. Only a bug shows its stack. */
export function explainError(error: unknown): { text: string; exitCode: number } {
  if (error instanceof Refusal) return { text: error.message, exitCode: EXIT.broken };
  if (error instanceof Failure) return { text: formatFailure(error), exitCode: error.exitCode };
  if (isSystemError(error)) {
    const fix = error.code === 'ENOSPC' ? 'free some disk space, then try again' : 'mend that, then try again';
    return explainError(new Failure(error.message, fix));
  }
  return { text: plain(`disput: this is a bug in disput\n${(error as Error)?.stack ?? error}`), exitCode: EXIT.usage };
}
