import { interruptible } from '../../base/signals.js';
import { keepAwake } from '../../fence/keep-awake.js';
import type { Listener } from '../../runner/events.js';
import type { Controls } from '../../runner/run.js';
import { asStop, interruption, type Stop } from '../../runner/stop.js';
import { printJson } from '../output.js';
import { logEvents } from './log.js';
import { printStop } from './result-text.js';
import { BEHIND_BYTES, showOnTerminal } from './terminal.js';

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
