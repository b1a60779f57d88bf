import { orNothing } from '../../base/errors.js';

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
