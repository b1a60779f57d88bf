// The brief's Markdown. A piece that is false or empty is left out, with its heading.
import { clip, joinPieces, oneLine, type Piece } from '../base/messages.js';

export const headed = (title: string, ...pieces: Piece[]): Piece =>
  pieces.some(Boolean) && joinPieces([`## ${title}`, ...pieces]);

export const bullets = (...items: Piece[]): string =>
  joinPieces(
    items.map((item) => item && `- ${item}`),
    '\n',
  );

export const codeSpans = (words: string[]): string => words.map((word) => `\`${word}\``).join(', ');

/** Quoted, so that nothing a participant wrote can pass for a part of the brief. */
export const blockquote = (text: string): string => text.trimEnd().replace(/^/gm, '> ');

export const cutText = (text: string, most: number, whole: string): string =>
  text.length > most ? `${text.slice(0, most)}\n[cut: the rest is in ${whole}]` : text;

export const cutLine = (text: string, most: number): string => clip(oneLine(text), most);

/** A list of as many items as fit into `room` characters, and the number of the others. */
export function fittedList(items: string[], room: number): string {
  let used = 0;
  const shown = items.filter((item) => {
    used += item.length + 3;
    return used <= room;
  });
  return bullets(...shown, shown.length < items.length && `and ${items.length - shown.length} more`);
}
