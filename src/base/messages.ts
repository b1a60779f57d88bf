// What disput reads and says: text that is safe to show, the problems of a file or a turn, and failures.

import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';

// The secrets that this process knows. `fence/secrets.ts` finds them.

interface Secret {
  name: string;
  /** Whether the project has published the value. It is asked only if some text holds the value. */
  isPublic?(): boolean;
}

/** By value, the longest first, since one may hold another. */
let secrets = new Map<string, Secret>();

export function addSecret(value: string, secret: Secret): void {
  if (secrets.has(value)) return;
  secrets = new Map([...secrets, [value, secret] as const].sort(([one], [other]) => other.length - one.length));
}

function* listHeld(text: string): Iterable<[value: string, name: string]> {
  for (const [value, secret] of secrets) {
    if (text.includes(value) && !secret.isPublic?.()) yield [value, secret.name];
  }
}

/** The name of a secret that the text holds. */
export const findSecret = (text: string): string | undefined => [...listHeld(text)][0]?.[1];

export const mask = (text: string): string =>
  [...listHeld(text)].reduce((masked, [value, name]) => masked.replaceAll(value, () => `[masked ${name}]`), text);

/** Masks a text that comes in chunks. It holds back the end, where a secret may have begun, until `end` is called. */
export function maskChunks(write: (text: string) => void): { add(chunk: string): void; end(): void } {
  let held = '';
  return {
    add(chunk) {
      const [longest = ''] = secrets.keys();
      const text = mask(held + chunk);
      const cut = Math.max(0, text.length - longest.length);
      // A cut between the halves of one character would spoil it in a file.
      const ready = text.slice(0, cut).replace(/[\ud800-\udbff]$/, '');
      held = text.slice(ready.length);
      write(ready);
    },
    end: () => write(held),
  };
}

/** The largest turn, config or backlog. */
export const MAX_BYTES = 1024 * 1024;

/** One file's faults of a kind that are worth listing. */
export const MOST_PROBLEMS = 20;

/** A file as read. Whoever reads it may leave out the bytes of one over MAX_BYTES. */
export interface Source {
  file: string;
  size: number;
  bytes: Uint8Array;
}

export function sourceOf(file: string, content: string | Uint8Array): Source {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { file, size: bytes.length, bytes };
}

export const invalid = (file: string, line: number | undefined, message: string, fix?: string): Problem => ({
  rule: 'format',
  message,
  file,
  line,
  fix,
});

/** The file's text, with no BOM and with LF line ends. */
export function textOf({ file, size, bytes }: Source): Parsed<string> {
  if (size > MAX_BYTES) {
    const fix = 'shorten it: quote only the lines of a log that matter';
    return { problems: [invalid(file, undefined, `the file has ${size} bytes, over the limit of 1 MB`, fix)] };
  }
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  if (isUtf8(bytes)) return { value: text, problems: [] };
  const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
  return { problems: [invalid(file, line, 'the file is not UTF-8 text', 'save it as UTF-8')] };
}

/** Text that is safe on a terminal: no secret, escape sequence, control character or direction override. Lines and tabs stay. */
export const plain = (text: string): string =>
  mask(stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, ''));

export const oneLine = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** One word for a POSIX shell. */
export const shellQuote = (word: string): string =>
  /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

/** A few paths by name, and the rest by number. */
export const listOf = (paths: string[]): string =>
  paths.slice(0, 5).join(', ') + (paths.length > 5 ? ` and ${paths.length - 5} more` : '');

/** An object's id, long enough to paste into a command. */
export const shortId = (id: string): string => id.slice(0, 12);

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

export const numbered = (name: string, number: number): string => (number > 1 ? `${name}-${number}` : name);

/** The first of `name`, `name-2`, `name-3`... that is free. */
export function freeName(name: string, isFree: (name: string) => boolean): string {
  for (let number = 1; ; number++) if (isFree(numbered(name, number))) return numbered(name, number);
}

/** The end of a program's output, which is where it says what failed. */
export const lastLines = (output = '', lines = 20, characters = 2000): string =>
  output.trimEnd().slice(-characters).split('\n').slice(-lines).join('\n');

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

/** A piece of text that is false or empty is left out. */
export type Piece = string | false | null | undefined;

export const joinPieces = (pieces: Piece[], by = '\n\n'): string => pieces.filter(Boolean).join(by);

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
  | 'signature'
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

export class Refusal extends Error {
  constructor(readonly problems: Problem[]) {
    super(formatProblems(problems));
  }
}

function formatProblem({ rule, message, file, line, commit, fix }: Problem): string {
  const place = [file && `in ${file}${line ? `:${line}` : ''}`, commit && `at commit ${shortId(commit)}`];
  const detail = [place.filter(Boolean).join(' '), fix].filter(Boolean).join(', ');
  return `disput: refused [${rule}]: ${message.replaceAll('\n', ' ')}${detail && `\n${indent(detail)}`}`;
}

export const formatProblems = (problems: Problem[]): string => plain(problems.map(formatProblem).join('\n'));

/** The first lines of the refusals in a program's output. */
export const findRefusals = (output: string): { text: string; rule?: string }[] =>
  output.includes('disput: refused')
    ? [...output.matchAll(/disput: refused(?: \[([a-z-]+)\]|[ :]).{0,300}/g)].map(([text, rule]) => ({ text, rule }))
    : [];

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
