import { stripVTControlCharacters } from 'node:util';
import { mask } from './mask.js';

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
