import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { orNothing } from '../base/errors.js';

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

const KEPT_BYTES = 16 << 20;

/** Keeps a program's output in a file. Past the limit, only the end that `close` is given follows. */
export function keepOutput(file: string): { add(chunk: string): void; close(tail: string): void } {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // Exclusive, so that a link of that name is not followed.
  fs.rmSync(file, { force: true });
  const descriptor = fs.openSync(file, 'ax', 0o600);
  let [size, isCut] = [0, false];
  // A result is worth more than its output. A full disk shows itself at the next write that matters.
  const write = (text: string) => orNothing(() => fs.appendFileSync(descriptor, text));
  return {
    add(chunk) {
      isCut ||= size >= KEPT_BYTES;
      if (!isCut) write(chunk);
      size += Buffer.byteLength(chunk);
    },
    close(tail) {
      if (isCut) write(`\n[disput kept the first ${KEPT_BYTES >> 20} MB of ${size} bytes. The output ends:]\n${tail}`);
      fs.closeSync(descriptor);
    },
  };
}
