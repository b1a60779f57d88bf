import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { launcher } from './launcher.js';
import { readStat } from './mark.js';
import { keepTail, readLines } from './output.js';
import { endProcesses, send } from './processes.js';
import type { FenceOptions, FenceResult, Mark } from './types.js';

export interface Job extends Pick<FenceOptions, 'command' | 'stdin' | 'seconds' | 'signal' | 'onLine' | 'onSpawn'> {
  cwd: string;
  env: NodeJS.ProcessEnv;
  mark: Mark;
  /** The call's own folders, the scratch folder first. */
  folders: [string, ...string[]];
}

export type Outcome = Omit<FenceResult, 'missing' | 'pushes'>;

/** A longer delay makes setTimeout fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** How long to read on when a process that could not be found or ended still holds the output open. */
const DRAIN_MS = 500;

function start({ command, stdin, cwd, env, mark, folders }: Job) {
  // A file, since Node's pipes are sockets, and `bash -c` on a socket reads ~/.bashrc with the credentials in it.
  const input = stdin === undefined ? '/dev/null' : path.join(folders[0], 'stdin');
  if (stdin !== undefined) fs.writeFileSync(input, stdin);
  return spawn('/bin/sh', ['-c', launcher(mark, input, folders), 'disput', ...command], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
}

/** Runs a program until it exits or must stop, then ends every process that it left. */
export async function supervise(job: Job): Promise<Outcome> {
  const { mark, folders, signal, onLine } = job;
  const child = start(job);
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  const since = process.platform === 'linux' ? readStat(pid).started : 0;
  const [, stdout, stderr, lifeline] = child.stdio as unknown as [unknown, Readable, Readable, Readable];

  let watchdog: number | undefined;
  lifeline.on('data', (text) => (watchdog = Number(text)));
  lifeline.on('close', () => (watchdog = undefined));

  let stop: (why: 'exit' | 'time' | 'abort' | 'error') => void = () => {};
  const stopped = new Promise<Parameters<typeof stop>[0]>((resolve) => (stop = resolve));
  const abort = () => stop('abort');
  const timer = setTimeout(stop, Math.min(job.seconds * 1000, LONGEST_TIMER_MS), 'time');
  signal?.addEventListener('abort', abort);
  child.on('exit', () => stop('exit'));

  // What a callback throws, a log's full disk for one, is thrown on once the processes are ended.
  const errors: unknown[] = [];
  const call = (callback: () => void) => {
    try {
      if (!errors.length) callback();
    } catch (error) {
      errors.push(error);
      stop('error');
    }
  };

  let tail = '';
  const closed = (['stdout', 'stderr'] as const).map((name) => {
    const stream = { stdout, stderr }[name].setEncoding('utf8');
    stream.on('data', (chunk: string) => (tail = keepTail(tail, chunk)));
    if (onLine) readLines(stream, (line) => call(() => onLine(line, name)));
    return new Promise((resolve) => stream.on('close', resolve));
  });
  call(() => job.onSpawn?.({ ...mark, pid, folders }));

  const why = await stopped;
  clearTimeout(timer);
  signal?.removeEventListener('abort', abort);
  await endProcesses({ mark, group: pid, since, spare: () => watchdog });
  if (watchdog) send(watchdog, 'SIGKILL');

  const hangUp = () => {
    for (const stream of child.stdio) stream?.destroy();
  };
  const drain = setTimeout(() => setImmediate(hangUp), DRAIN_MS);
  await Promise.all(closed);
  clearTimeout(drain);
  hangUp();

  if (errors.length) throw errors[0];
  return { code: why === 'exit' ? child.exitCode : null, timedOut: why === 'time', aborted: why === 'abort', tail };
}
