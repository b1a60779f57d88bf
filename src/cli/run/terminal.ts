import { oneLine, plain } from '../../base/text.js';
import type { Activity, Listener } from '../../runner/events.js';
import { errorColors, note, warn } from '../output.js';
import { describeActivity, describeEvent } from './event-text.js';

const REDRAW_MS = 500;
/** With a reader this far behind, --verbose drops lines rather than hold them in memory. */
export const BEHIND_BYTES = 4 << 20;
const ERASE_LINE = '\r\x1b[2K';
const LINE_UP = '\x1b[1A';
/** The terminal cuts a long line, by its own widths of characters, where it would wrap it. */
const unwrapped = (text: string) => `\x1b[?7l${text}\x1b[?7h`;

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

interface LiveLine {
  title: string;
  participant?: string;
  began: number;
  action?: string;
}

/**
 * Plain lines on stderr. On a terminal, a live line below them for each activity tells what is going on, and since when.
 * Elsewhere `namesChecks` gives each check and proof a plain line.
 */
export function showOnTerminal({ verbose = false, namesChecks = false }): Listener {
  const { stderr } = process;
  const isLive = Boolean(stderr.isTTY) && process.env.TERM !== 'dumb';
  const live: LiveLine[] = [];
  let timer: NodeJS.Timeout | undefined;
  let drawn = 0;
  let unwritten: string[] = [];
  let dropped = 0;

  function erase(): void {
    if (drawn) stderr.write(Array(drawn).fill(ERASE_LINE).join(LINE_UP));
    drawn = 0;
  }

  function draw(): void {
    erase();
    const lines = live.slice(0, (stderr.rows || 24) - 1).map(({ title, began, action }) => {
      const text = oneLine(
        plain([title, clock((performance.now() - began) / 1000), action].filter(Boolean).join(' · ')),
      );
      return unwrapped(errorColors.dim(text.slice(0, (stderr.columns || 80) - 1)));
    });
    stderr.write(ERASE_LINE + lines.join('\n'));
    drawn = lines.length;
  }

  function flush(): void {
    erase();
    const lines = unwritten;
    unwritten = [];
    if (stderr.writableLength > BEHIND_BYTES) dropped += lines.length;
    else if (lines.length) note(lines.join('\n'));
  }

  function output(participant: string | undefined, text: string): void {
    if (!verbose) return;
    const isShared = participant && live.some((line) => line.participant && line.participant !== participant);
    if (unwritten.push(isShared ? `${participant}: ${text}` : text) === 1) process.nextTick(flush);
  }

  function begin(activity: Activity): void {
    live.push({ title: describeActivity(activity), participant: activity.participant, began: performance.now() });
    if (isLive) timer ??= setInterval(draw, REDRAW_MS).unref();
    else if (namesChecks && activity.doing === 'check') {
      flush();
      note(oneLine(describeActivity(activity)));
    }
  }

  function end(activity: Activity): void {
    live.splice(
      live.findIndex(({ title }) => title === describeActivity(activity)),
      1,
    );
    flush();
    if (dropped) warn(`${dropped} lines of output came faster than they were read, and are not shown`);
    dropped = 0;
    if (live.length) return;
    clearInterval(timer);
    timer = undefined;
  }

  return (event) => {
    if (event.type === 'output') return output(event.participant, event.text);
    if (event.type === 'action') {
      const line = live.find(({ participant }) => participant === event.participant);
      if (line) line.action = event.text;
      return output(event.participant, `> ${event.text}`);
    }
    if (event.type === 'activity-started') begin(event);
    if (event.type === 'activity-ended') end(event);
    const line = describeEvent(event);
    if (!line) return;
    flush();
    (line.warning ? warn : note)(line.text);
  };
}
