import { Failure } from '../../base/errors.js';
import { linux } from './linux.js';
import { hasProc } from './linux-mark.js';
import { macos } from './macos.js';
import { UNKNOWN_BIRTH } from './ps.js';
import type { Platform } from './types.js';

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
