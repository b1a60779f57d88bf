import fs from 'node:fs';
import path from 'node:path';
import { oneLine, plain } from '../../base/messages.js';
import { interruptible } from '../../base/process.js';
import { keepAwake } from '../../fence/platform/index.js';
import { type Activity, asStop, interruption, type Listener, type Stop } from '../../runner/events.js';
import type { Controls } from '../../runner/run.js';
import { errorColors, note, printJson, warn } from '../command.js';
import { describeActivity, describeEvent, printStop } from './event-text.js';

/** How much of one activity's output the log takes, in characters, besides its end. */
const LOGGED = 1 << 20;

const MAX_LOG_BYTES = 4 << 20;

/** Gives the function that adds to a log. A full log becomes `.log.old`, in place of the one before. */
function openLog(file: string): (text: string) => void {
  let size = 0;
  return (text) => {
    try {
      if (size > MAX_LOG_BYTES) {
        size = 0;
        fs.renameSync(file, `${file}.old`);
      }
      const line = `${plain(text)}\n`;
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.appendFileSync(file, line, { mode: 0o600 });
      size += Buffer.byteLength(line);
    } catch {
      // A turn is worth more than its log. A full disk shows itself at the next write that matters.
    }
  };
}

/** Writes the events to the run's log file, with the programs' output within bounds. */
export function logEvents(): Listener {
  let write: (text: string) => void = () => {};
  const rooms = new Map<string | undefined, number>();
  const unwritten: string[] = [];
  const flush = () => unwritten.length && write(unwritten.splice(0).join('\n'));

  function output(participant: string | undefined, text: string): void {
    const room = rooms.get(participant) ?? LOGGED;
    if (room <= 0) return;
    const line = `${rooms.size > 1 && participant ? `${participant}: ` : ''}${text.slice(0, room)}`;
    if (unwritten.push(line) === 1) setImmediate(flush);
    rooms.set(participant, room - text.length - 1);
  }

  return (event) => {
    if (event.type === 'output') return output(event.participant, event.text);
    if (event.type === 'action') return output(event.participant, `> ${event.text}`);
    if (event.type === 'refusal') return;
    flush();
    if (event.type === 'run-started') write = openLog(event.log);
    if (event.type === 'activity-ended' && event.doing !== 'check') {
      if ((rooms.get(event.participant) ?? LOGGED) <= 0)
        write(`[the output is cut here; this is its end]\n${event.tail}`);
      rooms.delete(event.participant);
    }
    const line =
      event.type === 'dispute-stopped' ? { text: `stopped (${event.reason}): ${event.message}` } : describeEvent(event);
    if (line) write(`[${new Date().toISOString()}] ${'warning' in line ? 'warning: ' : ''}${line.text}`);
  };
}

const REDRAW_MS = 500;
/** With a reader this far behind, --verbose drops lines rather than hold them in memory. */
const BEHIND_BYTES = 4 << 20;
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

export interface Showing extends Omit<Controls, 'emit' | 'signal'> {
  verbose?: boolean;
  /** Print the events on stdout, one a line, in place of words. */
  json?: boolean;
}

const printEvent = (event: object): void => printJson({ version: 1, time: new Date(), ...event }, { compact: true });

function showAsJson({ verbose }: Showing): Listener {
  return (event) => {
    if (event.type === 'output' && (!verbose || process.stdout.writableLength > BEHIND_BYTES)) return;
    printEvent(event.type === 'activity-ended' ? { ...event, tail: undefined } : event);
  };
}

/** How a command that played ends: its exit code, and its last words for a person. */
export interface Closing {
  exitCode: number;
  print(): void;
}

/** Gives `body` the screen, the log, and a signal that Ctrl-C, `kill` and a closed terminal raise. Gives the exit code. */
export function controlled(showing: Showing, body: (controls: Controls) => Promise<Closing>): Promise<number> {
  const { use, effort, jobs, as, sync, wait } = showing;
  const listeners = [logEvents(), showing.json ? showAsJson(showing) : showOnTerminal(showing)];
  const emit: Listener = (event) => {
    for (const listener of listeners) listener(event);
  };
  const tellStop = (stop: Stop) => {
    const { reason, message, fix, exitCode } = stop;
    if (showing.json) printEvent({ type: 'run-ended', exit_code: exitCode, reason, message, fix });
    else printStop(stop);
  };
  const play = async (signal: AbortSignal) => {
    try {
      const { exitCode, print } = await body({ emit, signal, use, effort, jobs, as, sync, wait });
      if (showing.json) printEvent({ type: 'run-ended', exit_code: exitCode });
      else print();
      return exitCode;
    } catch (error) {
      const stop = await asStop({ signal }, error);
      const isStop = stop === error || stop.reason === 'interrupted';
      if (isStop || showing.json) tellStop(stop);
      if (!isStop) throw error;
      return stop.exitCode;
    }
  };
  return keepAwake(() => interruptible(play, () => tellStop(interruption())));
}
