import path from 'node:path';
import { Usage } from '../agents/adapter.js';
import { indent, shellQuote } from '../base/messages.js';
import { runTrusted } from '../fence/index.js';
import { mainWorkTree } from '../git/config.js';
import { openRepo, type Repo } from '../git/repo.js';
import type { Participant } from '../schema/types.js';
import { Seats, type SeatsOptions } from '../seat/seats.js';
import type { Providers } from './attempts/fallbacks.js';
import { Checks } from './checks.js';
import { asStop, during, interruption, type Listener } from './events.js';
import { type Lock, logFile } from './state.js';

export interface BadEnding {
  /** As in "exited 1". */
  ending: string;
  output: string;
}

interface Supervision {
  seconds: number;
  stdin?: string;
  signal?: AbortSignal;
  /** Added to the runner's own. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
}

/** Runs a program of the user's in the work tree, with no fence. Gives what went wrong, if anything. */
export async function runSupervised(
  { repo, emit }: Pick<Run, 'repo' | 'emit'>,
  command: [string, ...string[]],
  options: Supervision,
): Promise<BadEnding | undefined> {
  const onLine = (text: string) => emit({ type: 'output', text });
  const { code, timedOut, tail } = await runTrusted({ ...options, place: repo, command, onLine });
  if (code === 0) return undefined;
  const ending = timedOut ? `ran for more than ${options.seconds} s` : code === null ? 'was killed' : `exited ${code}`;
  return { ending, output: indent(tail.trimEnd().slice(-2000), '| ') };
}

/** Runs a git command that may take long, or start the project's hooks. Throws if the run is interrupted. */
export async function runLongGit(
  run: Pick<Run, 'repo' | 'emit' | 'signal'>,
  args: string[],
  options: Omit<Supervision, 'signal'>,
): Promise<BadEnding | undefined> {
  const fault = await runSupervised(run, ['git', ...args], { ...options, signal: run.signal });
  if (run.signal.aborted) throw interruption();
  return fault;
}

export interface Controls {
  emit: Listener;
  signal: AbortSignal;
  /** Swaps for this run, each `NAME=AGENT[:MODEL]`. */
  use?: string[];
  effort?: Participant['effort'];
  /** How many agents of a round play at once. By default, all. */
  jobs?: number;
  /** The participants that this run plays. By default, all. */
  as?: string[];
  /** Whether it shares the dispute through the remote, and whether it then waits for the others. */
  sync?: boolean;
  wait?: boolean;
}

/** One `disput run` or `disput review`, over one dispute or many. */
export interface Run extends Controls {
  /** The person's work tree. */
  repo: Repo;
  id: string;
  lock: Lock;
  /** The command that takes up its work. */
  again: string;
  /** What the whole run has spent, and then what the dispute that it is playing has. */
  spending: [Usage, ...Usage[]];
  providers: Providers;
  seats: Seats;
  checks: Checks;
}

/** The command that plays with these controls. */
export const formatRunCommand = (
  { use = [], as = [], effort, jobs, sync, wait }: Omit<Controls, 'emit' | 'signal'>,
  ...args: string[]
): string =>
  [
    ...['disput', 'run'],
    ...use.flatMap((swap) => ['--use', swap]),
    ...as.flatMap((name) => ['--as', name]),
    ...(effort ? ['--effort', effort] : []),
    ...(jobs ? ['--jobs', `${jobs}`] : []),
    ...(sync ? ['--sync'] : []),
    ...(wait ? ['--wait'] : []),
    ...args,
  ]
    .map(shellQuote)
    .join(' ');

/** Gives `body` its seats, and releases them when it ends. The lock lasts until the process has said its last word. */
export async function withRun<T>(
  repo: Repo,
  controls: Controls,
  { lock, ...trust }: { lock: Lock } & Pick<SeatsOptions, 'untrusted' | 'sandbox'>,
  body: (run: Run) => Promise<T>,
): Promise<T> {
  const { emit, signal } = controls;
  const { id, again } = lock.record;
  // A worktree that `run --worktree` has added has no dependencies of its own.
  const main = repo.gitDir === repo.commonDir ? undefined : mainWorkTree(repo);
  const seats = new Seats(main && path.dirname(repo.root) === `${main}.disput` ? openRepo(main) : repo, {
    signal,
    ...trust,
    warn: (message) => emit({ type: 'warning', message }),
    during: (setup, work) => during(emit, { doing: 'setup', ...setup }, work),
  });
  const checks = new Checks({ repo, id, emit, signal }, seats);
  const providers = { waited: 0, waitingUntil: 0, absences: new Map() };
  process.once('exit', () => lock.release());
  emit({ type: 'run-started', run: id, worktree: repo.root, log: logFile(repo, id) });
  const run: Run = { ...controls, repo, id, lock, again, seats, checks, providers, spending: [new Usage()] };
  try {
    return await body(run);
  } catch (error) {
    const stop = await asStop(run, error);
    if (stop.reason !== 'interrupted') throw error;
    lock.note({ stop: { reason: stop.reason, message: stop.message, at: new Date().toISOString() } });
    throw stop;
  } finally {
    seats.close();
  }
}
