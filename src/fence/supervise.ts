import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Socket } from 'node:net';
import path from 'node:path';
import type { Duplex, Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { startAwakeTimer } from '../base/async.js';
import { maskChunks, orNothing, shellQuote } from '../base/messages.js';
import { platform } from './platform/index.js';
import { toolEnv } from './platform/macos.js';
import { sendSignal, type Tracker } from './platform/types.js';
import type { FenceResult, Handle, Mark, ProgramOptions, Stream } from './types.js';

interface LauncherOptions extends Pick<ProgramOptions, 'command' | 'stdin' | 'onStdin'> {
  cwd: string;
  env: NodeJS.ProcessEnv;
  mark: Mark;
  /** The call's own folders, the scratch folder first. */
  folders: [string, ...string[]];
}

const STREAMS = ['stdout', 'stderr'] as const;

/**
 * The sh script that marks itself, waits for a line on descriptor 3, and becomes the program, "$@". It first says which
 * named pipes it could make. Node's own pipes are sockets: with one as its input, `bash -c` reads ~/.bashrc, with the
 * credentials in it.
 */
function script({ mark, folders: [scratch], env, stdin, onStdin }: LauncherOptions): string {
  const [input, out, err] = ['stdin', ...STREAMS].map((name) => shellQuote(path.join(scratch, name)));
  const mkfifo = 'command -p mkfifo 2>/dev/null';
  // Opening it for writing too keeps the opening for reading from waiting.
  const live = `${mkfifo} ${input} && exec 4<>${input} <${input} 4>&- && made=stdin`;
  const run = 'read -r _ <&3 || exit; exec "$@" 3<&-';
  const named = `if ${mkfifo} ${out} ${err}; then echo "$made output" >&3; ${run} >${out} 2>${err}; fi`;
  return `made=
${onStdin ? live : stdin === undefined ? '' : `exec <${input}`}
${platform.markSelf(mark, scratch, env)}
${platform.namedOutput ? named : ''}
echo "$made" >&3; ${run}`;
}

function openPipe(file: string, writable = false): Socket {
  const fd = fs.openSync(file, (writable ? fs.constants.O_WRONLY : fs.constants.O_RDONLY) | fs.constants.O_NONBLOCK);
  return new Socket({ fd, readable: !writable, writable });
}

/** Starts a process in a session of its own. It becomes the program only at `release`, which hands over its streams. */
export async function launch(job: LauncherOptions) {
  const inScratch = (name: string) => path.join(job.folders[0], name);
  if (job.stdin !== undefined && !job.onStdin) fs.writeFileSync(inScratch('stdin'), job.stdin);
  const child = spawn('/bin/sh', ['-c', script(job), 'disput', ...job.command], {
    cwd: job.cwd,
    env: job.env,
    detached: true,
    stdio: [job.onStdin ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
  });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  // These fail only when the process has died, which `exit` reports.
  const ignoreErrors = <T extends Writable>(stream: T) => stream.on('error', () => {});
  const gate = ignoreErrors(child.stdio[3] as Duplex);

  /** Gives the program's live input, if it has one. */
  async function release(listen: (stream: Readable, name: Stream) => void): Promise<Writable | undefined> {
    for (const name of STREAMS) listen(child[name] as Readable, name);
    const made = String(await new Promise((resolve) => gate.once('data', resolve).once('close', resolve)));
    if (made.includes('output')) for (const name of STREAMS) listen(openPipe(inScratch(name)), name);
    const input = made.includes('stdin') ? openPipe(inScratch('stdin'), true) : child.stdin;
    gate.end('\n');
    return input ? ignoreErrors(input) : undefined;
  }
  return { child, pid, release };
}

const LONGEST_LINE = 1 << 20;
const TAIL = 16 << 10;

/** Calls `onLine` with each line of a text stream, clipped: readline would hold a line of any length. */
function readLines(stream: Readable, onLine: (line: string) => void): void {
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
function keepOutput(file: string): { add(chunk: string): void; close(tail: string): void } {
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

/** Time to act on SIGTERM: git then removes its lock files, which SIGKILL would leave. */
const GRACE_MS = 1000;
/** A process stuck in the kernel outlasts SIGKILL. */
const GIVE_UP_MS = 5000;

/** Ends a fence's processes, and those that they start meanwhile. Returns how many there were. */
export async function endProcesses(tracker: Tracker): Promise<number> {
  const began = performance.now();
  const told = new Set<number>();
  tracker.stop?.();
  for (let pause = 1; ; pause = Math.min(pause * 2, 50)) {
    const left = tracker.list();
    const waited = performance.now() - began;
    if (!left.length || waited > GIVE_UP_MS) return told.size;
    for (const pid of left) {
      if (waited > GRACE_MS) sendSignal(pid, 'SIGKILL');
      else if (!told.has(pid)) sendSignal(pid, 'SIGTERM');
      told.add(pid);
    }
    await sleep(waited > GRACE_MS ? 1 : pause);
  }
}

function watchdogScript(handle: Handle): string {
  const { pid, folders } = handle;
  return `trap '' HUP INT TERM
${platform.defineSend(handle)}
read -r line
send TERM || kill -TERM -${pid}
for pause in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; send 0 || kill -0 -${pid} || break; done
kill -KILL -${pid}
for pass in 1 2 3 4 5 6 7 8 9 10; do send KILL || break; done
rm -rf ${folders.map(shellQuote).join(' ')}`;
}

/**
 * The watchdog's input reaches its end only if this process dies. It then ends the program's group and what is marked,
 * and removes the folders. It is sh because a second Node would cost more than all the rest of the fence.
 */
const startWatchdog = (handle: Handle): ChildProcess =>
  spawn('/bin/sh', ['-c', watchdogScript(handle)], {
    cwd: '/',
    env: toolEnv(),
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });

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
    tail = (tail + text).slice(-TAIL);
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
