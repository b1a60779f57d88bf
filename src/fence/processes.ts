import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { depthIn, isLimit, limitRange, readStat } from './mark.js';
import type { Mark } from './types.js';

interface Process {
  pid: number;
  parent: number;
  group: number;
  marked: boolean;
}

export interface Search {
  mark: Mark;
  /** The process group that the call started. Only that call knows that the id is still its own. */
  group?: number;
  /** Processes older than this, in clock ticks, are not looked into. */
  since?: number;
}

function readEnvironment(pid: number): string {
  try {
    return fs.readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return '';
  }
}

/** `limits` gains those of the fences within, since a fence two deep takes one outside this fence's range. */
function listFromProc({ mark, since = 0 }: Search, limits: Set<number>): Process[] {
  const isOurs = (limit: number) => [...limits].map(limitRange).some(([from, to]) => limit >= from && limit < to);
  return fs
    .readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .flatMap((pid) => {
      try {
        const { ended, parent, group, started, limit } = readStat(pid);
        if (ended || started < since) return [];
        const depth = isOurs(limit) ? 'own' : depthIn(readEnvironment(pid), mark);
        if (depth === 'within' && isLimit(limit)) limits.add(limit);
        return [{ pid, parent, group, marked: depth !== undefined }];
      } catch {
        // It ended after the listing.
        return [];
      }
    });
}

/** macOS has no /proc; `ps -E` prints each environment after the command. */
function listFromPs({ mark }: Search): Process[] {
  const columns = 'pid=,ppid=,pgid=,state=,command=';
  return execFileSync('/bin/ps', ['-AEww', '-o', columns], { encoding: 'utf8', maxBuffer: 1 << 27 })
    .split('\n')
    .flatMap((line) => {
      const [, pid, parent, group] = line.match(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/) ?? [];
      if (!pid) return [];
      return [{ pid: Number(pid), parent: Number(parent), group: Number(group), marked: !!depthIn(line, mark) }];
    });
}

/** The marked processes, with their descendants and the groups that they lead. */
function find(search: Search, limits: Set<number>): number[] {
  const all = (process.platform === 'linux' ? listFromProc : listFromPs)(search, limits).filter(
    ({ pid }) => pid !== process.pid,
  );
  const found = new Set(all.filter(({ marked, group }) => marked || group === search.group).map(({ pid }) => pid));
  for (const ours of found) {
    for (const { pid, parent, group } of all) if (parent === ours || group === ours) found.add(pid);
  }
  return [...found];
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It is gone, or belongs to another user.
  }
}

/** Time to act on SIGTERM: git then removes its lock files, which SIGKILL would leave. */
const GRACE_MS = 1000;
/** A process stuck in the kernel outlasts SIGKILL. */
const GIVE_UP_MS = 5000;

/** Ends a fence's processes, and those that they start meanwhile. Returns how many there were. */
export async function endProcesses(search: Search): Promise<number> {
  const began = performance.now();
  const told = new Set<number>();
  const limits = new Set([search.mark.limit]);
  for (let pause = 1; ; pause = Math.min(pause * 2, 50)) {
    const left = find(search, limits);
    const waited = performance.now() - began;
    if (!left.length || waited > GIVE_UP_MS) return told.size;
    for (const pid of left) {
      if (waited > GRACE_MS) send(pid, 'SIGKILL');
      else if (!told.has(pid)) send(pid, 'SIGTERM');
      told.add(pid);
    }
    await sleep(waited > GRACE_MS ? 1 : pause);
  }
}
