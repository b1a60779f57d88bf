import { randomBytes } from 'node:crypto';
import { Usage } from '../agents/usage.js';
import { currentBranch } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { seatsFolder } from '../seat/seat.js';
import { Providers } from './attempts/providers.js';
import { releaseHeld } from './audit/belongings.js';
import { Checks } from './checks/checks.js';
import type { Activity, Listener } from './events.js';
import { Seats } from './panel/seats.js';
import { dropCopies } from './store/copies.js';
import type { Lock } from './store/lock.js';
import { takeLock } from './store/lock.js';
import { logFile, pruneLogs } from './store/log.js';
import { loadTurnInPlay, watchOver } from './store/turn-in-play.js';

export interface Controls {
  emit: Listener;
  signal: AbortSignal;
  /** Swaps for this run, each `NAME=AGENT[:MODEL]`. */
  use?: string[];
  /** How many approvers of a round play at once. By default, all. */
  jobs?: number;
  /** The participants that this run plays. By default, all. */
  as?: string[];
  /** Whether it shares the dispute through the remote, and whether it then waits for the others. */
  sync?: boolean;
  wait?: boolean;
}

/** One `disput run`, over one dispute or many. */
export interface Run extends Controls {
  repo: Repo;
  id: string;
  lock: Lock;
  usage: Usage;
  providers: Providers;
  seats: Seats;
  checks: Checks;
}

/** Tells when `body` starts and ends. */
export async function during<T>({ emit }: Controls, activity: Activity, body: () => Promise<T>): Promise<T> {
  let result: T | undefined;
  emit({ type: 'activity-started', ...activity });
  try {
    result = await body();
    return result;
  } finally {
    emit({ type: 'activity-ended', ...activity, tail: (result as { tail?: string } | undefined)?.tail });
  }
}

export const newRunId = (): string =>
  `${new Date().toISOString().replace(/[-:.]/g, '')}-${randomBytes(3).toString('hex')}`;

/** Runs `body` under a lock that is held already. `owner` tells its seats from those of a run beside it. */
export async function underLock<T>(
  held: Controls & Pick<Run, 'repo' | 'id' | 'lock'>,
  owner: string,
  body: (run: Run) => Promise<T>,
): Promise<T> {
  const { repo, id } = held;
  const seats = new Seats(repo, seatsFolder(owner), held);
  const run = {
    ...held,
    usage: new Usage(),
    providers: new Providers(),
    seats,
    checks: new Checks(held, seats),
  };
  pruneLogs(repo);
  run.emit({ type: 'run-started', run: id, worktree: repo.root, log: logFile(repo, id) });
  try {
    await seats.clear();
    return await body(run);
  } finally {
    await seats.clear();
  }
}

/** Holds the work tree's lock while `body` runs. */
export async function withRun<T>(repo: Repo, controls: Controls, body: (run: Run) => Promise<T>): Promise<T> {
  const id = newRunId();
  const lock = await takeLock(repo, id, loadTurnInPlay(repo)?.branch ?? currentBranch(repo) ?? '');
  try {
    return await underLock({ ...controls, repo, id, lock }, repo.gitDir, body);
  } finally {
    // While a turn awaits its audit the run's file stays, as after a kill, so that the guard goes on with its journal.
    if (!watchOver(loadTurnInPlay(repo))) {
      releaseHeld({ ...controls, repo });
      dropCopies(repo);
      lock.release();
    }
  }
}
