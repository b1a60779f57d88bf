import type { Readable } from 'node:stream';

const LONGEST_LINE = 1 << 20;
const TAIL = 16 << 10;

export const keepTail = (tail: string, chunk: string): string => (tail + chunk).slice(-TAIL);

/** Calls `onLine` with each line of a text stream, clipped: readline would hold a line of any length. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let line = '';
  const add = (text: string) => {
    line += text.slice(0, LONGEST_LINE - line.length);
  };
  const flush = () => {
    onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
    line = '';
  };
  stream.on('data', (chunk: string) => {
    let from = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', from)) {
      add(chunk.slice(from, end));
      flush();
      from = end + 1;
    }
    add(chunk.slice(from));
  });
  stream.on('close', () => line && flush());
}
