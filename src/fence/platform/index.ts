import spawn from 'cross-spawn';
import { Failure } from '../../base/messages.js';
import { linux } from './linux.js';
import { hasProc } from './linux-mark.js';
import { macos, UNKNOWN_BIRTH } from './macos.js';
import type { Platform } from './types.js';

/**
 * Keeps the machine from going to sleep while `body` runs, where it allows that. The inhibitor runs `cat`, which ends
 * with its input, so it also lets go if this process is killed.
 */
export async function keepAwake<T>(body: () => Promise<T>): Promise<T> {
  const [program, ...args] = platform.inhibitor() ?? [];
  if (!program) return body();
  const inhibitor = spawn(program, [...args, 'cat'], { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  inhibitor.on('error', () => {}).unref();
  try {
    return await body();
  } finally {
    inhibitor.stdin?.destroy();
  }
}

/** The way of macOS needs only `ps` and `lsof`, so it serves wherever Linux's /proc is absent. */
export const platform: Platform = hasProc ? linux : macos;

/** Whether the process that had this birth still runs. Where `ps` failed, then or now, its id must do. */
export function isAlive({ pid, birth }: { pid: number; birth?: string }): boolean {
  const now = birth && platform.birth(pid);
  return Boolean(now) && (now === birth || now === UNKNOWN_BIRTH || birth === UNKNOWN_BIRTH);
}

/** The hooks, the fence and the proofs need a POSIX sh, signals and process groups. */
export function assertSupportedSystem(): void {
  if (process.platform !== 'win32') return;
  const fix = 'run it in WSL: `wsl --install`, then install Node and disput there, and clone the repository there';
  throw new Failure('native Windows is not supported', fix);
}
