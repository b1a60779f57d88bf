import type { Progress } from '../runner/run.js';
import { oneLine, plain } from '../schema/text.js';
import { errorColors, note, warn } from './output.js';

const REDRAW_MS = 250;
/** With a reader this far behind, --verbose drops lines rather than hold them in memory. */
const BEHIND_BYTES = 4 << 20;
const ERASE_LINE = '\r\x1b[2K';
/** The terminal cuts a long line, by its own widths of characters, where it would wrap it. */
const unwrapped = (text: string) => `\x1b[?7l${text}\x1b[?7h`;

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

/** Plain lines on stderr. On a terminal, a live line below them tells what is going on, and since when. */
export function showProgress({ verbose = false }): Progress {
  const { stderr } = process;
  const isLive = Boolean(stderr.isTTY) && process.env.TERM !== 'dumb';
  let current: { title: string; began: number; action: string } | undefined;
  let timer: NodeJS.Timeout | undefined;
  let drawn = false;
  let unwritten: string[] = [];
  let dropped = 0;

  function erase(): void {
    if (drawn) stderr.write(ERASE_LINE);
    drawn = false;
  }

  function draw(): void {
    if (!current) return;
    const { title, began, action } = current;
    const text = oneLine(plain([title, clock((performance.now() - began) / 1000), action].filter(Boolean).join(' · ')));
    stderr.write(ERASE_LINE + unwrapped(errorColors.dim(text.slice(0, (stderr.columns || 80) - 1))));
    drawn = true;
  }

  function flush(): void {
    erase();
    const lines = unwritten;
    unwritten = [];
    if (stderr.writableLength > BEHIND_BYTES) dropped += lines.length;
    else if (lines.length) note(lines.join('\n'));
  }

  function output(text: string): void {
    if (verbose && unwritten.push(text) === 1) process.nextTick(flush);
  }

  const after = (print: (text: string) => void) => (text: string) => {
    flush();
    print(text);
  };

  return {
    say: after(note),
    warn: after(warn),
    output,
    begin(title) {
      current = { title, began: performance.now(), action: '' };
      clearInterval(timer);
      if (isLive) timer = setInterval(draw, REDRAW_MS).unref();
    },
    action(text) {
      if (current) current.action = text;
      output(`> ${text}`);
    },
    end() {
      current = undefined;
      clearInterval(timer);
      flush();
      if (dropped) warn(`${dropped} lines of output came faster than they were read, and are not shown`);
      dropped = 0;
    },
  };
}
