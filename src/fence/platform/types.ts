import { orNothing } from '../../base/messages.js';
import type { Handle, Mark } from '../types.js';

export interface ListedProcess {
  pid: number;
  parent: number;
  group: number;
}

/** The processes that `isOurs` picks, with their descendants and the groups that they lead. Never this process. */
export function findFamily<T extends ListedProcess>(listed: T[], isOurs: (each: T) => boolean): T[] {
  const all = listed.filter(({ pid }) => pid !== process.pid);
  const found = new Set(all.filter(isOurs));
  for (const { pid } of found) {
    for (const other of all) if (other.parent === pid || other.group === pid) found.add(other);
  }
  return [...found];
}

/** Signals a process, or a group by its negative id. False if it is gone or belongs to another user. */
export const sendSignal = (pid: number, signal: NodeJS.Signals | 0): boolean =>
  orNothing(() => process.kill(pid, signal)) ?? false;

export interface Search {
  mark: Mark;
  /** The call's scratch folder. */
  scratch?: string;
  /** The process group that the call started. Only that call knows that the id is still its own. */
  group?: number;
}

/** Follows one fence's processes. */
export interface Tracker {
  /** The ids of those that are alive now. */
  list(): number[];
  /** Stops looking in the background. */
  stop?(): void;
}

/** All that the fence does differently from one system to another. */
export interface Platform {
  /** Tells a live process from any other that had or will have its id. Undefined if it has ended. */
  birth(pid: number): string | undefined;
  /** sh that marks its own process, and so all that it starts. */
  markSelf(mark: Mark, scratch: string, env: NodeJS.ProcessEnv): string;
  /** Whether this process carries the mark of some fence. */
  isMarked(): boolean;
  track(search: Search): Tracker;
  /** sh that defines `send SIGNAL`, which signals the fence's processes and fails if there is none. */
  defineSend(handle: Handle): string;
  /** Whether a program's output goes through named pipes. */
  namedOutput: boolean;
  /** What runs a program and keeps the machine awake meanwhile, if this machine has that. */
  inhibitor(): string[] | undefined;
  sandbox: {
    /** The programs that sandbox-runtime calls, each with its Debian package. */
    packages: Record<string, string>;
    /** A command that fails where the sandbox cannot start. */
    probe?: string[];
    /** sh that runs inside, before the program. */
    prelude: string;
  };
}
