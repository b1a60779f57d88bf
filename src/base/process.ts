// This process and its children: signals, kill points, and running a program of the system.

import { execFile } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { EXIT, Failure } from './messages.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Enough for the fence to end a program that ignores SIGTERM. Only waiting counts, so tidying up is never cut short. */
const PATIENCE_MS = 1600;

/** Exits if this process goes on waiting for something. The watchdogs then end its children, as after a kill. */
function exitWhenStuck(sayLast?: () => void): NodeJS.Timeout {
  const start = performance.eventLoopUtilization();
  return setInterval(() => {
    if (performance.eventLoopUtilization(start).idle < PATIENCE_MS) return;
    sayLast?.();
    process.exit(EXIT.interrupted);
  }, 50);
}

/**
 * While `body` runs, Ctrl-C, `kill` and a closed terminal abort its signal instead of ending the process. After Ctrl-C
 * a person is waiting: if `body` does not end, `sayLast` is called and the process exits.
 */
export async function interruptible<T>(body: (signal: AbortSignal) => Promise<T>, sayLast?: () => void): Promise<T> {
  const halt = new AbortController();
  // Each program that runs at the same time listens.
  setMaxListeners(0, halt.signal);
  let deadline: NodeJS.Timeout | undefined;
  const abort = (name: NodeJS.Signals) => {
    if (name === 'SIGINT') deadline ??= exitWhenStuck(sayLast);
    halt.abort();
  };
  for (const name of SIGNALS) process.on(name, abort);
  try {
    return await body(halt.signal);
  } finally {
    clearInterval(deadline);
    for (const name of SIGNALS) process.off(name, abort);
  }
}

/** Ctrl-C reaches git too, whose failure may come before the signal's handler has run. */
export const wasInterrupted = (signal: AbortSignal): Promise<boolean> => sleep(20).then(() => signal.aborted);

/** Dies as by SIGKILL where DISPUT_KILL_AT says `name`, or `name:3` for the third time. So a crash can be repeated. */
export function killPoint(name: string): void {
  const [wanted, time = '1'] = process.env.DISPUT_KILL_AT?.split(':') ?? [];
  if (wanted === name && ++passed === Number(time)) process.kill(process.pid, 'SIGKILL');
}

let passed = 0;

/** Runs a program of the system without blocking this process, and gives its output. `env` adds to the environment. */
export async function runTool(
  program: string,
  args: string[],
  options: { cwd: string; env?: NodeJS.ProcessEnv; signal?: AbortSignal },
): Promise<string> {
  try {
    return (
      await promisify(execFile)(program, args, {
        ...options,
        env: { ...process.env, ...options.env },
        maxBuffer: 1 << 30,
      })
    ).stdout;
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new Failure(`${program} failed in ${options.cwd}`, stderr?.trim().slice(-2000) || message);
  }
}
