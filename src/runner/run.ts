import { randomBytes } from 'node:crypto';
import { currentBranch } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { type Lock, takeLock } from './lock.js';
import { openLog } from './log.js';
import { loadPending, type Pending, savePending } from './pending.js';
import { Usage } from './usage.js';

/** Where the runner shows what it does. All text may hold an agent's words. */
export interface Progress {
  say(text: string): void;
  warn(text: string): void;
  /** Something that takes time starts. */
  begin(title: string): void;
  action(text: string): void;
  /** A line of an agent's output. */
  output(text: string): void;
  end(): void;
}

export interface Controls {
  progress: Progress;
  signal: AbortSignal;
}

/** One `disput run`, over one dispute or many. */
export class Run {
  readonly usage = new Usage();
  /** Seconds spent waiting for a quota. */
  waited = 0;
  readonly progress: Progress;
  readonly signal: AbortSignal;
  readonly log: (text: string) => void;

  constructor(
    readonly repo: Repo,
    readonly id: string,
    readonly lock: Lock,
    { progress, signal }: Controls,
  ) {
    this.progress = progress;
    this.signal = signal;
    this.log = openLog(repo, id);
  }

  record(text: string): void {
    this.log(`[${new Date().toISOString()}] ${text}`);
  }

  say(text: string): void {
    this.record(text);
    this.progress.say(text);
  }

  warn(text: string): void {
    this.record(`warning: ${text}`);
    this.progress.warn(text);
  }

  /** Changes the turn in play, in memory and on disk. */
  keep(pending: Pending, changes: Partial<Pending>): void {
    savePending(this.repo, Object.assign(pending, changes));
  }
}

/** Holds the work tree's lock while `body` runs. */
export async function withRun<T>(repo: Repo, controls: Controls, body: (run: Run) => Promise<T>): Promise<T> {
  const id = `${new Date().toISOString().replace(/[-:.]/g, '')}-${randomBytes(3).toString('hex')}`;
  const lock = await takeLock(repo, id, loadPending(repo)?.branch ?? currentBranch(repo) ?? '');
  try {
    return await body(new Run(repo, id, lock, controls));
  } finally {
    // While a turn awaits its audit the run's file stays, as after a kill, so that the guard goes on with its journal.
    if (!loadPending(repo)?.watch) lock.release();
  }
}
