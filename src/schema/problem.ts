import { plain, shortId } from './text.js';

export type RuleId =
  | 'format'
  | 'turn-order'
  | 'next'
  | 'unanswered'
  | 'unruled'
  | 'verdict'
  | 'turn-file'
  | 'trailers'
  | 'append-only'
  | 'paths'
  | 'backlog'
  | 'proof'
  | 'checks'
  | 'user-only'
  | 'rewrite'
  | 'push'
  | 'tamper'
  | 'require-done';

/** One broken rule: what, where, and how to go on. */
export interface Problem {
  rule: RuleId;
  message: string;
  file?: string;
  line?: number;
  commit?: string;
  fix?: string;
}

/** What a reader gives: the value, or all that is wrong with the file. */
export type Parsed<T> = { value: T; problems: [] } | { value?: undefined; problems: Problem[] };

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

export class Refusal extends Error {
  constructor(readonly problems: Problem[]) {
    super(formatProblems(problems));
  }
}

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);

function formatProblem({ rule, message, file, line, commit, fix }: Problem): string {
  const place = [file && `in ${file}${line ? `:${line}` : ''}`, commit && `at commit ${shortId(commit)}`];
  const detail = [place.filter(Boolean).join(' '), fix].filter(Boolean).join(', ');
  return `disput: refused [${rule}]: ${message.replaceAll('\n', ' ')}${detail && `\n${indent(detail)}`}`;
}

export const formatProblems = (problems: Problem[]): string => plain(problems.map(formatProblem).join('\n'));

export const formatFailure = ({ message, fix }: Failure): string =>
  plain(`disput: ${message}${fix ? `\n${indent(fix)}` : ''}`);
