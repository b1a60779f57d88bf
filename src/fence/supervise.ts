import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { startAwakeTimer } from '../base/awake-timer.js';
import { maskChunks } from '../base/mask.js';
import { type LauncherOptions, launch } from './launcher.js';
import { keepOutput, keepTail, readLines } from './output.js';
import { platform } from './platform/index.js';
import { endProcesses } from './processes.js';
import type { FenceResult, ProgramOptions, Stream } from './types.js';
import { startWatchdog } from './watchdog.js';

export type Job = LauncherOptions & Pick<ProgramOptions, 'seconds' | 'signal' | 'outputFile' | 'onLine' | 'onSpawn'>;
export type JobResult = Omit<FenceResult, 'missing' | 'pushes'>;

/** How long to read on when a process that could not be found or ended still holds the output open. */
const DRAIN_MS = 500;

async function drain(streams: Readable[]): Promise<void> {
  const hangUp = () => {
    for (const stream of streams) stream.destroy();
  };
  const timer = setTimeout(() => setImmediate(hangUp), DRAIN_MS);
  await Promise.all(streams.map((stream) => stream.closed || once(stream, 'close')));
  clearTimeout(timer);
}

/** Runs a program until it exits or must stop, then ends every process that it left. */
export async function supervise(job: Job): Promise<JobResult> {
  const { mark, folders, signal, onLine } = job;
  const { child, pid, release } = await launch(job);
  const tracker = platform.track({ mark, scratch: folders[0], group: pid });
  const handle = { ...mark, pid, folders };
  const watchdog = startWatchdog(handle);

  let stop: (why: 'exit' | 'time' | 'abort' | 'error') => void = () => {};
  const stopped = new Promise<Parameters<typeof stop>[0]>((resolve) => (stop = resolve));
  const abort = () => stop('abort');
  const cancelTimer = startAwakeTimer(job.seconds, () => stop('time'));
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  child.on('exit', () => stop('exit'));

  // What a callback throws, a log's full disk for one, is thrown on once the processes are ended.
  const errors: unknown[] = [];
  const fail = (error: unknown) => {
    errors.push(error);
    stop('error');
  };
  const call = (callback: () => unknown) => {
    try {
      if (!errors.length) callback();
    } catch (error) {
      fail(error);
    }
  };
  const watchdogEnded = once(watchdog, 'exit').catch(fail);

  let tail = '';
  let kept: ReturnType<typeof keepOutput> | undefined;
  call(() => (kept = job.outputFile ? keepOutput(job.outputFile) : undefined));
  const output = maskChunks((text) => {
    tail = keepTail(tail, text);
    kept?.add(text);
  });
  const streams: Readable[] = [];
  const listen = (stream: Readable, name: Stream) => {
    streams.push(stream.setEncoding('utf8'));
    stream.on('data', output.add);
    if (onLine) readLines(stream, (line) => call(() => onLine(line, name)));
  };
  call(() => job.onSpawn?.(handle));
  const handOver = (input?: Writable) => {
    if (input) call(() => job.onStdin?.(input));
    return input;
  };
  // Once the program is being stopped, its pipes may have no other end.
  let isStopping = false;
  const released = errors.length
    ? undefined
    : release(listen).then(handOver, (error) => void (isStopping || fail(error)));

  const why = await stopped;
  isStopping = true;
  cancelTimer();
  signal?.removeEventListener('abort', abort);
  await endProcesses(tracker);
  watchdog.kill('SIGKILL');
  (await released)?.destroy();
  await Promise.all([drain(streams), watchdogEnded]);
  output.end();
  kept?.close(tail);

  if (errors.length) throw errors[0];
  return { code: why === 'exit' ? child.exitCode : null, timedOut: why === 'time', aborted: why === 'abort', tail };
}
