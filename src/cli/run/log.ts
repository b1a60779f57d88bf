import fs from 'node:fs';
import path from 'node:path';
import { plain } from '../../base/text.js';
import type { Listener } from '../../runner/events.js';
import { describeEvent } from './event-text.js';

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
